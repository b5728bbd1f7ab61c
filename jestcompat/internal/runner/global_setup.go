package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/modules"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/spy"
	"github.com/cloche/cloche/sandbox"
)

// globalLateWorkWindow is how long the callbacks that the teardown leaves pending may still fail the run.
const globalLateWorkWindow = time.Second

// These are the values of [result.Failure.During].
const (
	globalSetupPhase    = "global setup"
	globalTeardownPhase = "global teardown"
)

// GlobalSetup runs the globalSetup and globalTeardown modules of a run, each once however many projects name it.
// Their realm is in the supervisor's process, and its event loop runs while the tests do, so a server that
// they start outlives any worker.
type GlobalSetup struct {
	projects []*config.Project
	realm    *sandbox.Realm
	host     *builtins.Host
	modules  *modules.Registry
	// provided holds the values of Vitest's provide.
	provided map[string]any
	// teardowns are the functions that Vitest's setup modules have returned or exported.
	teardowns []goja.Value
	failures  []result.Failure
	// started is set once every setup module has succeeded.
	started bool
	// exited is set once process.exit has been called, after which nothing more runs.
	exited   bool
	exitCode int
	// stopBackgroundLoop stops the goroutine of startBackgroundLoop, if there is one, and waits for it.
	stopBackgroundLoop func()
}

// StartGlobalSetup runs the setup modules, and adds the environment variables and values that they provide to projects.
// It reports whether all succeeded. The caller must call [GlobalSetup.Stop] in either case.
func StartGlobalSetup(ctx context.Context, projects []*config.Project, output io.Writer) (setup *GlobalSetup, ok bool) {
	s := &GlobalSetup{projects: projects, provided: map[string]any{}, stopBackgroundLoop: func() {}}
	setups := s.listModules(func(run *config.Run) []string { return run.GlobalSetup })
	if len(setups) == 0 && len(s.listModules(func(run *config.Run) []string { return run.GlobalTeardown })) == 0 {
		return s, true
	}
	for _, project := range projects {
		// A setup may create one resource for each worker ID, so the pool must not exceed the maxWorkers that it receives.
		project.Run.MaxWorkers = cmp.Or(project.Run.MaxWorkers, runtime.GOMAXPROCS(0))
	}
	if err := s.openRealm(output); err != nil {
		s.failures = append(s.failures, result.Failure{During: globalSetupPhase, Message: err.Error()})
		return s, false
	}
	for _, path := range setups {
		ok = s.runSetupModule(ctx, path)
		if !ok {
			return s, false
		}
	}
	_, ok = s.awaitResult(ctx, globalSetupPhase, s.updateProjects)
	if !ok {
		return s, false
	}
	s.started = true
	s.startBackgroundLoop(ctx)
	return s, true
}

// listModules returns the paths that getPaths returns for any project, without duplicates.
func (s *GlobalSetup) listModules(getPaths func(*config.Run) []string) (paths []string) {
	for _, project := range s.projects {
		for _, path := range getPaths(&project.Run) {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (s *GlobalSetup) openRealm(output io.Writer) error {
	// A time zone that the setup sets applies only to the tests, whose worker is started with it.
	project := new(*s.projects[0])
	project.Run.TimeZoneFollowsEnv = false
	projectModules, err := modules.NewProject(project)
	if err != nil {
		return err
	}
	env := maps.Clone(project.Run.Env)
	if env["TZ"] != project.Run.TimeZone {
		// This TZ does not set the time zone, so the setup's assignment of the same value must count as a change.
		delete(env, "TZ")
	}
	options := realms.NewOptions(project.Dir, realms.BuildEnv(env))
	options.Stdout = output
	options.Stderr = output
	projectModules.ConfigureRealm(&options, "node")
	s.realm, err = sandbox.New(options)
	if err != nil {
		return err
	}
	s.host = extension.For(s.realm).Host()
	return s.host.Executor.Enter(context.Background(), func() { s.modules = projectModules.Install(s.realm, spy.NewRegistry(s.host.VM, project.Dialect)) })
}

// awaitResult calls start inside the VM and awaits its result, which may be nil. It records an error as a failure of the phase during.
func (s *GlobalSetup) awaitResult(ctx context.Context, during string, start func() goja.Value) (goja.Value, bool) {
	if s.exited {
		return nil, false
	}
	value, err := realms.AwaitResult(ctx, s.host, func() goja.Value {
		return cmp.Or(start(), goja.Undefined())
	})
	if err != nil {
		s.recordError(during, err)
	}
	return value, err == nil
}

// recordError records the error that ended a call. As in Node, process.exit(0) is not a failure.
func (s *GlobalSetup) recordError(during string, err error) {
	if exit, ok := errors.AsType[*sandbox.ExitError](err); ok {
		s.exited = true
		s.exitCode = exit.Code
		if exit.Code == 0 {
			return
		}
	}
	failure := realms.DescribeError(s.realm, err)
	failure.During = during
	s.failures = append(s.failures, failure)
}

// callModule loads the module at path, and calls its default export or else its export name.
// A module that exports only teardown is accepted.
func (s *GlobalSetup) callModule(ctx context.Context, during, path, name string) (exports, returned goja.Value, ok bool) {
	exports, ok = s.awaitResult(ctx, during, func() goja.Value { return s.modules.Load(path) })
	if !ok {
		return nil, nil, false
	}
	returned, ok = s.awaitResult(ctx, during, func() goja.Value {
		for _, function := range []goja.Value{realms.GetDefaultExport(exports), ecma.Get(exports, name)} {
			if ecma.IsCallable(function) {
				return s.host.Call(function, nil, s.newConfigArgument(), s.newConfigArgument())
			}
		}
		if !ecma.IsCallable(ecma.Get(exports, "teardown")) {
			panic(s.host.NewTypeError("%s must export a function", path))
		}
		return nil
	})
	return exports, returned, ok
}

// runSetupModule calls the setup module at path and, in Vitest, keeps its teardown function.
func (s *GlobalSetup) runSetupModule(ctx context.Context, path string) bool {
	exports, returned, ok := s.callModule(ctx, globalSetupPhase, path, "setup")
	if !ok || s.projects[0].Dialect.IsJest() {
		return ok
	}
	_, ok = s.awaitResult(ctx, globalSetupPhase, func() goja.Value {
		if !ecma.IsCallable(returned) {
			returned = ecma.Get(exports, "teardown")
		}
		if ecma.IsCallable(returned) {
			s.teardowns = append(s.teardowns, returned)
		}
		return nil
	})
	return ok
}

// newConfigArgument returns the argument of a setup function: a subset of Jest's configuration or of Vitest's project.
func (s *GlobalSetup) newConfigArgument() goja.Value {
	project := s.projects[0]
	maxWorkers := 0
	for _, project := range s.projects {
		maxWorkers = max(maxWorkers, project.Run.MaxWorkers)
	}
	if project.Dialect.IsJest() {
		return s.host.NewRecord("rootDir", project.Root, "watch", false, "watchAll", false, "maxWorkers", maxWorkers)
	}
	argument := s.host.NewRecord("name", project.Name, "config", s.host.NewRecord("root", project.Root, "watch", false, "maxWorkers", maxWorkers))
	s.host.DefineMethod(argument, "onTestsRerun", 1, func(goja.FunctionCall) goja.Value { return nil })
	s.host.DefineMethod(argument, "provide", 2, func(call goja.FunctionCall) goja.Value {
		var value any
		text := s.host.Invoke(s.host.Intrinsic("JSON"), "stringify", call.Argument(1)).String()
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			panic(s.host.NewTypeError("The value provided as %s is not JSON-serializable", call.Argument(0)))
		}
		s.provided[call.Argument(0).String()] = value
		return nil
	})
	return argument
}

// updateProjects adds to each project the values that the setup has provided or set in process.env. It returns nil.
func (s *GlobalSetup) updateProjects() goja.Value {
	changed := realms.GetChangedEnv(s.host)
	for _, project := range s.projects {
		project.Run.Env = realms.MergeMaps(project.Run.Env, changed)
		project.Run.TimeZone = cmp.Or(changed["TZ"], project.Run.TimeZone)
		project.Run.Provided = realms.MergeMaps(project.Run.Provided, s.provided)
	}
	return nil
}

// startBackgroundLoop runs the event loop on another goroutine until stopBackgroundLoop is called.
func (s *GlobalSetup) startBackgroundLoop(ctx context.Context) {
	handle := s.host.Loop.OpenHandle("GlobalSetup", nil)
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := s.host.Loop.Run(ctx, nil, handle.IsClosed)
		if err != nil && ctx.Err() == nil {
			s.recordError(globalSetupPhase, err)
		}
	}()
	s.stopBackgroundLoop = func() {
		handle.Post(handle.Close)
		<-done
	}
}

// Stop runs the teardown. It returns the failures of the setup and the teardown, and the exit code that they have set, or 0.
func (s *GlobalSetup) Stop(ctx context.Context) (failures []result.Failure, exitCode int) {
	if s.realm == nil {
		return s.failures, 0
	}
	defer s.realm.Close()
	s.stopBackgroundLoop()
	for _, teardown := range slices.Backward(s.teardowns) {
		s.awaitResult(ctx, globalTeardownPhase, func() goja.Value { return s.host.Call(teardown, nil) })
	}
	if s.started {
		for _, path := range s.listModules(func(run *config.Run) []string { return run.GlobalTeardown }) {
			s.callModule(ctx, globalTeardownPhase, path, "teardown")
		}
	}
	s.runPendingWork(ctx)
	s.awaitResult(ctx, globalTeardownPhase, func() goja.Value {
		s.exitCode = process.EmitExit(s.host, 0)
		return nil
	})
	if s.exitCode != 0 && !s.exited {
		message := fmt.Sprintf("The global setup or teardown set process.exitCode to %d.", s.exitCode)
		s.failures = append(s.failures, result.Failure{During: globalTeardownPhase, Message: message})
	}
	return s.failures, s.exitCode
}

// runPendingWork runs the callbacks that are due within globalLateWorkWindow, whose errors would end the runner's process.
func (s *GlobalSetup) runPendingWork(ctx context.Context) {
	if s.exited {
		return
	}
	deadline := s.host.Clock.Now().Add(globalLateWorkWindow)
	expiry := s.host.Loop.SetTimer(globalLateWorkWindow, false, func() {})
	expiry.SetRef(false)
	err := s.host.Loop.Run(ctx, nil, func() bool { return expiry.IsClosed() || !s.host.Loop.HasWorkDueBy(deadline) })
	if err != nil && ctx.Err() == nil {
		s.recordError(globalTeardownPhase, err)
	}
}
