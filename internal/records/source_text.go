package records

import (
	"cmp"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Compile parses source as a module. It uses the identifier and the offsets of options.
// A syntax error is an [*engine.SyntaxError].
func Compile(source string, options Options) (*compile.CompiledModule, error) {
	if err := engine.CheckGojaVersion(); err != nil {
		return nil, err
	}
	return compile.Compile(source, compile.Options{
		Name: cmp.Or(options.Identifier, "vm:module"), LineOffset: options.LineOffset, ColumnOffset: options.ColumnOffset,
	})
}

// NewCompiledModule returns an unlinked instance of a compiled module.
func NewCompiledModule(host *Host, compiled *compile.CompiledModule, options Options) *Module {
	options.Identifier = cmp.Or(options.Identifier, compiled.Source.Name)
	m := &Module{host: host, options: options, requests: compiled.Requests, requested: make([]*Module, len(compiled.Requests))}
	text := &sourceText{Module: m, compiled: compiled, locals: make([]Binding, len(compiled.Locals)), imports: make([]*Binding, len(compiled.Imports))}
	for i, local := range compiled.Locals {
		if local.Var {
			text.locals[i].value = goja.Undefined()
		}
	}
	m.record = text
	return m
}

// sourceText is the record of an ES module. Package compile describes the generator function to which its code is compiled.
type sourceText struct {
	*Module
	compiled *compile.CompiledModule

	locals []Binding
	// imports holds nil for each import that has not been resolved yet.
	imports             []*Binding
	hasUndecidedImports bool
	stars               *starIndex
	resolveSet          resolveSet
	reexportBindings    map[string]*Binding

	scope       *engine.Scope
	slots, meta *goja.Object
	// generator is nil once the code has ended.
	generator goja.Value
	// nextImportPoint is an index into compiled.ImportPoints.
	nextImportPoint int
	awaitOffset     int
}

// callModuleFunction calls the module's function. That returns a generator, or for a plain function, runs the module's body.
func (t *sourceText) callModuleFunction(compiled *compile.CompiledModule) goja.Value {
	vm := t.host.vm
	function := vm.Run(compiled.Program)
	t.scope = vm.Scopes.Enclose(function, t.options.HostDefined)
	if compiled.UsesEval {
		function = vm.Call(function, nil, vm.NewDynamicObject(evalScope{sourceText: t}))
	}
	t.slots = vm.NewDynamicArray((*slots)(t))
	return vm.Call(function, nil, t.slots)
}

// initialize starts the module's generator. A module that is a plain function gets one only
// if one of its functions is read before its body runs, as in a cycle.
func (t *sourceText) initialize() {
	if !t.compiled.IsPlainFunction {
		t.startGenerator(t.compiled)
		return
	}
	for i := range t.locals {
		if t.compiled.Locals[i].Function {
			t.locals[i].get = func() goja.Value {
				t.startGenerator(t.compiled.CompileAsGenerator())
				return t.locals[i].readRebound(nil)
			}
		}
	}
}

// startGenerator runs compiled up to its first yield, and makes it the module's code.
func (t *sourceText) startGenerator(compiled *compile.CompiledModule) {
	generator := t.callModuleFunction(compiled)
	if t.host.generatorNext == nil {
		t.host.generatorNext = ecma.Get(generator, "next")
		t.host.generatorThrow = ecma.Get(generator, "throw")
	}
	t.host.vm.Call(t.host.generatorNext, generator)
	t.compiled = compiled
	t.generator = generator
}

func (t *sourceText) execute() {
	if t.compiled.ImportPoints != nil {
		t.runImportPoint()
		return
	}
	if t.hasUndecidedImports {
		if failure := t.link(); failure != nil {
			t.finishCode(failure)
			return
		}
	}
	t.resumeCode(t.host.generatorNext, goja.Undefined())
}

// resumeCode calls the generator's method with value, which runs the code up to its next await or import point.
func (t *sourceText) resumeCode(method, value goja.Value) {
	vm := t.host.vm
	var step goja.Value
	thrown := vm.Catch(func() {
		if t.compiled.IsPlainFunction {
			t.callModuleFunction(t.compiled)
		} else {
			step = vm.Call(method, t.generator, value)
		}
	})
	if thrown != nil {
		t.finishCode(t.failureFromException(thrown))
		return
	}
	switch yielded := ecma.Get(step, "value"); {
	case step == nil, ecma.Get(step, "done").ToBoolean():
		t.finishCode(nil)
	case yielded == goja.Value(t.slots):
		t.runImportPoint()
	default:
		t.suspendOn(yielded, func(result goja.Value, fulfilled bool) {
			if fulfilled {
				t.resumeCode(t.host.generatorNext, result)
			} else {
				t.resumeCode(t.host.generatorThrow, result)
			}
		})
	}
}

// failureFromException returns the module's failure for the exception value. An
// exception without a stack is attributed to the module's file.
func (t *sourceText) failureFromException(value goja.Value) *Failure {
	failure := t.host.failureFromException(value)
	if failure.Position.File == "" && failure.chain == nil {
		failure.Position.File = t.compiled.Source.Name
		failure.PublicError = nil
	}
	return failure
}

// suspendOn awaits value for the module's own code, and then calls resume unless the module has been aborted.
func (m *Module) suspendOn(value goja.Value, resume func(result goja.Value, fulfilled bool)) {
	m.host.awaiting[m] = struct{}{}
	m.host.vm.Await(value, func(result goja.Value, fulfilled bool) {
		delete(m.host.awaiting, m)
		if !m.isStopped() {
			m.runAbortable(func() { resume(result, fulfilled) })
		}
	})
}

func (t *sourceText) finishCode(failure *Failure) {
	t.generator = nil
	t.finishExecution(failure)
}

// runImportPoint imports the requests of the next import point in order, and then resumes the code.
func (t *sourceText) runImportPoint() {
	requests := t.compiled.ImportPoints[t.nextImportPoint]
	t.nextImportPoint++
	t.importSequentially(requests, func() {
		if !t.options.Lenient {
			if failure := t.checkImports(func(request int) bool { return slices.Contains(requests, request) }); failure != nil {
				t.finishCode(failure)
				return
			}
		}
		t.resumeCode(t.host.generatorNext, goja.Undefined())
	})
}

// importSequentially imports each of requests after the previous one has completed, and
// then calls onComplete. A failure ends the module's code instead.
func (t *sourceText) importSequentially(requests []int, onComplete func()) {
	for i, index := range requests {
		var suspended, returned bool
		var failure *Failure
		t.importRequest(index, func(err *Failure) {
			returned = true
			failure = err
			if suspended {
				t.resumeUnlessFailed(func() { t.continueAfterImport(index, err, func() { t.importSequentially(requests[i+1:], onComplete) }) })
			}
		})
		suspended = !returned
		if suspended {
			return
		}
		if failure != nil {
			t.continueAfterImport(index, failure, nil)
			return
		}
	}
	onComplete()
}

func (t *sourceText) importRequest(index int, done func(*Failure)) {
	t.fetchRequest(index, t.linker, func(module *Module, failure *Failure) {
		if failure != nil || module.status == Evaluated {
			done(failure)
			return
		}
		module.advanceToPhase(t.newRequest(index), t.linker, done)
	})
}

func (t *sourceText) continueAfterImport(index int, failure *Failure, onComplete func()) {
	if failure != nil {
		t.finishCode(t.newRequest(index).addToImportChain(failure))
	} else {
		onComplete()
	}
}

func (t *sourceText) describeAwait(failure *Failure) string {
	failure.setPosition(t.compiled.Source, t.compiled.Source.PositionAt(t.awaitOffset))
	return "The top-level await in " + t.Identifier()
}
