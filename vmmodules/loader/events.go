package loader

import (
	"time"

	internal "github.com/cloche/cloche/internal/loader"
)

// Step is a stage of loading a module.
type Step string

// The steps, in order. Only code is compiled, and only ES modules are linked.
const (
	StepResolve  Step = "resolve"
	StepLoad     Step = "load"
	StepCompile  Step = "compile"
	StepLink     Step = "link"
	StepEvaluate Step = "evaluate"
)

// Route is the mechanism through which a module is requested.
type Route string

// The routes.
const (
	RouteImport        Route = "import"
	RouteDynamicImport Route = "import()"
	RouteRequire       Route = "require"
	// RouteResolve is require.resolve or import.meta.resolve, which load nothing.
	RouteResolve Route = "resolve"
)

// Event describes a step that has ended.
type Event struct {
	Step Step
	// URL is the module's URL. It is empty if resolution failed.
	URL string
	// Format is the module's format, if it is known.
	Format Format
	Start  time.Time
	// Duration includes nested steps, such as those of the modules that a CommonJS
	// module requires, and Self excludes them. Both include top-level awaits.
	Duration, Self time.Duration
	Err            error

	// Size is the length of the source in bytes, for [StepLoad].
	Size int
	// These describe the request, for [StepResolve]. ParentURL is empty for a request from Go, and Line is 0 if unknown.
	Specifier, ParentURL string
	Route                Route
	Line                 int
}

func newEvent(event internal.Event) Event {
	return Event{
		Step:      Step(event.Step),
		URL:       event.URL,
		Format:    Format(event.Format),
		Start:     event.Start,
		Duration:  event.Duration,
		Self:      event.Self,
		Err:       event.Err,
		Size:      event.Size,
		Specifier: event.Specifier,
		ParentURL: event.ParentURL,
		Route:     Route(event.Route),
		Line:      event.Line,
	}
}
