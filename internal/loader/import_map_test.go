package loader

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestMapSpecifier(t *testing.T) {
	importMap, err := ParseImportMap([]byte(`{
		"imports": {"a": "./a.js", "lib/": "/lib/", "lib/deep/": "/deep/", "./old.js": "./new.js", "bare": "target", "dir/": "/file.js"},
		"scopes": {"/vendor/": {"a": "/vendor/a.js"}, "/vendor/inner/": {"a": "/vendor/inner/a.js"}}
	}`), "file:///app/map.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	for _, test := range []struct{ name, specifier, parentURL, expected string }{
		{"exact key", "a", "file:///app/main.js", "file:///app/a.js"},
		{"no importer", "./old.js", "", "file:///app/new.js"},
		{"prefix", "lib/x.js", "file:///app/main.js", "file:///lib/x.js"},
		{"longest prefix", "lib/deep/x.js", "file:///app/main.js", "file:///deep/x.js"},
		{"relative key", "../old.js", "file:///app/sub/main.js", "file:///app/new.js"},
		{"scope", "a", "file:///vendor/main.js", "file:///vendor/a.js"},
		{"innermost scope", "a", "file:///vendor/inner/main.js", "file:///vendor/inner/a.js"},
		{"fallback from a scope", "lib/x.js", "file:///vendor/main.js", "file:///lib/x.js"},
		{"no match", "./other.js", "file:///app/main.js", "./other.js"},
	} {
		t.Run(test.name, func(t *testing.T) {
			NewWithT(t).Expect(importMap.MapSpecifier(test.specifier, test.parentURL)).To(Equal(test.expected))
		})
	}

	for name, specifier := range map[string]string{
		"bare target": "bare", "prefix with a file as its target": "dir/x.js", "path that leaves the target": "lib/../secret.js",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := importMap.MapSpecifier(specifier, "file:///app/main.js")
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring("The import map blocks %q", specifier)))
		})
	}
}

func TestParseImportMapRejectsInvalidJSON(t *testing.T) {
	for _, text := range []string{`{`, `{"imports": []}`, `{"scopes": {"/a/": 1}}`} {
		_, err := ParseImportMap([]byte(text), "file:///")
		NewWithT(t).Expect(err).To(MatchError(HavePrefix("invalid import map: ")), text)
	}
}
