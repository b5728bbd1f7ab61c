package runner

import (
	"strconv"

	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/environment"
	"github.com/cloche/cloche/jestcompat/internal/modules"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
	"github.com/cloche/cloche/sandbox"
)

// Options apply to every file of a run.
type Options struct {
	Update snapshot.Update
	// Color enables colors in failure messages, and Expand shows every unchanged line of a diff.
	Color, Expand bool
	// Seed determines the order of shuffled suites.
	Seed              int64
	DetectOpenHandles bool
	// InBand is set if Jest would run the tests in its main process: for one file or one worker, and without forceExit.
	InBand bool
	// ListLoaded requests a [result.ModuleLoaded] event for each project file that a test file loads.
	ListLoaded bool
	// Extend, if set, is called with each realm before any module is loaded in it.
	Extend func(*sandbox.Realm) error `json:"-"`
}

// Project is the state that the files of one project share. It is safe for concurrent use.
type Project struct {
	config  *config.Project
	options Options
	rules   *dialectRules
	modules *modules.Project
	// env holds the environment variables of every test file.
	env map[string]string

	environments environment.Cache
}

// NewProject prepares to run the files of project.
func NewProject(project *config.Project, options Options) (*Project, error) {
	projectModules, err := modules.NewProject(project)
	if err != nil {
		return nil, err
	}
	rules := getDialectRules(project.Dialect)
	env := realms.BuildEnv(rules.env, project.Run.Env)
	// Jest passes its color support on to the packages that tests use.
	if options.Color && project.Dialect.IsJest() && env["FORCE_COLOR"] == "" {
		env["FORCE_COLOR"] = "1"
	}
	return &Project{config: project, options: options, rules: rules, modules: projectModules, env: env}, nil
}

// WorkerID identifies the worker that the project's own runner would assign to a file.
type WorkerID struct {
	// Slot is between 1 and the worker limit, and is unique among the files that run at the same time.
	Slot int
	// Task is the index of the file in the run.
	Task int
}

// newWorker returns the worker of a file, and the environment variables that identify it.
func (p *Project) newWorker(id WorkerID) (*process.Worker, map[string]string) {
	if p.config.Dialect.IsJest() {
		return &process.Worker{}, map[string]string{"JEST_WORKER_ID": strconv.Itoa(id.Slot)}
	}
	run := &p.config.Run
	if run.SingleWorker {
		id.Task = 0
	}
	// Vitest starts a new process or thread for each file.
	worker := &process.Worker{FreshPID: !run.SingleWorker}
	if run.Threads {
		worker.ThreadID = id.Task + 1
	}
	workerID := id.Task + 1
	if p.config.Dialect.Has(dialect.ZeroBasedWorkerID) {
		workerID = id.Task
	}
	return worker, map[string]string{"VITEST_POOL_ID": strconv.Itoa(id.Slot), "VITEST_WORKER_ID": strconv.Itoa(workerID)}
}
