// Package modules implements the module system of Jest or Vitest in a test's realm: resolution, compilation and module mocks.
//
// A [Project] holds what all realms share: the resolve and load hooks (resolve.go, assets.go, transformer.go) and each file's
// [loader.Profile] (profile.go, jest_profile.go). A [Registry] holds the mocks of one realm, and implements the module methods
// of jest (jest.go) and vi (vitest.go). An [ImportGraph] uses the same resolution to find the tests that a change affects.
package modules

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/coverage"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/sandbox"
	publicloader "github.com/cloche/cloche/vmmodules/loader"
)

// Project holds the state that all realms of a project share. It is safe for concurrent use.
type Project struct {
	*config.Project
	cache    loader.Cache
	profiles sync.Map
	// rootMocks returns the cached result of [Project.indexRootMocks].
	rootMocks       func() map[string]string
	transformerHost transformerHost
	// Instrumenter is nil unless coverage is enabled. coverageFilter selects the files to instrument.
	Instrumenter   *coverage.Instrumenter
	coverageFilter func(path string) bool
}

// NewProject returns the module system for project. It fails if a coverage glob is invalid.
func NewProject(project *config.Project) (*Project, error) {
	p := &Project{Project: project}
	p.rootMocks = sync.OnceValue(p.indexRootMocks)
	p.cache.SetFrozen(true)
	if !project.Coverage.Enabled {
		return p, nil
	}
	covers, err := project.CoverageFilter()
	p.Instrumenter = &coverage.Instrumenter{}
	p.coverageFilter = covers
	return p, err
}

// Cache returns the compiled code and resolutions that the project's realms share.
func (p *Project) Cache() *loader.Cache { return &p.cache }

// ConfigureRealm sets the loader options of a realm whose test environment has the given name,
// and adds the extension that installs the project's hooks and profiles.
func (p *Project) ConfigureRealm(options *sandbox.Options, environment string) {
	options.Loader = p.newLoaderOptions(environment)
	options.Extensions = append(options.Extensions, p.installHooks)
}

func (p *Project) newLoaderOptions(environment string) publicloader.Options {
	options := publicloader.Options{
		Cache: (*publicloader.Cache)(&p.cache), CompileAhead: true, ReadOnlyRequireCache: p.Dialect.IsJest(),
		Resolution: publicloader.Resolution{
			Probe: true, Conditions: p.listConditions(environment), Extensions: p.Modules.Extensions,
			Paths: p.Modules.Paths, TSConfigPaths: p.Modules.TSConfigPaths, IgnoreExports: !p.Dialect.Has(dialect.PackageExports),
		},
	}
	// TypeScript drops a re-export of types. A single-file compiler keeps it, so its specifier must resolve to the declaration file.
	if slices.ContainsFunc(p.Modules.Transforms, func(transform config.Transform) bool {
		return p.classifyTransformer(transform.Transformer) == typeScriptTransformer
	}) {
		options.Resolution.Extensions = append(slices.Clip(p.Modules.Extensions), ".d.ts")
	}
	for _, directory := range p.Modules.Directories {
		if filepath.IsAbs(directory) {
			options.Resolution.Paths = append(slices.Clip(options.Resolution.Paths), directory)
		} else {
			options.Resolution.Directories = append(options.Resolution.Directories, directory)
		}
	}
	return options
}

func (p *Project) installHooks(realm *sandbox.Realm) error {
	hooks := loader.Hooks{Resolve: p.resolveAlias, Load: p.loadAsset}
	if p.Dialect.IsJest() {
		hooks = loader.Hooks{Resolve: p.resolveMappedName, Load: p.loadTransformed}
	}
	realmLoader := extension.For(realm).Loader()
	realmLoader.Hooks().RegisterInnermost(hooks)
	realmLoader.SetProfileFunc(p.findProfile)
	return nil
}

// listConditions returns the export conditions for tests that run in environment.
func (p *Project) listConditions(environment string) []string {
	switch {
	case p.Dialect.IsVitest():
		return slices.Concat(resolve.NodeConditions, []string{"development"}, p.Modules.Conditions)
	case p.Modules.Conditions != nil:
		return p.Modules.Conditions
	case strings.Contains(environment, "jsdom"):
		return []string{"browser"}
	}
	return []string{"node", "node-addons"}
}
