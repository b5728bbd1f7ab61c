package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// importSampleCount is the maximum number of test files that are searched for an import of a runner.
const importSampleCount = 20

var (
	runnerName   = lazyregexp.New(`\b(vitest|jest)\b`)
	testFilePath = lazyregexp.New(`(\.(test|spec)|[/\\]__tests__[/\\].*)\.[cm]?[jt]sx?$`)
	runnerImport = lazyregexp.New(`(?m)^[ \t]*(?:[^/*\s].*?)?\b(?:from|import|require\()\s*['"](vitest|@jest/globals)['"]`)

	// In a script of package.json, a command is at the start, or follows a space, a slash or a shell operator.
	runnerCommand  = lazyregexp.New(`(?:^|[\s/;&|])(?:vitest|jest)(?:\.m?js)?(?:$|[\s;&|])`)
	wrapperCommand = lazyregexp.New(`(?:^|[\s/;&|])([\w-]+-scripts|craco|react-app-rewired|rescripts|razzle|tsdx|dts|vue-cli-service|ng|umi|max|` +
		`backstage-cli|stencil|sku|skuba|heft|vp)\s+(?:(?:-\S+|package|repo)\s+)*test\b|(?:^|[\s/;&|])((?:sfdx-)?lwc-jest|umi-test)\b`)
)

// DetectRunner returns the runner of the first root that request names, without evaluating its configuration.
// The result is unspecified for a request that [Load] rejects.
func DetectRunner(request Request) dialect.Runner {
	if request.resolvePaths() != nil {
		return cmp.Or(findRunnerByFileName(request.File), dialect.Jest)
	}
	packageDirectory := request.findPackageDirectory(request.listTargets()[0].root)
	pkg, err := readManifest(packageDirectory)
	if err != nil {
		return dialect.Jest
	}
	return chooseRunner(packageDirectory, request.File, pkg)
}

// chooseRunner detects the runner of the package in root, trying the most reliable signal first. configFile may be "".
func chooseRunner(root, configFile string, pkg *manifest) dialect.Runner {
	for _, find := range []func() dialect.Runner{
		pkg.findConfiguredRunner,
		func() dialect.Runner { return findRunnerByFileName(configFile) },
		func() dialect.Runner { return findRunnerByConfigFile(root) },
		func() dialect.Runner { return findRunnerByImports(root, false) },
		pkg.findDeclaredRunner,
		func() dialect.Runner { return findRunnerInWorkspace(root, pkg) },
		func() dialect.Runner {
			return selectOnlyRunner(func(runner dialect.Runner) bool { return findInstalledVersion(root, runner) != "" })
		},
	} {
		if runner := find(); runner != "" {
			return runner
		}
	}
	if findConfigFile(root, "vite.config") != "" {
		return dialect.Vitest
	}
	return dialect.Jest
}

// selectOnlyRunner returns the runner that satisfies a predicate, or "" if both or neither do.
func selectOnlyRunner(predicate func(dialect.Runner) bool) dialect.Runner {
	switch jest, vitest := predicate(dialect.Jest), predicate(dialect.Vitest); {
	case jest == vitest:
		return ""
	case jest:
		return dialect.Jest
	}
	return dialect.Vitest
}

// findConfiguredRunner returns the runner that cloche.dialect names, or "". [Load] reports an invalid value.
func (m *manifest) findConfiguredRunner() dialect.Runner {
	var name json.RawMessage
	if m.Cloche == nil || resolve.DecodeJSONObject(m.Cloche, resolve.JSONFields{"dialect": &name}) != nil {
		return ""
	}
	return dialect.Runner(runnerName().Find(name))
}

// findRunnerByFileName returns the runner that the value of --config implies, or "".
func findRunnerByFileName(file string) dialect.Runner {
	switch name := filepath.Base(file); {
	case isInlineJSON(file):
		return dialect.Jest
	case strings.Contains(name, "vite"):
		return dialect.Vitest
	case strings.Contains(name, "jest"):
		return dialect.Jest
	}
	return ""
}

// findRunnerByConfigFile returns the only runner that has a configuration file in dir, or "".
func findRunnerByConfigFile(dir string) dialect.Runner {
	return selectOnlyRunner(func(runner dialect.Runner) bool {
		return findConfigFile(dir, string(runner)+".config", string(runner)+".workspace") != ""
	})
}

// findDeclaredRunner returns the runner that package.json names: in its test script, by its jest key, or as a dependency.
func (m *manifest) findDeclaredRunner() dialect.Runner {
	script, _ := m.Scripts["test"].(string)
	if runner := runnerName().FindString(script); runner != "" {
		return dialect.Runner(runner)
	}
	if m.Jest != nil {
		return dialect.Jest
	}
	return selectOnlyRunner(func(runner dialect.Runner) bool { return m.findDeclaredRange(runner) != "" })
}

// findRunnerByImports returns the runner that one of the first importSampleCount test files under root imports, or "".
// If inPackages is set, it also searches nested packages, and returns the first runner that one of them configures or declares.
func findRunnerByImports(root string, inPackages bool) (runner dialect.Runner) {
	remainingSamples := importSampleCount
	// Test discovery reports read errors later.
	_ = walkProject(root, func(path string, isDir bool) bool {
		switch {
		case runner != "" || remainingSamples == 0:
			return false
		case isDir && exists(filepath.Join(path, manifestName)):
			if pkg, err := readManifest(path); inPackages && err == nil {
				runner = cmp.Or(findRunnerByConfigFile(path), pkg.findDeclaredRunner())
			}
			return inPackages
		case !isDir && testFilePath().MatchString(path):
			remainingSamples--
			text, _ := readText(path)
			if !bytes.Contains(text, []byte("vitest")) && !bytes.Contains(text, []byte("@jest/globals")) {
				return true
			}
			if match := runnerImport().FindSubmatch(text); match != nil {
				runner = dialect.Runner(runnerName().Find(match[1]))
			}
		}
		return true
	})
	return runner
}

// findRunnerInWorkspace returns the runner of a workspace's packages, or "" if root is not a workspace root.
func findRunnerInWorkspace(root string, pkg *manifest) dialect.Runner {
	isMarker := func(name string) bool { return exists(filepath.Join(root, name)) }
	if pkg.Workspaces == nil && !slices.ContainsFunc([]string{"pnpm-workspace.yaml", "lerna.json", "nx.json", "rush.json"}, isMarker) {
		return ""
	}
	return findRunnerByImports(root, true)
}

// findWrapperCommand returns the command, such as react-scripts, that runs the package's
// tests with a configuration of its own. It returns "" if the package configures the runner itself.
func findWrapperCommand(root string, pkg *manifest) string {
	if findConfigFile(root, "jest.config", "vitest.config") != "" {
		return ""
	}
	wrapper := ""
	for _, name := range slices.Sorted(maps.Keys(pkg.Scripts)) {
		script, _ := pkg.Scripts[name].(string)
		if !strings.HasPrefix(name, "test") {
			continue
		}
		if match := wrapperCommand().FindStringSubmatch(script); match != nil {
			wrapper = cmp.Or(wrapper, match[1], match[2])
		} else if runnerCommand().MatchString(script) {
			return ""
		}
	}
	return wrapper
}
