// Package snapshot reads, compares and writes the snapshots of one test file: those in its snapshot file, inline snapshots
// in source code, and raw file snapshots. It handles only text, so a [File] outlives the realms that run the tests.
//
// The runner calls [Open], matchers call [File.Match] for each assertion, and [File.Save] writes all changes after the last test.
package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Update determines which snapshots a run may write.
type Update int

// The update modes.
const (
	// UpdateNew writes the snapshots that are missing.
	UpdateNew Update = iota
	// UpdateNone writes nothing, and fails where a snapshot is missing (--ci).
	UpdateNone
	// UpdateAll also replaces those that differ and removes obsolete ones (-u).
	UpdateAll
)

// Options identify the test file of a [File], and set its update mode.
type Options struct {
	Dialect dialect.Dialect
	// TestPath is the absolute path of the test file.
	TestPath string
	// Path is the path of the snapshot file. It defaults to __snapshots__/NAME.snap in the directory of TestPath.
	Path   string
	Update Update
}

// Summary counts a test file's snapshots for the report.
type Summary struct {
	Added, Matched, Unmatched, Updated int
	// Obsolete lists the keys that no test requested. Removed reports whether they were removed from the file.
	Obsolete []string
	Removed  bool
	// FileDeleted reports whether the snapshot file was deleted because no entries remained.
	FileDeleted bool
}

// File is the snapshot state of a test file. It is safe for concurrent use.
type File struct {
	options   Options
	loadStore func() (*store, error)

	mutex sync.Mutex
	// records holds the assertions so far, by test ID. Nothing is written until Save processes them.
	records map[int][]assertionRecord
	// counts holds, for each name, a number n such that the keys with the counts 1 to n are all in use.
	counts map[string]int
	// keysInUse holds every key that an assertion has requested. The value is false after ResetTest undoes that assertion.
	keysInUse map[string]bool
	keptNames map[string]bool
}

// assertionStatus is the counter of the [Summary] that an assertion increments.
type assertionStatus int

const (
	uncounted assertionStatus = iota
	matched
	unmatched
	added
	updated
)

// assertionRecord is a completed [Request].
type assertionRecord struct {
	Request
	key    string
	count  int
	status assertionStatus
	// site is the position of an inline snapshot. It is set only if the snapshot may have to be written.
	site CallSite
}

func (r *assertionRecord) needsWrite() bool { return r.status == added || r.status == updated }

// Open returns the snapshot state of a test file. The snapshot file is read on first use.
func Open(options Options) *File {
	if options.Path == "" {
		options.Path = filepath.Join(filepath.Dir(options.TestPath), "__snapshots__", filepath.Base(options.TestPath)+".snap")
	}
	return &File{
		options:   options,
		loadStore: sync.OnceValues(func() (*store, error) { return readStore(options.Path) }),
		records:   map[int][]assertionRecord{}, counts: map[string]int{}, keysInUse: map[string]bool{}, keptNames: map[string]bool{},
	}
}

// Options returns the options of f, with defaults applied.
func (f *File) Options() Options { return f.options }

// KeepSnapshots prevents the snapshots of a test that did not complete from being reported as obsolete. name is the test's full name.
func (f *File) KeepSnapshots(name string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.keptNames[f.escapeName(name)] = true
}

// ResetTest discards the assertions of the test with the given ID, before the test is retried.
func (f *File) ResetTest(test int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, record := range f.records[test] {
		f.counts[record.Name] = min(f.counts[record.Name], record.count-1)
		f.keysInUse[record.key] = false
	}
	delete(f.records, test)
}

// Request is a snapshot assertion.
type Request struct {
	// Test is the test's ID, and Name is its full name, including the hint.
	Test int
	Name string
	// Text is the serialized value.
	Text string
	// Inline is set for an inline snapshot, and RawPath for a snapshot that is an entire file.
	Inline  *Inline
	RawPath string
	// ReadOnly compares without writing or counting, for a test that is expected to fail.
	ReadOnly bool
	// Rejected fails the assertion regardless of Text, because the value did not match the property matchers.
	Rejected bool
}

// Inline is a call of an inline snapshot matcher.
type Inline struct {
	// Stored is the call's argument, or nil if it has none.
	Stored *string
	// Matcher is the name of the method, and Locate returns the position of the call.
	Matcher string
	Locate  func() CallSite
}

// CallSite is the position of a call in SourceText, the text of its file when that was loaded.
type CallSite struct {
	engine.Position
	SourceText string
}

// Result is the outcome of a [Request].
type Result struct {
	Pass bool
	Key  string
	// Count is the number at the end of Key, which distinguishes the snapshots of one name.
	Count int
	// Expected is the stored text, if Found.
	Expected string
	Found    bool
}

var lineEndEscaper = strings.NewReplacer("\r", `\r`, "\n", `\n`)

// escapeName returns name as it appears in snapshot keys.
func (f *File) escapeName(name string) string {
	if f.options.Dialect.Has(dialect.SnapshotKeysEscapeLineEnds) {
		return lineEndEscaper.Replace(name)
	}
	return name
}

// findUnusedKey returns the key for name with the lowest count that is not in use. A retried test therefore reuses its own
// keys, even if a later test has the same name.
func (f *File) findUnusedKey(name string) (key string, count int) {
	for count = f.counts[name] + 1; ; count++ {
		key = f.escapeName(name) + " " + strconv.Itoa(count)
		if !f.keysInUse[key] {
			return key, count
		}
	}
}

// Match compares request.Text with its snapshot, and records what [File.Save] must write. It returns an error if the
// snapshot cannot be read, or if one inline snapshot would need two different values.
func (f *File) Match(request Request) (Result, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	key, count := f.findUnusedKey(request.Name)
	result := Result{Key: key, Count: count}
	if request.RawPath == "" {
		request.Text = normalizeLineEnds(request.Text)
	}
	if err := f.compareStored(&request, &result); err != nil {
		return result, err
	}
	record := assertionRecord{Request: request, key: key, count: count}
	update := f.options.Update
	switch {
	case request.Rejected:
		record.status = unmatched
		result.Pass = false
	case request.ReadOnly:
	case result.Pass:
		record.status = matched
	case !result.Found && update != UpdateNone:
		record.status = added
		result.Pass = true
	case update == UpdateAll:
		record.status = updated
		result.Pass = true
	default:
		record.status = unmatched
	}
	if inline := request.Inline; inline != nil {
		if record.needsWrite() || update == UpdateAll && record.status == matched {
			record.site = inline.Locate()
		}
		// The record must not keep the realm alive.
		record.Inline = &Inline{Stored: inline.Stored, Matcher: inline.Matcher}
		if f.hasInlineConflict(record) {
			return result, errors.New(inline.Matcher + " with different snapshots cannot be called at the same location")
		}
	}
	f.counts[request.Name] = count
	f.keysInUse[key] = true
	f.records[request.Test] = append(f.records[request.Test], record)
	return result, nil
}

// hasInlineConflict reports whether an earlier assertion at the same call site has a different text.
func (f *File) hasInlineConflict(record assertionRecord) bool {
	if record.site.Line == 0 {
		return false
	}
	for _, records := range f.records {
		if slices.ContainsFunc(records, func(other assertionRecord) bool {
			return other.site.Position == record.site.Position && other.Text != record.Text
		}) {
			return true
		}
	}
	return false
}

// compareStored sets the Expected, Found and Pass fields of result.
func (f *File) compareStored(request *Request, result *Result) error {
	if request.RawPath != "" {
		return f.compareRaw(request, result)
	}
	var stored string
	if request.Inline == nil {
		store, err := f.loadStore()
		if err != nil {
			return err
		}
		stored, result.Found = store.entries[result.Key]
	} else if request.Inline.Stored != nil {
		result.Found = true
		stored = stripIndentation(*request.Inline.Stored)
	}
	if f.options.Dialect.IsVitest() {
		result.Expected = strings.TrimSpace(stored)
		result.Pass = result.Found && result.Expected == strings.TrimSpace(request.Text)
		return nil
	}
	result.Expected = unpadMultiline(stored)
	result.Pass = result.Found && stored == padMultiline(request.Text)
	return nil
}

// compareRaw is compareStored for a raw file snapshot. It ignores a byte order mark and CRLF line endings in the file
// unless request.Text has them too.
func (f *File) compareRaw(request *Request, result *Result) error {
	if request.RawPath == f.options.Path {
		return errors.New("File snapshot cannot use the same path as the test snapshot file: " + request.RawPath)
	}
	data, err := os.ReadFile(request.RawPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	result.Expected = string(data)
	result.Found = true
	if !strings.HasPrefix(request.Text, byteOrderMark) {
		result.Expected = strings.TrimPrefix(result.Expected, byteOrderMark)
	}
	if !strings.Contains(request.Text, "\r\n") {
		result.Expected = strings.ReplaceAll(result.Expected, "\r\n", "\n")
	}
	result.Pass = result.Expected == request.Text
	return err
}

// padMultiline adds the leading and trailing newline with which a multiline snapshot is stored.
func padMultiline(text string) string {
	if strings.Contains(text, "\n") {
		return "\n" + text + "\n"
	}
	return text
}

func unpadMultiline(text string) string {
	if len(text) > 2 && text[0] == '\n' && text[len(text)-1] == '\n' {
		return text[1 : len(text)-1]
	}
	return text
}
