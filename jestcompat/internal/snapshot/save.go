package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// saveMutex serializes the read-modify-write cycles of Save, since several projects may run one test file concurrently.
var saveMutex sync.Mutex

// Save writes all changes. Call it once, after the last test. complete means that no test failed and that no filter,
// interrupt or --bail ended the run early; otherwise no snapshot is reported as obsolete. An error fails the test file,
// and the summary is valid even then.
func (f *File) Save(complete bool) (Summary, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var summary Summary
	var errs []error
	counters := map[assertionStatus]*int{uncounted: new(int), matched: &summary.Matched, unmatched: &summary.Unmatched, added: &summary.Added, updated: &summary.Updated}
	inlineKeys := map[string]bool{}
	written := map[string]string{}
	edits := map[string][]assertionRecord{}
	for _, test := range slices.Sorted(maps.Keys(f.records)) {
		for _, record := range f.records[test] {
			*counters[record.status]++
			inlineKeys[record.key] = record.Inline != nil
			switch {
			case !record.needsWrite():
			case record.Inline != nil:
				edits[record.site.File] = append(edits[record.site.File], record)
			case record.RawPath != "":
				errs = append(errs, writeFile(record.RawPath, ecma.WTF8ToUTF8(record.Text)))
			default:
				written[record.key] = padMultiline(record.Text)
			}
		}
	}
	for path, records := range edits {
		errs = append(errs, f.writeInline(path, records))
	}
	store, err := f.loadStore()
	if err != nil {
		return summary, errors.Join(append(errs, err)...)
	}
	for _, key := range listSortedKeys(store.entries) {
		_, requested := f.keysInUse[key]
		if complete && (!requested || inlineKeys[key]) && !f.isKept(key) {
			summary.Obsolete = append(summary.Obsolete, key)
		}
	}
	return summary, errors.Join(append(errs, f.saveStore(written, store.hasOutdatedHeader(f.options.Dialect), &summary))...)
}

// saveStore applies this run's changes to the current content of the snapshot
// file, so it preserves the entries that were added since the run read it.
func (f *File) saveStore(written map[string]string, hasOutdatedHeader bool, summary *Summary) error {
	options := f.options
	if len(summary.Obsolete) > 0 && options.Update == UpdateNone && options.Dialect.Has(dialect.ObsoleteSnapshotsFailInCI) {
		return errors.New("Obsolete snapshots found when no snapshot update is expected.\n· " + strings.Join(summary.Obsolete, "\n· "))
	}
	summary.Removed = len(summary.Obsolete) > 0 && options.Update == UpdateAll
	replacesHeader := hasOutdatedHeader && options.Update != UpdateNone
	if !summary.Removed && len(written) == 0 && !replacesHeader {
		return nil
	}
	saveMutex.Lock()
	defer saveMutex.Unlock()
	store, err := readStore(options.Path)
	if err != nil {
		return err
	}
	if summary.Removed {
		for _, key := range summary.Obsolete {
			delete(store.entries, key)
		}
	}
	maps.Copy(store.entries, written)
	if len(store.entries) > 0 {
		return writeFile(options.Path, store.formatFile(options.Dialect))
	}
	summary.FileDeleted = true
	if err := os.Remove(options.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// isKept reports whether key, which may have a hint after the test name, belongs to a test passed to KeepSnapshots.
func (f *File) isKept(key string) bool {
	separator := ": "
	if f.options.Dialect.IsVitest() {
		separator = " > "
	}
	for end := strings.LastIndex(key, " "); end >= 0; end = strings.LastIndex(key, separator) {
		key = key[:end]
		if f.keptNames[key] {
			return true
		}
	}
	return false
}

// writeFile replaces the file at path atomically, preserving its permissions and any symbolic link to it.
func writeFile(path, text string) (err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		// The link's target does not exist yet, and a rename would replace the link.
		return os.WriteFile(path, []byte(text), 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), "."+uuid.NewString()+".tmp")
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, []byte(text), 0o666); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil {
		err = os.Chmod(temporary, info.Mode().Perm())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(temporary, path)
}
