package modules

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/mocks"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/sandbox"
)

// sharedConfigFiles are the files in a project's root that affect how all its tests resolve and compile.
var sharedConfigFiles = []string{"package.json", "tsconfig.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "babel.config.js", ".babelrc"}

// scannedExtensions are the extensions of the files that are searched for imports.
var scannedExtensions = slices.Concat(scriptExtensions, []string{".vue", ".svelte"})

// ImportGraph holds the importers of each file outside node_modules that a project's tests may load.
// It finds the tests that a change affects, by scanning sources without running them.
type ImportGraph struct {
	tests []string
	// sharedNode is a node that every test imports. Its own imports are the setup and configuration files.
	sharedNode string
	project    *Project
	loader     *loader.Loader
	// importers maps a path to its importers. An importer of a directory may load any file in it.
	importers map[string][]string
	// unresolvedImporters holds the importers of specifiers that do not resolve, keyed by [deriveModuleName]. They may refer to a deleted file.
	unresolvedImporters map[string][]string
	scanned             map[string]bool
}

// ScanImports builds the graph of tests and their transitive imports. loaded maps a test to additional files that it loaded in an earlier run.
func ScanImports(project *config.Project, tests []string, loaded map[string][]string) (*ImportGraph, error) {
	moduleSystem, err := NewProject(project)
	if err != nil {
		return nil, err
	}
	options := realms.NewOptions(project.Dir, nil)
	moduleSystem.ConfigureRealm(&options, project.Run.Environment)
	realm, err := sandbox.New(options)
	if err != nil {
		return nil, err
	}
	defer realm.Close()
	sharedNode := filepath.Join(project.Root, "package.json")
	run := project.Run
	g := &ImportGraph{
		tests: tests, sharedNode: sharedNode, project: moduleSystem, loader: extension.For(realm).Loader(),
		importers: map[string][]string{}, unresolvedImporters: map[string][]string{}, scanned: map[string]bool{},
	}
	for _, specifier := range slices.Concat(run.SetupFiles, run.SetupFilesAfterEnv, run.GlobalSetup, run.GlobalTeardown, project.Snapshots.Serializers, []string{run.Environment}) {
		g.addImport(sharedNode, compile.ImportReference{Specifier: specifier})
	}
	for _, transform := range project.Modules.Transforms {
		g.addImport(sharedNode, compile.ImportReference{Specifier: transform.Transformer})
	}
	for _, name := range sharedConfigFiles {
		g.addEdge(sharedNode, filepath.Join(project.Root, name))
	}
	g.addEdge(sharedNode, project.File)
	for _, test := range tests {
		g.scanFile(test)
		snapshotPath := filepath.Join(filepath.Dir(test), "__snapshots__", filepath.Base(test)+".snap")
		for _, path := range append([]string{sharedNode, snapshotPath}, loaded[test]...) {
			g.importers[path] = append(g.importers[path], test)
		}
	}
	return g, nil
}

// FindAffectedTests returns the tests that depend on any of the changed files and directories, which need not exist.
// isSharedChange reports a change to the configuration, or to another file that all tests depend on.
func (g *ImportGraph) FindAffectedTests(changed []string) (tests []string, isSharedChange bool) {
	affected := g.findAffected(changed)
	return slices.DeleteFunc(slices.Clone(g.tests), func(test string) bool { return !affected[test] }), affected[g.sharedNode]
}

// Has reports whether path is a test, or a file that a test may load.
func (g *ImportGraph) Has(path string) bool { return g.scanned[path] || g.importers[path] != nil }

// addEdge records that importer imports path, and scans path. It ignores "" and the files of packages.
func (g *ImportGraph) addEdge(importer, path string) {
	if path != "" && !fileurl.InPackage(strings.TrimPrefix(path, g.project.Root)) {
		g.importers[path] = append(g.importers[path], importer)
		g.scanFile(path)
	}
}

// scanFile adds the imports of the source file at path, once.
func (g *ImportGraph) scanFile(path string) {
	if g.scanned[path] || !slices.Contains(scannedExtensions, filepath.Ext(path)) {
		return
	}
	g.scanned[path] = true
	// An unreadable file has no imports here. The test that loads it reports the error.
	text, _ := os.ReadFile(path)
	for _, reference := range compile.FindImportReferences(string(text)) {
		g.addImport(path, reference)
	}
}

// addImport adds the files that a specifier in importer may resolve to: by import, by require, and as a manual mock.
func (g *ImportGraph) addImport(importer string, reference compile.ImportReference) {
	if reference.IsPrefix {
		if dir, _ := filepath.Split(reference.Specifier); resolve.IsPath(dir) {
			g.addDirectoryImport(importer, filepath.Join(filepath.Dir(importer), dir))
		}
		return
	}
	isResolved := false
	for _, isRequire := range []bool{false, true} {
		if url, err := g.loader.Resolve(reference.Specifier, importer, isRequire); err == nil {
			path, _ := fileurl.ToPath(url)
			g.addEdge(importer, path)
			g.addEdge(importer, g.project.findManualMock(mocks.Target{Specifier: reference.Specifier, URL: url}))
			isResolved = true
		}
	}
	if !isResolved {
		name := deriveModuleName(reference.Specifier)
		g.unresolvedImporters[name] = append(g.unresolvedImporters[name], importer)
	}
}

// addDirectoryImport adds every entry of dir, for a specifier of which only the directory is a literal.
func (g *ImportGraph) addDirectoryImport(importer, dir string) {
	g.importers[dir] = append(g.importers[dir], importer)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		g.addEdge(importer, filepath.Join(dir, entry.Name()))
	}
}

// deriveModuleName returns the name that a path shares with the specifiers for it:
// its base name without extensions, or, for an index file, the name of its directory.
func deriveModuleName(path string) string {
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	if name == "index" {
		return filepath.Base(filepath.Dir(path))
	}
	return name
}

// findAffected returns the changed files and their transitive importers.
func (g *ImportGraph) findAffected(changed []string) map[string]bool {
	var queue []string
	isChanged := map[string]bool{}
	for _, path := range changed {
		isChanged[path] = true
		if g.project.Discovery.RerunTriggers.Match(filepath.ToSlash(path)) {
			queue = append(queue, g.sharedNode)
		}
		if _, err := os.Stat(path); err != nil {
			queue = append(queue, g.unresolvedImporters[deriveModuleName(path)]...)
		}
		for dir := range vfs.Ancestors(filepath.Dir(path)) {
			queue = append(queue, g.importers[dir]...)
		}
	}
	enqueueIfChanged := func(path string) {
		for ancestor := range vfs.Ancestors(path) {
			if isChanged[ancestor] {
				queue = append(queue, path)
			}
		}
	}
	for path := range g.importers {
		enqueueIfChanged(path)
	}
	for path := range g.scanned {
		enqueueIfChanged(path)
	}
	affected := map[string]bool{}
	for len(queue) > 0 {
		path := queue[0]
		queue = queue[1:]
		if !affected[path] {
			affected[path] = true
			queue = append(queue, g.importers[path]...)
		}
	}
	return affected
}

// IsImportedByTest reports whether one of the graph's tests imports path directly.
func (g *ImportGraph) IsImportedByTest(path string) bool {
	return slices.ContainsFunc(g.importers[path], func(importer string) bool { return slices.Contains(g.tests, importer) })
}
