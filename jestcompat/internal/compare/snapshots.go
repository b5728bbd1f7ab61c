package compare

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// snapshotBackup is the content of a snapshot file before the runner starts. Even when configured to write no
// snapshot, Jest and Vitest rewrite a file that has an obsolete entry, in their own format.
type snapshotBackup struct {
	path     string
	content  []byte
	modified time.Time
}

// backUpSnapshots reads the snapshot files under root.
func backUpSnapshots(root string) (backups []snapshotBackup, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// The runner cannot read this directory either.
			return fs.SkipDir
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || filepath.Ext(path) != ".snap" || filepath.Base(filepath.Dir(path)) != "__snapshots__":
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		backups = append(backups, snapshotBackup{path, content, info.ModTime()})
		return err
	})
	return backups, err
}

func restoreSnapshots(backups []snapshotBackup) error {
	var errs []error
	for _, backup := range backups {
		if err := backup.restoreFile(); err != nil {
			errs = append(errs, fmt.Errorf("restoring a snapshot file that the runner rewrote: %w", err))
		}
	}
	return errors.Join(errs...)
}

// restoreFile undoes the runner's reformatting of the file. It leaves any other change alone.
func (b snapshotBackup) restoreFile() error {
	info, err := os.Stat(b.path)
	if errors.Is(err, fs.ErrNotExist) {
		// The runners delete no file in this mode, so a test or the user did.
		return nil
	}
	if err != nil || info.ModTime().Equal(b.modified) {
		return err
	}
	current, err := os.ReadFile(b.path)
	if err != nil {
		return err
	}
	if !snapshot.HaveSameEntries(string(current), string(b.content)) {
		// The runners change no entry in this mode, so a test or the user did.
		return nil
	}
	if err := os.WriteFile(b.path, b.content, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(b.path, time.Time{}, b.modified)
}
