package vm

import (
	"context"
	"errors"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
	"github.com/google/uuid"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// script is compiled code that can run in any scope.
type script struct {
	unit *compile.CompiledModule
	// referrer identifies the script to each scope's module host. importer handles its import() calls.
	referrer string
	importer goja.Value
	// usesRealmLoader corresponds to vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER.
	usesRealmLoader bool
}

var scriptSlot ecma.Slot[script]

// newScript compiles code with the options of vm.Script. A syntax error is created in options.parsingContext.
func newScript(h *builtins.Host, code string, options goja.Value, settings compile.Options) *script {
	settings.Name = getString(options, "filename")
	settings.LineOffset = getInt(options, "lineOffset")
	settings.ColumnOffset = getInt(options, "columnOffset")
	compiled := &script{referrer: "vm:script", importer: goja.Undefined(), usesRealmLoader: ecma.Get(options, "usesRealmLoader").ToBoolean()}
	switch importer := ecma.Get(options, "importer"); {
	case compiled.usesRealmLoader:
		compiled.referrer = "vm:default:" + settings.Name
		compiled.importer = importer
	case !goja.IsUndefined(importer) && compile.MayImport(code):
		// A scope retains each registered importer for its lifetime, so register one only if the code may call import().
		compiled.referrer = "vm:script:" + uuid.NewString()
		compiled.importer = importer
	}
	settings.Referrer = compiled.referrer
	unit, err := compile.Compile(code, settings)
	if err != nil {
		s := getScope(h, ecma.Get(options, "parsingContext"))
		s.callInScope(func() goja.Value { panic(s.modules.ToException(err)) })
	}
	compiled.unit = unit
	return compiled
}

// run runs the script, and must be called inside s. The importer receives owner as the referrer.
func (sc *script) run(s *scope, owner goja.Value) goja.Value {
	switch {
	case sc.usesRealmLoader && s.vm == s.realm.VM:
		s.modules.SetScriptLinker(sc.referrer, newDefaultLinker(s.realm, sc.unit.Source.Name))
	case goja.IsUndefined(sc.importer):
		s.modules.SetScriptLinker(sc.referrer, s.newDynamicLinker(sc.importer, goja.Undefined()))
	default:
		s.modules.SetScriptLinker(sc.referrer, s.newDynamicLinker(sc.importer, owner))
	}
	return s.vm.Run(sc.unit.Program)
}

// compileScript(instance, code, options) compiles code for a vm.Script instance.
func compileScript(h *builtins.Host, call goja.FunctionCall) goja.Value {
	scriptSlot.Set(call.Argument(0).(*goja.Object), newScript(h, call.Argument(1).String(), call.Argument(2), compile.Options{Goal: compile.Script}))
	return nil
}

// runScript(instance, context, options) runs a vm.Script under the [Limits] in options. context may be undefined for the realm itself.
func runScript(h *builtins.Host, call goja.FunctionCall) (result goja.Value) {
	owner := call.Argument(0)
	s := getScope(h, call.Argument(1))
	code := scriptSlot.Get(owner)
	if code == nil {
		panic(h.NewTypeError("Illegal invocation"))
	}
	run := func() {
		result = s.callInScope(func() goja.Value {
			result := code.run(s, owner)
			s.runOwnJobs()
			return result
		})
	}
	limits := ReadLimits(h, call.Argument(2))
	if limits.IsZero() {
		run()
		return result
	}
	var aborted error
	limit := h.Executor.NewAbortScope(func(err *engine.Aborted) { aborted = err })
	defer limit.Release()
	ctx, release := limits.Watch(h.VM, limit.Abort)
	defer release()
	defer context.AfterFunc(ctx, func() { limit.Abort(context.Cause(ctx)) })()
	limit.Run(run)
	if thrown, ok := errors.AsType[*engine.Thrown](aborted); ok {
		panic(thrown.Value)
	}
	return result
}

// compileFunction(code, parameters, options) implements vm.compileFunction.
func compileFunction(h *builtins.Host, call goja.FunctionCall) goja.Value {
	options := call.Argument(2)
	var names []string
	for _, name := range h.CollectIterable(call.Argument(1)) {
		if !parser.IsIdentifier(name.String()) {
			panic(errs.InvalidArgValue(h.VM, "params", name, "must hold identifiers"))
		}
		names = append(names, name.String())
	}
	extensions := h.CollectIterable(ecma.Get(options, "contextExtensions"))
	code := newScript(h, call.Argument(0).String(), options, compile.Options{Goal: compile.Function, Parameters: strings.Join(names, ", "), Scopes: len(extensions)})
	s := getScope(h, ecma.Get(options, "parsingContext"))
	return s.callInScope(func() goja.Value {
		function := code.run(s, goja.Undefined())
		for _, extension := range extensions {
			function = s.vm.Call(function, nil, s.toScopeValue(extension))
		}
		return function
	})
}
