package loader

import (
	"maps"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// Step is a stage of loading a module.
type Step string

// The steps, in order. Package vmmodules/loader declares the same values.
const (
	StepResolve  Step = "resolve"
	StepLoad     Step = "load"
	StepCompile  Step = "compile"
	StepLink     Step = "link"
	StepEvaluate Step = "evaluate"
)

// Route is the mechanism through which a module is requested.
type Route string

// The routes. Package vmmodules/loader declares the same values.
const (
	RouteImport        Route = "import"
	RouteDynamicImport Route = "import()"
	RouteRequire       Route = "require"
	RouteResolve       Route = "resolve"
)

func (c ResolveContext) route() Route {
	switch {
	case c.ResolveOnly:
		return RouteResolve
	case c.request != nil && c.request.Dynamic:
		return RouteDynamicImport
	case c.request == nil && c.Require:
		return RouteRequire
	}
	return RouteImport
}

// Event describes a step that has ended. Package vmmodules/loader documents the fields.
type Event struct {
	Step           Step
	URL            string
	Format         Format
	Start          time.Time
	Duration, Self time.Duration
	Err            error

	Size                 int
	Specifier, ParentURL string
	Route                Route
	Line                 int
}

// Events times the steps of loading, and reports them to listeners. Without a listener it does not read the clock.
type Events struct {
	vm   *engine.VM
	host *records.Host

	listeners []*func(Event)
	// removeObserver is set while there are listeners.
	removeObserver func()
	// accounted is the total time that has been attributed to some step or spent in listeners.
	accounted time.Duration
}

// Listen calls listener at the end of every step, inside the VM, until stop is called.
func (e *Events) Listen(listener func(Event)) (stop func()) {
	if !e.hasListeners() {
		e.removeObserver = e.host.Observe(e.newObserver())
	}
	e.listeners = append(slices.Clip(e.listeners), &listener)
	return func() {
		e.listeners = withoutItem(e.listeners, &listener)
		if !e.hasListeners() && e.removeObserver != nil {
			e.removeObserver()
			e.removeObserver = nil
		}
	}
}

func (e *Events) hasListeners() bool { return len(e.listeners) > 0 }

func (e *Events) emitEvent(event Event) {
	accountedBefore := e.accounted
	start := time.Now()
	for _, listener := range e.listeners {
		(*listener)(event)
	}
	e.accounted = accountedBefore + event.Self + time.Since(start)
}

// stepTimer measures one step.
type stepTimer struct {
	events          *Events
	start           time.Time
	accountedBefore time.Duration
}

func (e *Events) startTimer() stepTimer {
	return stepTimer{events: e, start: time.Now(), accountedBefore: e.accounted}
}

// emitEvent ends the step, and emits event with its times filled in.
func (t stepTimer) emitEvent(event Event) {
	event.Start = t.start
	event.Duration = time.Since(t.start)
	event.Self = max(0, event.Duration-(t.events.accounted-t.accountedBefore))
	t.events.emitEvent(event)
}

// newObserver times the linking and evaluation of ES modules. It ignores views, whose code [Events.timeEvaluation] times.
func (e *Events) newObserver() records.Observer {
	timers := map[*records.Module]stepTimer{}
	return records.Observer{
		AfterLink: func(module *records.Module, start time.Time, duration time.Duration, err error) {
			if entry := findOwningEntry(module); entry != nil {
				e.emitEvent(Event{Step: StepLink, URL: entry.URL, Format: entry.Format, Start: start, Duration: duration, Self: duration, Err: err})
			}
		},
		BeforeEvaluate: func(module *records.Module) {
			if findOwningEntry(module) != nil {
				timers[module] = e.startTimer()
			}
		},
		AfterEvaluate: func(module *records.Module, err error) {
			if timer, ok := timers[module]; ok {
				delete(timers, module)
				entry := EntryOf(module)
				timer.emitEvent(Event{Step: StepEvaluate, URL: entry.URL, Format: entry.Format, Err: err})
			}
		},
	}
}

// timeEvaluation calls evaluate, which is the code of a module that has no record of its own, and returns its result.
func (e *Events) timeEvaluation(entry *Entry, evaluate func() goja.Value) (exports goja.Value) {
	if !e.hasListeners() {
		return evaluate()
	}
	event := Event{Step: StepEvaluate, URL: entry.URL, Format: entry.Format}
	timer := e.startTimer()
	thrown := e.vm.Catch(func() { exports = evaluate() })
	if thrown != nil {
		event.Err = e.vm.NewThrown(thrown)
	}
	timer.emitEvent(event)
	if thrown != nil {
		panic(thrown)
	}
	return exports
}

// findRequestLine returns the line of the importer on which a request is written, or 0 if it is unknown.
func (e *Events) findRequestLine(context ResolveContext) int {
	if context.parent == nil {
		return 0
	}
	if context.route() == RouteImport && context.request != nil {
		return findStaticImportLine(context.request)
	}
	// The importer's frame is directly below the frames of require.
	const frameCount = 8
	for _, frame := range e.vm.Sources.ResolveFrames(e.vm.CaptureCallStack(frameCount, nil)) {
		if frame.File == context.parent.filename() {
			return frame.Line
		}
	}
	return 0
}

// findStaticImportLine returns the line of the import declaration that made request, or 0 if it is unknown.
func findStaticImportLine(request *records.Request) int {
	if line := request.Position().Line; line > 0 || request.Referrer == nil {
		return line
	}
	// A request that has passed through a public linker has no position.
	for _, declared := range request.Referrer.Requests() {
		if declared.Specifier == request.Specifier && declared.Phase == request.Phase && maps.Equal(declared.Attributes, request.Attributes) {
			return declared.Position().Line
		}
	}
	return 0
}
