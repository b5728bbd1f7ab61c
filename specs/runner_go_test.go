package specs

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/jestcompat/ginkgotest"
	"github.com/cloche/cloche/jestcompat/gotest"
	"github.com/cloche/cloche/mocking"
	"github.com/cloche/cloche/sandbox"
)

// goMocksOptions selects the suite in testdata/gomocks, and mocks its database module in Go.
var goMocksOptions = jestcompat.Options{
	Paths: []string{filepath.Join("testdata", "gomocks")},
	Mocks: map[string]mocking.Exports{"./db.js": {"count": func(table string) int { return len(table) }}},
}

func TestJavaScriptAsSubtests(t *testing.T) { gotest.Run(t, goMocksOptions) }

var _ = ginkgotest.Describe("JavaScript tests as Ginkgo specs", goMocksOptions)

var _ = Describe("the runner from Go", func() {
	It("returns a report, and passes each realm to Extend", func(ctx context.Context) {
		var realms atomic.Int32
		report, err := jestcompat.Run(ctx, jestcompat.Options{
			Dir:     tree{"package.json": "{}", "a.test.js": "test('a', () => expect(given).toBe(7));\ntest('b', () => expect(given).toBe(8))"}.writeTempDir(),
			Isolate: jestcompat.IsolateTest,
			Extend: func(realm *sandbox.Realm) error {
				realms.Add(1)
				return realm.Runtime().Set("given", 7)
			},
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(realms.Load()).To(BeEquivalentTo(2))
		Expect(report.Success()).To(BeFalse())
		Expect(report.Count(jestcompat.Passed)).To(Equal(1))
		Expect(report.Files[0].Tests[1].Failures[0].Position.Line).To(Equal(2))
		Expect(report.Files[0].Tests[1].Failures[0].Message).To(ContainSubstring("Expected: 8"))
	})

	It("fails the test whose Go mock panics, and continues in a new realm", func(ctx context.Context) {
		report, err := jestcompat.Run(ctx, jestcompat.Options{
			Dir:   tree{"package.json": "{}", "db.js": "", "a.test.js": `test('a', () => { require('./db').boom() }); test('b', () => {})`}.writeTempDir(),
			Mocks: map[string]mocking.Exports{"./db.js": {"boom": func() { panic("out of order") }}},
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Files[0].Tests[0].Failures[0].Message).To(ContainSubstring("Go panic: out of order"))
		Expect(report.Files[0].Tests[1].Status).To(Equal(jestcompat.Passed))
	})

	It("stops when its context is canceled, and removes no snapshot of an interrupted file", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		dir := tree{
			"package.json":                 "{}",
			"a.test.js":                    `test('a', () => { stop(); for (;;); }); test('b', () => expect(1).toMatchSnapshot())`,
			"__snapshots__/a.test.js.snap": "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`b 1`] = `1`;\n",
		}.writeTempDir()
		report, err := jestcompat.Run(ctx, jestcompat.Options{
			Dir: dir, UpdateSnapshots: true,
			Extend: func(realm *sandbox.Realm) error { return realm.Runtime().Set("stop", func() { cancel() }) },
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Interrupted).To(BeTrue())
		Expect(report.Success()).To(BeFalse())
		Expect(os.ReadFile(filepath.Join(dir, "__snapshots__", "a.test.js.snap"))).To(ContainSubstring("b 1"))
	})

	It("returns ErrNoTests when it finds no tests", func(ctx context.Context) {
		_, err := jestcompat.Run(ctx, jestcompat.Options{Dir: tree{"package.json": "{}"}.writeTempDir()})
		Expect(err).To(MatchError(jestcompat.ErrNoTests))
	})
})
