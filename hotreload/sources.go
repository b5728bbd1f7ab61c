package hotreload

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/internal/watch"
)

// sourceTracker records the inputs of the running version: the text of each
// file, and each resolution that the creation or removal of a file could change.
type sourceTracker struct {
	*programRealm
	updates  *updateState
	requests *requestTracker
	// onFileLoaded is called when a file is loaded for the first time.
	onFileLoaded func()

	// files is keyed by path.
	files map[string]*sourceFile
	// resolutions is keyed by the importer's URL.
	resolutions map[string]map[resolutionKey]*resolution
	// staleImporters holds the URLs of the modules that must be re-evaluated although their text is unchanged.
	staleImporters map[string]bool
	// isRoot holds the URLs that Go code has imported.
	isRoot map[string]bool
	// isLazy reports for each loaded URL whether running code, and not an update, first requested it.
	isLazy map[string]bool
	// isRestoring makes the load hook return each file's appliedSource.
	isRestoring bool
}

type sourceFile struct {
	// appliedSource is what the running version was loaded from, and latestSource what was last read.
	appliedSource, latestSource fileContent
	format                      loader.Format
	isConfig                    bool
}

type fileContent struct {
	text   string
	exists bool
}

type resolutionKey struct {
	specifier string
	isRequire bool
}

type resolution struct {
	// url is "" if the resolution failed.
	url          string
	resolveAgain func() (loader.Resolved, error)
}

// maxBatchPaths is the size of a batch above which reading all files is cheaper than matching its paths.
const maxBatchPaths = 100

// isLockFile reports whether a change to path means that packages, which are not watched, may have changed.
func isLockFile(path string) bool {
	return slices.Contains([]string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"}, filepath.Base(path))
}

// isProjectFile reports whether entry is a file outside node_modules.
func isProjectFile(entry *loader.Entry) bool {
	return entry.Path != "" && !fileurl.InPackage(entry.URL)
}

func isInAnyDirectory(directories []string, path string) bool {
	return slices.ContainsFunc(directories, func(directory string) bool { return vfs.Contains(directory, path) })
}

func newSourceTracker(realm *programRealm, updates *updateState, requests *requestTracker, onFileLoaded func()) *sourceTracker {
	s := &sourceTracker{
		programRealm: realm, updates: updates, requests: requests, onFileLoaded: onFileLoaded,
		files: map[string]*sourceFile{}, resolutions: map[string]map[resolutionKey]*resolution{},
		staleImporters: map[string]bool{}, isRoot: map[string]bool{}, isLazy: map[string]bool{},
	}
	// The innermost hooks see the files before any other hook has transformed them.
	s.loader.Hooks().RegisterInnermost(loader.Hooks{Resolve: s.recordResolution, Load: s.recordLoad})
	return s
}

func (s *sourceTracker) readFile(path string) fileContent {
	data, err := s.host.FS.ReadFile(path)
	return fileContent{text: string(data), exists: err == nil}
}

// trackFile returns the record for path. If the load hook has not created one, it reads the file.
func (s *sourceTracker) trackFile(path string) *sourceFile {
	if s.files[path] == nil {
		content := s.readFile(path)
		s.files[path] = &sourceFile{appliedSource: content, latestSource: content}
	}
	return s.files[path]
}

// recordLoad is the load hook.
func (s *sourceTracker) recordLoad(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	loaded, err := next(url, context)
	path, urlErr := fileurl.ToPath(url)
	if urlErr != nil {
		return loaded, err
	}
	file := s.files[path]
	if s.isRestoring && file != nil && file.appliedSource.exists {
		if err != nil {
			loaded.Format = file.format
		}
		return loader.Loaded{Format: loaded.Format, Source: file.appliedSource.text}, nil
	}
	if _, isKnown := s.isLazy[url]; !isKnown {
		s.isLazy[url] = s.updates.current == nil || s.requests.currentRequest() != nil
	}
	content := fileContent{text: loaded.Source, exists: true}
	if file == nil {
		file = &sourceFile{appliedSource: content}
		s.files[path] = file
		s.onFileLoaded()
	}
	if err != nil {
		file.latestSource = s.readFile(path)
		return loaded, err
	}
	file.latestSource = content
	file.format = loaded.Format
	return loaded, nil
}

// recordResolution is the resolve hook.
func (s *sourceTracker) recordResolution(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
	resolved, err := next(specifier, context)
	literalPath := toLiteralPath(specifier, context.ParentURL)
	key := resolutionKey{specifier: specifier, isRequire: context.Require}
	switch {
	case context.ResolveOnly:
	case context.ParentURL == "":
		s.isRoot[resolved.URL] = true
	case err != nil && s.isRestoring && s.files[literalPath] != nil:
		// The file has been deleted, and recordLoad has its text.
		return loader.Resolved{URL: fileurl.FromPath(literalPath)}, nil
	case err == nil && (fileurl.InPackage(context.ParentURL) || resolved.Format == loader.FormatBuiltin || resolved.URL == fileurl.FromPath(literalPath)):
		// No other project file can change this result.
		delete(s.resolutions[context.ParentURL], key)
	default:
		if s.resolutions[context.ParentURL] == nil {
			s.resolutions[context.ParentURL] = map[resolutionKey]*resolution{}
		}
		// context refers to the importer, which the record must not keep alive.
		detached := loader.ResolveContext{ParentURL: context.ParentURL, Conditions: context.Conditions, Require: context.Require}
		resolveAgain := func() (loader.Resolved, error) { return next(specifier, detached) }
		// The baseline may differ from resolved, because detached lacks the additions to require.extensions.
		baseline, _ := resolveAgain()
		s.resolutions[context.ParentURL][key] = &resolution{url: baseline.URL, resolveAgain: resolveAgain}
	}
	return resolved, err
}

// toLiteralPath joins a path specifier to the directory of parentURL, without probing extensions. For other specifiers it returns "".
func toLiteralPath(specifier, parentURL string) string {
	parentPath, err := fileurl.ToPath(parentURL)
	if err != nil || !resolve.IsPath(specifier) {
		return ""
	}
	return filepath.Join(filepath.Dir(parentPath), specifier)
}

// refresh rereads the files and repeats the resolutions that batch may have changed. It reports whether an update is needed.
func (s *sourceTracker) refresh(batch watch.Batch) (needsUpdate bool) {
	rereadAll := batch.IsIncomplete || len(batch.Paths) > maxBatchPaths || slices.ContainsFunc(batch.Paths, isLockFile)
	mayChangeResolutions := rereadAll || len(batch.Paths) == 0
	// Any of untrackedPaths may be a directory that contains tracked files.
	var untrackedPaths []string
	for _, path := range batch.Paths {
		file := s.files[path]
		if file == nil {
			untrackedPaths = append(untrackedPaths, path)
		}
		if file == nil || file.isConfig || !file.latestSource.exists {
			mayChangeResolutions = true
		}
	}
	for path, file := range s.files {
		if !rereadAll && !slices.Contains(batch.Paths, path) && !isInAnyDirectory(untrackedPaths, path) {
			continue
		}
		content := s.readFile(path)
		if content != file.latestSource {
			file.latestSource = content
			needsUpdate = true
		}
		if s.updates.isUpToDate() && content != file.appliedSource {
			needsUpdate = true
		}
		if !content.exists {
			mayChangeResolutions = true
		}
	}
	if mayChangeResolutions {
		hasChangedResolution := s.refreshResolutions()
		return needsUpdate || hasChangedResolution
	}
	return needsUpdate
}

// refreshResolutions repeats every recorded resolution, and reports whether any has a different result.
func (s *sourceTracker) refreshResolutions() (hasChanged bool) {
	s.loader.Cache().ForgetResolutions()
	for importerURL, resolutions := range s.resolutions {
		for _, recorded := range resolutions {
			resolved, _ := recorded.resolveAgain()
			if resolved.URL != recorded.url {
				recorded.url = resolved.URL
				s.staleImporters[importerURL] = true
				hasChanged = true
			}
		}
	}
	return hasChanged
}

// listChanges returns the paths of the files that differ from the running version, and the entries that are stale as a result.
// A changed configuration file makes all project modules below its directory stale.
func (s *sourceTracker) listChanges() (paths []string, entries []*loader.Entry) {
	changedPaths := map[string]bool{}
	var reconfiguredDirectories []string
	for path, file := range s.files {
		if file.latestSource == file.appliedSource {
			continue
		}
		changedPaths[path] = true
		if file.isConfig {
			reconfiguredDirectories = append(reconfiguredDirectories, filepath.Dir(path))
		}
	}
	entries = s.loader.Registry().Filter(func(entry *loader.Entry) bool {
		return entry.Format != "" && (changedPaths[entry.Path] || s.staleImporters[entry.URL] ||
			isProjectFile(entry) && isInAnyDirectory(reconfiguredDirectories, entry.Path))
	})
	for _, entry := range entries {
		if s.staleImporters[entry.URL] {
			changedPaths[entry.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(changedPaths)), entries
}

// markApplied records that the running version was loaded from the latest sources.
func (s *sourceTracker) markApplied() {
	for _, file := range s.files {
		file.appliedSource = file.latestSource
	}
	clear(s.staleImporters)
}

// isLoadable reports whether the load hook can return a source for entry.
func (s *sourceTracker) isLoadable(entry *loader.Entry) bool {
	file := s.files[entry.Path]
	return file == nil || file.latestSource.exists || s.isRestoring
}

// listMissingFiles returns the paths of the tracked modules that do not exist.
func (s *sourceTracker) listMissingFiles() (paths []string) {
	for path, file := range s.files {
		if !file.latestSource.exists && !file.isConfig {
			paths = append(paths, path)
		}
	}
	return paths
}

// hasMissingModule reports whether a tracked module does not exist, or a specifier has failed to resolve.
func (s *sourceTracker) hasMissingModule() bool {
	for _, resolutions := range s.resolutions {
		for _, recorded := range resolutions {
			if recorded.url == "" {
				return true
			}
		}
	}
	return len(s.listMissingFiles()) > 0
}

// syncWithRegistry tracks every loaded file in the loader's registry, and deletes the records of all other modules.
func (s *sourceTracker) syncWithRegistry() {
	paths := map[string]bool{}
	urls := map[string]bool{}
	for _, entry := range s.loader.Registry().Filter(func(entry *loader.Entry) bool { return entry.Path != "" }) {
		paths[entry.Path] = true
		urls[entry.URL] = true
		if entry.Format != "" {
			s.trackFile(entry.Path)
		}
	}
	maps.DeleteFunc(s.files, func(path string, file *sourceFile) bool { return !paths[path] && !file.isConfig })
	maps.DeleteFunc(s.resolutions, func(url string, _ map[resolutionKey]*resolution) bool { return !urls[url] })
	maps.DeleteFunc(s.isLazy, func(url string, _ bool) bool { return !urls[url] })
}
