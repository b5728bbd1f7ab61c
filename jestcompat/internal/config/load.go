package config

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// Request selects the projects that [Load] reads.
type Request struct {
	// Dir is the working directory, an absolute path.
	Dir string
	// Arguments are test files, directories and patterns. A directory with its own package.json or configuration file is a project root.
	Arguments []string
	// File, if set, is the configuration file to use instead of searching for one. For Jest it may be a JSON object.
	File string
	// Root, if set, is the root directory of the only project to load, instead of the one that contains Dir.
	Root string
	// Mode is Vite's mode. The default is "test".
	Mode string
	// Settings override top-level keys of each configuration. The keys are Jest's or Vitest's.
	Settings map[string]any
	// Flags returns the command line's flags as parsed for a runner. They override the configuration and Settings. It may be nil.
	Flags func(dialect.Runner) ([]settings.Flag, error)
	// KeepHooks sets each project's [LogHook]. The caller must then call [Close].
	KeepHooks bool
	// Output receives what configuration files print.
	Output io.Writer
}

// Load finds and reads the projects that request names, and returns at least one unless it fails.
// The caller must check [Project.Errors] of each project that it uses.
func Load(ctx context.Context, request Request) ([]*Project, error) {
	if err := request.resolvePaths(); err != nil {
		return nil, err
	}
	var projects []*Project
	for _, target := range request.listTargets() {
		rootProjects, err := loadRoot(ctx, target.root, request)
		if err != nil {
			Close(projects)
			return nil, err
		}
		for _, project := range rootProjects {
			project.Dir = target.root
			project.Discovery.Filters = target.filters
			if request.Root != "" {
				project.Dir = request.Dir
			}
		}
		projects = append(projects, rootProjects...)
	}
	return projects, nil
}

// resolvePaths replaces Dir, File and Root with real, absolute paths. It fails if File or Root does not exist.
func (r *Request) resolvePaths() error {
	r.Dir = resolveRealPath(r.Dir)
	if r.File != "" && !isInlineJSON(r.File) {
		r.File = resolveRealPath(vfs.Abs(vfs.Abs(r.Dir, r.Root), r.File))
		if !exists(r.File) {
			return fmt.Errorf("the configuration file %s does not exist", r.File)
		}
	}
	if r.Root != "" {
		r.Root = resolveRealPath(vfs.Abs(r.Dir, r.Root))
		if !isDir(r.Root) {
			return fmt.Errorf("the root %s is not a directory", r.Root)
		}
	}
	return nil
}

func isInlineJSON(text string) bool {
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}")
}

// loadRoot evaluates the configuration of root in a new realm, which it closes unless a [LogHook] needs it.
func loadRoot(ctx context.Context, root string, request Request) ([]*Project, error) {
	packageDirectory := request.findPackageDirectory(root)
	pkg, err := readManifest(packageDirectory)
	if err != nil {
		return nil, err
	}
	e, err := newEvaluator(ctx, root, request)
	if err != nil {
		return nil, err
	}
	var projects []*Project
	err = e.host.Executor.Enter(ctx, func() { projects = e.readProjects(root, packageDirectory, pkg) })
	if err != nil {
		err = e.wrapEvaluationError(err)
	}
	err = cmp.Or(err, JoinErrors(e.errs))
	if err != nil || projects[0].LogHook == nil {
		e.realm.Close()
	}
	return projects, err
}

// readProjects returns at least one project, unless it records an error.
func (e *evaluator) readProjects(root, packageDirectory string, pkg *manifest) []*Project {
	clocheSettings := e.newEmptyConfig()
	if pkg.Cloche != nil {
		clocheSettings = e.loadFile(filepath.Join(packageDirectory, manifestName)).get("cloche")
	}
	e.ignored = clocheSettings.get("ignore").readStrings()
	clocheSettings = clocheSettings.applyTable(settings.Cloche(), rootConfig)
	e.chooseDialect(root, packageDirectory, pkg)
	if len(e.errs) > 0 {
		return nil
	}

	var projects []*Project
	switch file := e.request.File; {
	case e.dialect.IsVitest():
		projects = e.readVitestFile(root, file)
	case isInlineJSON(file):
		inline := e.newConfigValue(json.RawMessage(file))
		inline.file = "--config"
		projects = readJestConfig(inline, root, rootConfig)
	case file != "":
		projects = e.readJestFile(filepath.Dir(file), file, rootConfig)
	default:
		projects = e.readJestFile(root, "", rootConfig)
	}
	if len(projects) == 0 {
		e.addError(fmt.Errorf("%s: the projects setting matches no project", root))
	}
	changedEnv := realms.GetChangedEnv(e.host)
	for _, project := range projects {
		readClocheSettings(clocheSettings, &project.Run)
		project.Run.Env = realms.MergeMaps(changedEnv, project.Run.Env)
		project.Run.TimeZone = cmp.Or(project.Run.TimeZone, changedEnv["TZ"])
	}
	return projects
}

// chooseDialect sets e.dialect and e.flags. It records an error for an unsupported version or wrapper command.
func (e *evaluator) chooseDialect(root, packageDirectory string, pkg *manifest) {
	if wrapper := findWrapperCommand(packageDirectory, pkg); wrapper != "" && e.request.File == "" {
		e.rejectUnsupported(filepath.Join(packageDirectory, manifestName), wrapper, "running tests through "+wrapper, "that command supplies the runner's configuration, which cloche cannot read")
	}
	runner := chooseRunner(packageDirectory, e.request.File, pkg)
	version, file := findRunnerVersion(runner, root)
	var isSupported bool
	e.dialect, isSupported = dialect.ForVersion(runner, version)
	if !isSupported {
		e.rejectUnsupported(file, "version", fmt.Sprintf("%s %s", runner, version), "cloche follows "+dialect.DescribeVersions(runner))
	}
	if e.request.Flags != nil {
		var err error
		e.flags, err = e.request.Flags(runner)
		e.addError(err)
	}
}

// readClocheSettings copies the settings under the "cloche" key of package.json to run.
func readClocheSettings(clocheSettings configValue, run *Run) {
	run.Isolate = Isolation(clocheSettings.get("isolate").readString(""))
	run.ComputeFactor = max(1, clocheSettings.get("computeFactor").readNumber())
	run.LoadTimeout = clocheSettings.get("loadTimeout").readMilliseconds()
	run.SkipWaits = clocheSettings.get("skipWaits").isTruthy()
}

// readCommonRun reads the settings that have the same name in both dialects.
func readCommonRun(options configValue) Run {
	silent := options.get("silent")
	isPassedOnly := silent.isString() && silent.readString("") == "passed-only"
	return Run{
		TestTimeout:    options.get("testTimeout").readMilliseconds(),
		MaxConcurrency: max(1, options.get("maxConcurrency").readCount()),
		MaxWorkers:     readWorkerCount(options.get("maxWorkers")),
		Bail:           options.get("bail").readCount(),
		Silent:         silent.isTruthy() && !isPassedOnly,
		SilentIfPassed: isPassedOnly,
		RestoreMocks:   options.get("restoreMocks").isTruthy(),
		FakeTimers:     options.get("fakeTimers").readJSONObject(),
	}
}
