package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

const jestHeaderPrefix = "// Jest Snapshot v1,"

// getHeader returns the first line of a snapshot file.
func getHeader(d dialect.Dialect) string {
	switch {
	case d.IsVitest():
		return "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"
	case d.Has(dialect.SnapshotHeaderShortLink):
		return jestHeaderPrefix + " https://goo.gl/fbAQLP"
	}
	return jestHeaderPrefix + " https://jestjs.io/docs/snapshot-testing"
}

// hasOutdatedHeader reports whether the file has a header that Jest rejects in CI and otherwise rewrites. A project
// without an exact Jest version accepts the header of every version.
func (s *store) hasOutdatedHeader(d dialect.Dialect) bool {
	text := strings.TrimPrefix(s.text, byteOrderMark)
	switch {
	case text == "" || !d.IsJest() || !d.IsExact():
		return false
	case d.Has(dialect.SnapshotHeaderLinkChecked):
		return !slices.Contains(strings.Split(normalizeLineEnds(text), "\n"), getHeader(d))
	}
	return !strings.HasPrefix(text, jestHeaderPrefix)
}

// CheckHeader returns an error if the snapshot file has an outdated header that the run may not replace. It returns nil
// for an unreadable file, which Match and Save report.
func (f *File) CheckHeader() error {
	if f.options.Update != UpdateNone {
		return nil
	}
	store, err := f.loadStore()
	if err == nil && store.hasOutdatedHeader(f.options.Dialect) {
		return fmt.Errorf("Outdated snapshot header: %s must start with %q. Run the tests outside CI, or with -u, to rewrite it.",
			f.options.Path, getHeader(f.options.Dialect))
	}
	return nil
}
