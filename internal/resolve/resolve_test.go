package resolve

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cloche/cloche/internal/vfs"
)

// newTestFS returns a file system with the given content at each path from the root. A content "-> TARGET" is a symbolic link.
func newTestFS(contents map[string]string) vfs.FS {
	files := fstest.MapFS{}
	for path, content := range contents {
		files[path] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			files[path] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return vfs.FromFS(files)
}

var projectFiles = map[string]string{
	"app/package.json":                      `{"name": "app", "exports": {"./self": "./lib/a.js"}, "imports": {"#a": "./lib/a.js", "#lib/*": "./lib/*.js", "#dep": "legacy", "#fs": "fs", "#none": null}}`,
	"app/main.js":                           "",
	"app/lib/a.js":                          "",
	"app/lib/a b.js":                        "",
	"app/lib/data.json":                     `{}`,
	"app/lib/index.js":                      "",
	"app/lib/typed.ts":                      "",
	"app/node_modules/legacy/package.json":  `{"main": "./src/entry", "version": 1}`,
	"app/node_modules/legacy/src/entry.js":  "",
	"app/node_modules/@scope/bare/index.js": "",
	"app/node_modules/broken/package.json":  `{`,
	"app/node_modules/mixed/package.json":   `{"exports": {".": "./a.js", "import": "./a.js"}}`,
	"app/node_modules/dual/package.json":    `{"main": "./c.js", "exports": {".": {"browser": "./b.js", "import": "./m.js", "default": "./c.js"}, "./x/*": "./*.js", "./x/private/*": null, "./fallback": ["invalid", "./c.js"], "./escape": "../legacy/src/entry.js", "./web": {"browser": "./b.js"}}}`,
	"app/node_modules/dual/b.js":            "",
	"app/node_modules/dual/m.js":            "",
	"app/node_modules/dual/c.js":            "",
	"node_modules/hoisted/index.js":         "",
	"app/link.js":                           "-> lib/a.js",
	"app/tsconfig.json":                     `{"compilerOptions": {"paths": {"~/*": ["./missing/*", "./lib/*"]}}}`,
}

// resolveFromMain resolves specifier as /app/main.js would, by import or require.
func resolveFromMain(contents map[string]string, options Options, specifier string, isRequire bool) (Result, error) {
	resolver := Resolver{Options: options, FS: newTestFS(contents), Cache: &Cache{}, IsBuiltin: func(name string) bool { return name == "fs" }}
	condition := "import"
	if isRequire {
		condition = "require"
	}
	return resolver.Resolve(Request{
		Specifier: specifier, Dir: filepath.FromSlash("/app"), Parent: filepath.FromSlash("/app/main.js"),
		Require: isRequire, Conditions: append([]string{condition}, options.Conditions...),
	})
}

// formatResult returns the path and suffix, the built-in, or the code of the error.
func formatResult(result Result, err error) string {
	if resolveErr, ok := errors.AsType[*Error](err); ok {
		return resolveErr.Code
	}
	return filepath.ToSlash(result.Path) + result.Suffix + result.Builtin
}

// The expected values are those of import() and require.resolve() in Node 26.
func TestResolveMatchesNode(t *testing.T) {
	for _, test := range []struct{ specifier, expectedImport, expectedRequire string }{
		{"./lib/a.js", "/app/lib/a.js", "/app/lib/a.js"},
		{"./lib/a", "ERR_MODULE_NOT_FOUND", "/app/lib/a.js"},
		{"./lib/data", "ERR_MODULE_NOT_FOUND", "/app/lib/data.json"},
		{"./lib", "ERR_UNSUPPORTED_DIR_IMPORT", "/app/lib/index.js"},
		{"./lib/", "ERR_UNSUPPORTED_DIR_IMPORT", "/app/lib/index.js"},
		{"./lib/a.js/", "ERR_UNSUPPORTED_DIR_IMPORT", "MODULE_NOT_FOUND"},
		{"./lib/a%20b.js", "/app/lib/a b.js", "MODULE_NOT_FOUND"},
		{"./lib/a.js?v=1#h", "/app/lib/a.js?v=1#h", "MODULE_NOT_FOUND"},
		{"./lib%2fa.js", "ERR_INVALID_MODULE_SPECIFIER", "MODULE_NOT_FOUND"},
		{"./lib/typed.js", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"},
		{"./link.js", "/app/lib/a.js", "/app/lib/a.js"},
		{"./missing.js", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"},
		{"legacy", "/app/node_modules/legacy/src/entry.js", "/app/node_modules/legacy/src/entry.js"},
		{"legacy/src/entry", "ERR_MODULE_NOT_FOUND", "/app/node_modules/legacy/src/entry.js"},
		{"@scope/bare", "/app/node_modules/@scope/bare/index.js", "/app/node_modules/@scope/bare/index.js"},
		{"@scope", "ERR_INVALID_MODULE_SPECIFIER", "MODULE_NOT_FOUND"},
		{"hoisted", "/node_modules/hoisted/index.js", "/node_modules/hoisted/index.js"},
		{"absent", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"},
		{"broken", "ERR_INVALID_PACKAGE_CONFIG", "ERR_INVALID_PACKAGE_CONFIG"},
		{"mixed", "ERR_INVALID_PACKAGE_CONFIG", "ERR_INVALID_PACKAGE_CONFIG"},
		{"dual", "/app/node_modules/dual/m.js", "/app/node_modules/dual/c.js"},
		{"dual/c.js", "ERR_PACKAGE_PATH_NOT_EXPORTED", "ERR_PACKAGE_PATH_NOT_EXPORTED"},
		{"dual/x/m", "/app/node_modules/dual/m.js", "/app/node_modules/dual/m.js"},
		{"dual/x/private/m", "ERR_PACKAGE_PATH_NOT_EXPORTED", "ERR_PACKAGE_PATH_NOT_EXPORTED"},
		{"dual/x/../m", "ERR_INVALID_MODULE_SPECIFIER", "ERR_INVALID_MODULE_SPECIFIER"},
		{"dual/fallback", "/app/node_modules/dual/c.js", "/app/node_modules/dual/c.js"},
		{"dual/escape", "ERR_INVALID_PACKAGE_TARGET", "ERR_INVALID_PACKAGE_TARGET"},
		{"dual/web", "ERR_PACKAGE_PATH_NOT_EXPORTED", "ERR_PACKAGE_PATH_NOT_EXPORTED"},
		{"app/self", "/app/lib/a.js", "/app/lib/a.js"},
		{"#a", "/app/lib/a.js", "/app/lib/a.js"},
		{"#lib/a", "/app/lib/a.js", "/app/lib/a.js"},
		{"#dep", "/app/node_modules/legacy/src/entry.js", "/app/node_modules/legacy/src/entry.js"},
		{"#none", "ERR_PACKAGE_IMPORT_NOT_DEFINED", "ERR_PACKAGE_IMPORT_NOT_DEFINED"},
		{"#missing", "ERR_PACKAGE_IMPORT_NOT_DEFINED", "ERR_PACKAGE_IMPORT_NOT_DEFINED"},
		{"#", "ERR_INVALID_MODULE_SPECIFIER", "ERR_INVALID_MODULE_SPECIFIER"},
	} {
		if actual := formatResult(resolveFromMain(projectFiles, Options{}, test.specifier, false)); actual != test.expectedImport {
			t.Errorf("import %q: got %s, expected %s", test.specifier, actual, test.expectedImport)
		}
		if actual := formatResult(resolveFromMain(projectFiles, Options{}, test.specifier, true)); actual != test.expectedRequire {
			t.Errorf("require %q: got %s, expected %s", test.specifier, actual, test.expectedRequire)
		}
	}
}

func TestResolveWithOptions(t *testing.T) {
	for _, test := range []struct {
		options             Options
		specifier, expected string
	}{
		{Options{}, "#fs", "fs"},
		{Options{Probe: true}, "./lib", "/app/lib/index.js"},
		{Options{Probe: true}, "./lib/typed", "/app/lib/typed.ts"},
		{Options{Probe: true}, "./lib/typed.js", "/app/lib/typed.ts"},
		{Options{Probe: true, Extensions: []string{".json"}}, "./lib/a", "ERR_MODULE_NOT_FOUND"},
		{Options{Conditions: []string{"browser"}}, "dual", "/app/node_modules/dual/b.js"},
		{Options{IgnoreExports: true}, "dual", "/app/node_modules/dual/c.js"},
		{Options{Directories: []string{"lib"}, Probe: true}, "a", "/app/lib/a.js"},
		{Options{Directories: []string{"lib"}}, "legacy", "ERR_MODULE_NOT_FOUND"},
		{Options{Paths: []string{filepath.FromSlash("/app/lib")}, Probe: true}, "data", "/app/lib/data.json"},
		{Options{TSConfigPaths: true}, "~/a", "/app/lib/a.js"},
		{Options{TSConfigPaths: true}, "hoisted", "/node_modules/hoisted/index.js"},
		{Options{}, "~/a", "ERR_MODULE_NOT_FOUND"},
	} {
		if actual := formatResult(resolveFromMain(projectFiles, test.options, test.specifier, false)); actual != test.expected {
			t.Errorf("import %q with %+v: got %s, expected %s", test.specifier, test.options, actual, test.expected)
		}
	}
}

func TestErrorsIncludeHints(t *testing.T) {
	for specifier, expected := range map[string]string{
		"./lib/a":          `Did you mean to import "./lib/a.js"?`,
		"legacy/src/entry": `Did you mean to import "legacy/src/entry.js"?`,
		"dual/c.js":        "It defines ., ./x/*",
		"dual/web":         "It has the conditions browser, and the active ones are import",
		"broken":           "package.json: unexpected end of JSON input",
	} {
		_, err := resolveFromMain(projectFiles, Options{}, specifier, false)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("import %q: got the error %v, expected it to contain %q", specifier, err, expected)
		}
	}
}

// FuzzExports checks that no "exports" field causes a panic, or exposes a file outside its package.
func FuzzExports(f *testing.F) {
	f.Add(`{"./*": "./*.js"}`, "/a")
	f.Add(`{"./*": "./*"}`, "/%2e%2e/outside.js")
	f.Add(`[{"import": null}, 1, "../outside.js", "./a.js"]`, "")
	f.Fuzz(func(t *testing.T, exports, subpath string) {
		if !json.Valid([]byte(exports)) || strings.TrimSpace(exports) == "null" {
			t.Skip()
		}
		contents := map[string]string{
			"node_modules/p/package.json": `{"exports": ` + exports + `}`,
			"node_modules/p/a.js":         "",
			"node_modules/outside.js":     "",
		}
		specifier := strings.TrimSuffix("p/"+strings.TrimPrefix(subpath, "/"), "/")
		result, err := resolveFromMain(contents, Options{}, specifier, false)
		if err == nil && !vfs.Contains(filepath.FromSlash("/node_modules/p"), result.Path) {
			t.Errorf("%q with the exports %s resolved to %s", specifier, exports, result.Path)
		}
	})
}
