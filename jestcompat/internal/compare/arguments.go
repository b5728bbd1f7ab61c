package compare

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// ErrUpdateSnapshots rejects a request to update snapshots.
var ErrUpdateSnapshots = errors.New("--compare writes no snapshots, so it cannot be combined with --updateSnapshot")

// droppedSettings name the flags that a comparison sets itself, or that only choose an output.
var droppedSettings = []string{
	"bail", "ci", "run", "watch", "watchAll", "cacheDirectory",
	"verbose", "json", "reporter", "reporters", "outputFile", "outputFile.json", "outputFile.junit", "testResultsProcessor",
	"coverageDirectory", "coverageReporters", "coverage.reportsDirectory", "coverage.reporter", "coverage.thresholds.autoUpdate",
}

// AdaptArguments converts a command line that was typed in workingDir to one for the runner in the
// project's directory. It returns [ErrUpdateSnapshots] if a flag requests an update.
func (i *Installation) AdaptArguments(arguments []string, workingDir string) ([]string, error) {
	line, err := settings.Parse(arguments, workingDir, settings.Command(), i.adapter.table(), settings.Jest(), settings.Vitest())
	if err != nil {
		return nil, err
	}
	var adapted []string
	for _, filter := range line.Positionals {
		// The project's own directory matches every test, so it is dropped.
		if rebased := rebasePath(filter, workingDir, i.project.Dir); rebased != "." {
			adapted = append(adapted, rebased)
		}
	}
	for _, flag := range line.Flags {
		name := flag.Setting.Name
		text, _ := flag.Value.(string)
		switch {
		case name == "update" || name == "updateSnapshot":
			if flag.Value != false && text != "none" {
				return nil, ErrUpdateSnapshots
			}
		case slices.Contains(droppedSettings, name):
		case flag.Setting.IsClocheOnly:
		case flag.Table != settings.Command() && flag.Table != i.adapter.table():
			// cloche accepts a flag of the other runner if that has no effect.
		case name == "config" && workingDir != i.project.Dir, flag.Setting.Type == settings.Path:
			adapted = append(adapted, "--"+name+"="+rebasePath(text, workingDir, i.project.Dir))
		default:
			adapted = append(adapted, i.adapter.formatFlag(flag)...)
		}
	}
	return adapted, nil
}

// rebasePath makes a path from oldDir relative to newDir. It returns anything else, such as a pattern, unchanged.
func rebasePath(path, oldDir, newDir string) string {
	resolved, exists := resolveExisting(oldDir, path)
	relative, err := filepath.Rel(newDir, resolved)
	if oldDir == newDir || !exists || err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

// resolveExisting returns the real path of a file, which is absolute or relative to dir.
func resolveExisting(dir, path string) (resolved string, exists bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	return resolved, err == nil
}
