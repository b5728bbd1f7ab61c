package glob

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/cloche/cloche/internal/vfs"
)

// FuzzGlob checks that no glob breaks the translation, and that a quoted path matches only itself.
func FuzzGlob(f *testing.F) {
	for _, seed := range []string{"**/?(*.)+(spec|test).[jt]s?(x)", "a/{b,c}/!(d)", `é (1) [x]\`, "{[(", "[]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 40 || !utf8.ValidString(text) {
			t.Skip()
		}
		if pattern, err := Compile(text, Options{}); err == nil {
			pattern.Match(text)
		}
		path := "/" + text
		pattern, err := Compile(Quote(path), Options{})
		if err != nil || !pattern.Match(path) || pattern.Match(path+"x") {
			t.Fatalf("the quoted path %q compiled to %v with the error %v", path, pattern, err)
		}
	})
}

// The expected values are those of picomatch 4 with the option dot.
func TestGlobSyntax(t *testing.T) {
	for _, row := range []struct {
		glob                string
		posix               bool
		matched, notMatched []string
	}{
		{"**/[id]/*.js", false, []string{"/a/[id]/b.js", "i/.b.js"}, []string{"id/b.js", "../i/b.js"}},
		{"[!a].js", false, []string{"a.js", "!.js"}, []string{"b.js"}},
		{"[!a].js", true, []string{"b.js"}, []string{"a.js"}},
		{"[[:digit:]].js", true, []string{"1.js"}, []string{"a.js"}},
		{"(g)/*.js", false, []string{"g/a.js"}, []string{"(g)/a.js"}},
		{"*.(t|j)s(x)?", false, []string{"a.ts", "a.jsx"}, []string{"a.tsxx"}},
		{"{a}/{1..3}/{b,c/**}", false, []string{"{a}/2/b", "{a}/1/c/d/e"}, []string{"a/2/b", "{a}/4/b"}},
		{"!(*.d).ts", false, []string{"a.ts", "a.data.ts"}, []string{"a.d.ts"}},
		{"!(a)/b", false, []string{"c/b"}, []string{"a/b", "ab/b"}},
		{"**.test.js", false, []string{"a/b.test.js"}, []string{"a/b.js"}},
		{"a/**.js", false, []string{"a/b.js"}, []string{"a/b/c.js"}},
		{"a**/b", false, []string{"ac/b"}, []string{"a/c/b", "ab"}},
		{"a/**", false, []string{"a", "a/b/c"}, []string{"ab"}},
	} {
		pattern, err := Compile(row.glob, Options{POSIX: row.posix})
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range slices.Concat(row.matched, row.notMatched) {
			if expected := slices.Contains(row.matched, path); pattern.Match(path) != expected {
				t.Errorf("glob %q with posix %v on %q: expected %v", row.glob, row.posix, path, expected)
			}
		}
	}
}

func TestSetMatch(t *testing.T) {
	for _, test := range []struct {
		patterns string
		options  Options
		expected bool
	}{
		{"", Options{}, false},
		{"src/*.js", Options{}, true},
		{"!lib/**", Options{}, true},
		{"**/*.js !src/**", Options{}, false},
		{"**/*.js !src/** **/a.js", Options{}, true},
		{"!(lib)/a.js", Options{}, true},
		{"SRC/*.js", Options{}, false},
		{"SRC/*.js", Options{IgnoreCase: true}, true},
		{"rc/a", Options{}, false},
		{"rc/a", Options{Contains: true}, true},
	} {
		set, err := CompileSet(strings.Fields(test.patterns), test.options)
		if err != nil {
			t.Fatal(err)
		}
		if actual := set.Match("/app/src/a.js", "src/a.js"); actual != test.expected {
			t.Errorf("%q with %+v: got %v, expected %v", test.patterns, test.options, actual, test.expected)
		}
	}
}

func TestCompileNamesAnInvalidPattern(t *testing.T) {
	const expected = `"[z-a]" is not a valid glob`
	if _, err := Compile("[z-a]", Options{}); err == nil || err.Error() != expected {
		t.Errorf("got the error %v, expected %s", err, expected)
	}
}

func TestSplit(t *testing.T) {
	for _, test := range []struct{ pattern, expectedBase, expectedRest string }{
		{"*.js", "", "*.js"},
		{"a/b/c.js", "a/b/", "c.js"},
		{"/a/b*/c", "/a/", "b*/c"},
		{`a/\[id\]/{b,c}/d`, "a/[id]/", "{b,c}/d"},
	} {
		if base, rest := Split(test.pattern); base != test.expectedBase || rest != test.expectedRest {
			t.Errorf("Split(%q): got %q and %q, expected %q and %q", test.pattern, base, rest, test.expectedBase, test.expectedRest)
		}
	}
}

// In each row the two syntaxes disagree, which is why a caller cannot switch from one to the other.
func TestBasicSyntaxDiffersFromPicomatch(t *testing.T) {
	for _, test := range []struct {
		pattern, name string
		expectedBasic bool
	}{
		{"(g)/*.js", "(g)/a.js", true},
		{"{a}.js", "a.js", true},
		{"[!a].js", "b.js", true},
		{"**/a.js", "../a.js", true},
		{"+(a|b).js", "a.js", false},
		{"{1..3}.js", "2.js", false},
		{"[id]/*", "[id]/a", false},
		{"**.js", "a/b.js", false},
	} {
		compiled, err := Compile(test.pattern, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if MatchBasic(test.pattern, test.name) != test.expectedBasic || compiled.Match(test.name) == test.expectedBasic {
			t.Errorf("%q on %q: expected %v in the basic syntax, and the opposite in picomatch's", test.pattern, test.name, test.expectedBasic)
		}
	}
}

func TestWalkBasic(t *testing.T) {
	files := vfs.FromFS(fstest.MapFS{"app/a.js": {}, "app/.b.js": {}, "app/src/c.js": {}, "app/src/d.ts": {}})
	for pattern, expected := range map[string]string{
		"**/*.js":       "a.js src/c.js",
		".*":            ".b.js",
		"src/*.{js,ts}": "src/c.js src/d.ts",
		"missing/*":     "",
		"[a":            "",
	} {
		var names []string
		WalkBasic(files, filepath.FromSlash("/app"), pattern, func(name string, _ fs.FileMode) { names = append(names, name) })
		if actual := strings.Join(names, " "); actual != expected {
			t.Errorf("%q: got %q, expected %q", pattern, actual, expected)
		}
	}
}
