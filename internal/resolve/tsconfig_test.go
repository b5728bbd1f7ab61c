package resolve

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cloche/cloche/internal/vfs"
)

func readRootTSConfig(contents map[string]string) (*TSConfig, error) {
	return new(Cache).ReadTSConfig(newTestFS(contents), filepath.FromSlash("/tsconfig.json"))
}

func TestTSConfigMergesExtendedFiles(t *testing.T) {
	const base = `{"compilerOptions": {"target": "es2020", "strict": true}}`
	for _, test := range []struct{ tsconfig, expected string }{
		{``, `{}`},
		{"\uFEFF" + `{"compilerOptions": {"strict": true, /* a */ "noEmit": true,},} // b`, `{"strict":true}`},
		{`{"compilerOptions": {"jsx": "preserve"}}`, `{"jsx":"react-jsx"}`},
		{`{"extends": "./base"}`, `{"strict":true,"target":"es2020"}`},
		{`{"extends": "./base.json", "compilerOptions": {"strict": false, "target": null}}`, `{"strict":false}`},
		{`{"extends": ["./base", "./override"]}`, `{"strict":true,"target":"es5"}`},
		{`{"extends": "default-file"}`, `{"strict":true,"target":"es2020"}`},
		{`{"extends": "with-field"}`, `{"strict":true,"target":"es2020"}`},
	} {
		config, err := readRootTSConfig(map[string]string{
			"tsconfig.json": test.tsconfig,
			"base.json":     base,
			"override.json": `{"compilerOptions": {"target": "es5"}}`,
			"node_modules/default-file/tsconfig.json": base,
			"node_modules/with-field/package.json":    `{"tsconfig": "./base.json"}`,
			"node_modules/with-field/base.json":       base,
		})
		if err != nil {
			t.Errorf("%s: %v", test.tsconfig, err)
		} else if actual := config.CompilerOptions.JSON(); actual != `{"compilerOptions":`+test.expected+`}` {
			t.Errorf("%s: got %s, expected the options %s", test.tsconfig, actual, test.expected)
		}
	}
}

func TestTSConfigReportsInvalidFiles(t *testing.T) {
	for tsconfig, expected := range map[string]string{
		`{`:                              "cannot read",
		`{"include": "src"}`:             `invalid value of "include"`,
		`{"extends": "./tsconfig.json"}`: "extends itself",
		`{"extends": "absent"}`:          `extends "absent", which cannot be found`,
	} {
		config, err := readRootTSConfig(map[string]string{"tsconfig.json": tsconfig})
		if err == nil {
			err = config.MissingBase
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got the error %v, expected it to contain %q", tsconfig, err, expected)
		}
	}
}

func TestExpandPaths(t *testing.T) {
	for _, test := range []struct{ options, specifier, expected string }{
		{`{"paths": {"@/*": ["./src/*", "./gen/*"]}}`, "@/a", "/src/a /gen/a"},
		{`{"paths": {"@/*": ["./src/*"]}}`, "other", ""},
		{`{"paths": {"*": ["./any/*"], "@/ui/*": ["./ui/*"], "@/*": ["./src/*"]}}`, "@/ui/a", "/ui/a"},
		{`{"paths": {"@/*": ["./src/*"], "@/a": ["./exact"]}}`, "@/a", "/exact"},
		{`{"paths": {"*.css": ["./styles/*.ts"]}}`, "a.css", "/styles/a.ts"},
		{`{"paths": {"@/*": ["${configDir}/src/*"]}}`, "@/a", "/src/a"},
		{`{"baseUrl": "src", "paths": {"@/*": ["lib/*"]}}`, "@/a", "/src/lib/a /src/@/a"},
	} {
		config, err := readRootTSConfig(map[string]string{"tsconfig.json": `{"compilerOptions": ` + test.options + `}`})
		if err != nil {
			t.Fatal(err)
		}
		if actual := filepath.ToSlash(strings.Join(config.expandPaths(test.specifier), " ")); actual != test.expected {
			t.Errorf("%q with %s: got %q, expected %q", test.specifier, test.options, actual, test.expected)
		}
	}
}

func TestFileSetContains(t *testing.T) {
	for _, test := range []struct {
		tsconfig, path string
		expected       bool
	}{
		{`{}`, "/app/src/a.ts", true},
		{`{}`, "/app/.hidden/a.ts", false},
		{`{"compilerOptions": {"outDir": "dist"}}`, "/app/dist/a.ts", false},
		{`{"files": []}`, "/app/a.ts", false},
		{`{"files": ["a.ts"], "exclude": ["a.ts"]}`, "/app/a.ts", true},
		{`{"include": ["src"]}`, "/app/src/deep/a.ts", true},
		{`{"include": ["src/*.ts"]}`, "/app/src/deep/a.ts", false},
		{`{"include": ["[id]/*"]}`, "/app/[id]/a.ts", true},
		{`{"include": ["src"], "exclude": ["**/*.test.ts"]}`, "/app/src/a.test.ts", false},
	} {
		files := newTestFS(map[string]string{"app/tsconfig.json": test.tsconfig})
		config, err := new(Cache).FindNearestTSConfig(files, filepath.FromSlash("/app"))
		if err != nil {
			t.Fatal(err)
		}
		if actual := config.fileSet.contains(filepath.FromSlash(test.path)); actual != test.expected {
			t.Errorf("%s with %s: got %v, expected %v", test.path, test.tsconfig, actual, test.expected)
		}
	}
}

func TestFindTSConfig(t *testing.T) {
	// Each file is identified by its target.
	files := newTestFS(map[string]string{
		"app/tsconfig.json":      `{"compilerOptions": {"target": "root"}, "include": ["src", "lib"], "references": [{"path": "./tsconfig.test.json"}]}`,
		"app/tsconfig.test.json": `{"compilerOptions": {"target": "test"}, "include": ["test", "src/*.test.ts"]}`,
		"app/lib/tsconfig.json":  `{"compilerOptions": {"target": "lib"}, "files": []}`,
	})
	findTarget := func(find func(vfs.FS, string) (*TSConfig, error), path string) any {
		config, err := find(files, filepath.FromSlash(path))
		if err != nil {
			t.Fatal(err)
		}
		if config == nil {
			return nil
		}
		return config.CompilerOptions["target"]
	}
	var cache Cache
	for _, test := range []struct {
		path                               string
		expectedNearest, expectedIncluding any
	}{
		{"/app/src/a.ts", "root", "root"},
		{"/app/test/a.ts", "test", "test"},
		{"/app/src/a.test.ts", "root", "test"},
		{"/app/lib/a.ts", "lib", "root"},
		{"/app/other.ts", "root", nil},
		{"/app/node_modules/p/a.ts", nil, nil},
	} {
		if actual := findTarget(cache.FindTSConfig, test.path); actual != test.expectedNearest {
			t.Errorf("FindTSConfig(%s): got %v, expected %v", test.path, actual, test.expectedNearest)
		}
		if actual := findTarget(cache.FindIncludingTSConfig, test.path); actual != test.expectedIncluding {
			t.Errorf("FindIncludingTSConfig(%s): got %v, expected %v", test.path, actual, test.expectedIncluding)
		}
	}
}

// FuzzTSConfig checks that no content causes a panic, and that the options for the compiler are valid JSON.
func FuzzTSConfig(f *testing.F) {
	f.Add(`{"extends": ["./a", "p"], "include": ["**/[a"], "references": [{"path": "."}]}`, "a")
	f.Add(`{"compilerOptions": {"baseUrl": ".", "jsx": [], "paths": {"a*a": ["*"]}}}`, "a")
	f.Fuzz(func(t *testing.T, tsconfig, specifier string) {
		files := newTestFS(map[string]string{"tsconfig.json": tsconfig})
		config, _ := new(Cache).FindTSConfig(files, filepath.FromSlash("/a.ts"))
		if config == nil {
			return
		}
		config.expandPaths(specifier)
		if text := config.CompilerOptions.JSON(); !json.Valid([]byte(text)) {
			t.Errorf("the options of %s are not valid JSON: %s", tsconfig, text)
		}
	})
}
