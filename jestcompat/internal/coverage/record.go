package coverage

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// Instrumenter holds the files that have been instrumented. The zero value is ready to use, and safe for concurrent use.
type Instrumenter struct {
	mutex sync.Mutex
	files []*instrumentedFile
}

// moduleSlot counts the evaluations of the module. Slot 0 is never incremented, so it serves as the constant zero.
const moduleSlot = 1

// instrumentedFile is one compilation of a source file. It is immutable once compiled.
type instrumentedFile struct {
	index         int
	path          string
	rules         *Rules
	approximation string
	slotCount     int

	counters []pendingCounter
	// functions are the functions that V8 would count. lookups are the offsets whose counts [V8Nodes] needs.
	functions []*v8Function
	lookups   []countLookup
	// locator and lines are set under [V8Ranges].
	locator *locator
	lines   []Line
}

// countExpression is the value of one slot minus that of another.
type countExpression struct{ slot, subtractedSlot int }

// pendingCounter is a [Counter] without Hits, and the expressions that compute them.
type pendingCounter struct {
	Counter
	counts []countExpression
}

// ruleInstrumenter is the [compile.Instrumenter] for one set of rules.
type ruleInstrumenter struct {
	instrumenter *Instrumenter
	rules        Rules
}

// WithRules returns a [compile.Instrumenter] that instruments files by rules and registers them with in.
func (in *Instrumenter) WithRules(rules Rules) compile.Instrumenter {
	return &ruleInstrumenter{in, rules}
}

// Instrument implements [compile.Instrumenter].
func (ri *ruleInstrumenter) Instrument(source *engine.Source, body []ast.Statement) []ast.Statement {
	rules := &ri.rules
	l := newLocator(source, ri.rules.Compiler)
	hints := readNodeHints(l, rules)
	if hints.ignoresFile {
		return body
	}
	// A module may have been imported with a query.
	path, _, _ := strings.Cut(source.Name, "?")
	file := &instrumentedFile{path: path, rules: rules, approximation: cmp.Or(rules.Approximation, findApproximation(l, rules)), slotCount: moduleSlot}
	ri.instrumenter.addFile(file)

	p := probeBuilder{l, file}
	_, moduleHit := p.newHit(0)
	if rules.Method == V8Ranges {
		file.locator = l
		file.lines = listLines(l, rules)
		p.countReexportRanges(rules)
	} else {
		r := &istanbulRewriter{probeBuilder: p, rules: rules, hints: hints, ignoredLines: findIgnoredLines(l.lines, rules), assignedExports: map[*ast.Binding]bool{}}
		r.countModuleSyntax(body)
		rewriteBody(r, l, body)
	}
	if rules.Method != Istanbul {
		file.functions = []*v8Function{{v8Block: v8Block{end: len(l.text) + 1, slot: moduleSlot}}}
		rewriteBody(&blockRewriter{probeBuilder: p, function: file.functions[0], continuations: map[int]bool{}}, l, body)
		slices.SortStableFunc(file.functions, func(a, b *v8Function) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
		slices.SortFunc(file.lookups, func(a, b countLookup) int { return cmp.Compare(a.offset, b.offset) })
	}
	return prependHitToList(moduleHit, body)
}

// rewriteBody applies visitor to each statement of body that cloche's compiler did not generate.
func rewriteBody(visitor syntax.Visitor, l *locator, body []ast.Statement) {
	for i, statement := range body {
		if !isCompilerStatement(l.source, statement) {
			body[i] = visitor.Statement(statement)
		}
	}
}

func (in *Instrumenter) addFile(file *instrumentedFile) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	file.index = len(in.files)
	in.files = append(in.files, file)
}

func (in *Instrumenter) findFile(index int) *instrumentedFile {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	return in.files[index]
}

// isOmitted reports whether the provider omits the file from reports, because it has no counter to map to the source.
func (f *instrumentedFile) isOmitted() bool {
	return f.rules.Method == Istanbul && f.rules.isSourceMapped() && len(f.counters) == 0
}

// buildFile computes the file's coverage from the values of its slots. It overwrites the slots of its lookups.
func (f *instrumentedFile) buildFile(slots []int) File {
	file := File{Path: f.path, Approximation: f.approximation}
	functions := reportFunctions(f.functions, slots)
	if f.rules.Method == V8Ranges {
		file.Scripts = []*Script{f.buildScript(functions)}
	}
	resolveLookups(f.lookups, functions, slots)
	for _, counter := range f.counters {
		for _, count := range counter.counts {
			counter.Hits = append(counter.Hits, slots[count.slot]-slots[count.subtractedSlot])
		}
		file.Counters = append(file.Counters, counter.Counter)
	}
	return file
}

// Recorder holds the slots for the realms of one test file. Those realms must not run concurrently.
type Recorder struct {
	instrumenter *Instrumenter
	// slots is indexed by [instrumentedFile.index], and then by slot.
	slots [][]int
}

// NewRecorder returns a recorder for the files that in has instrumented or will instrument.
func (in *Instrumenter) NewRecorder() *Recorder { return &Recorder{instrumenter: in} }

// Attach makes instrumented code in vm increment the slots of r. Call it before any such code runs.
func (r *Recorder) Attach(vm *engine.VM) {
	vm.Helpers.Register(hitHelper, func(call goja.FunctionCall) goja.Value {
		r.findSlots(call)[0]++
		return goja.Undefined()
	})
	vm.Helpers.Register(hitValueHelper, func(call goja.FunctionCall) goja.Value {
		slots := r.findSlots(call)
		value := call.Argument(2)
		slots[anyValueSlot]++
		if !goja.IsNull(value) {
			slots[notNullSlot]++
		}
		if !ecma.IsNullish(value) {
			slots[notNullishSlot]++
		}
		return value
	})
}

// findSlots returns the slots that start at the one which the helper's arguments identify, allocating them on first use.
func (r *Recorder) findSlots(call goja.FunctionCall) []int {
	index := int(call.Argument(0).ToInteger())
	if index >= len(r.slots) {
		r.slots = append(r.slots, make([][]int, index+1-len(r.slots))...)
	}
	if r.slots[index] == nil {
		r.slots[index] = make([]int, r.instrumenter.findFile(index).slotCount)
	}
	return r.slots[index][call.Argument(1).ToInteger():]
}

// Files returns the coverage of the files that have run.
func (r *Recorder) Files() (files []File) {
	for index, slots := range r.slots {
		if slots != nil && !r.instrumenter.findFile(index).isOmitted() {
			files = append(files, r.instrumenter.findFile(index).buildFile(slots))
		}
	}
	return files
}
