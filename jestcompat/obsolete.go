package jestcompat

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// checkObsoleteSnapshots returns an error if a Jest run leaves a snapshot that no test requests, or a snapshot
// file without a test file. An update removes those files instead.
func (r *testRun) checkObsoleteSnapshots() error {
	if !r.rootProject.Dialect.IsJest() {
		return nil
	}
	var obsolete []string
	var errs []error
	for _, project := range r.batch.ListProjectsWithTasks() {
		orphans, err := project.FindOrphanedSnapshotFiles()
		obsolete = append(obsolete, orphans...)
		errs = append(errs, err)
	}
	slices.Sort(obsolete)
	obsolete = slices.Compact(obsolete)
	if r.batch.Options.Update == snapshot.UpdateAll {
		errs = append(errs, removeSnapshotFiles(obsolete, r.options.Console.Output))
		return errors.Join(errs...)
	}
	for _, file := range r.result.Files {
		for _, key := range file.Snapshots.Obsolete {
			obsolete = append(obsolete, file.Path+": "+key)
		}
	}
	if len(obsolete) > 0 {
		errs = append(errs, fmt.Errorf("no test uses these snapshots; to remove them, run with -u:\n%s", strings.Join(obsolete, "\n")))
	}
	return errors.Join(errs...)
}

// removeSnapshotFiles removes each of paths, and lists it on output.
func removeSnapshotFiles(paths []string, output io.Writer) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			return err
		}
		fmt.Fprintf(output, "Removed the obsolete snapshot file %s\n", path)
	}
	return nil
}
