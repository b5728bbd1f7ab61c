package loader

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

func TestDetectFormat(t *testing.T) {
	files := vfs.FromFS(fstest.MapFS{
		"esm/package.json":     {Data: []byte(`{"type": "module"}`)},
		"cjs/package.json":     {Data: []byte(`{"type": "commonjs"}`)},
		"untyped/package.json": {Data: []byte(`{}`)},
		"invalid/package.json": {Data: []byte(`{`)},
	})
	for path, expected := range map[string]Format{
		"/esm/a.js": FormatModule, "/esm/sub/a": FormatModule, "/esm/a.cjs": FormatCommonJS, "/esm/a.tsx": FormatModuleTypeScript,
		"/cjs/a.jsx": FormatCommonJS, "/cjs/a.mts": FormatModuleTypeScript, "/cjs/a.ts": FormatCommonJSTypeScript,
		"/untyped/a.js": "", "/a.ts": FormatTypeScript, "/invalid/a.json": FormatJSON, "/a.wasm": FormatWasm, "/a.css": formatUnknown,
	} {
		NewWithT(t).Expect(detectFormat(&resolve.Cache{}, files, path)).To(Equal(expected), path)
	}
	_, err := detectFormat(&resolve.Cache{}, files, "/invalid/a.js")
	NewWithT(t).Expect(err).To(HaveField("Code", "ERR_INVALID_PACKAGE_CONFIG"))
}

func TestCheckAttributes(t *testing.T) {
	for _, test := range []struct {
		name         string
		format       Format
		attributes   map[string]string
		expectedCode string
	}{
		{"code without attributes", FormatModule, nil, ""},
		{"JSON with its type", FormatJSON, map[string]string{"type": "json"}, ""},
		{"host module with any supported type", FormatHost, map[string]string{"type": "text"}, ""},
		{"JSON without its type", FormatJSON, nil, "ERR_IMPORT_ATTRIBUTE_MISSING"},
		{"code as JSON", FormatModule, map[string]string{"type": "json"}, "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE"},
		{"unknown type", FormatModule, map[string]string{"type": "css"}, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED"},
		{"unknown key", FormatJSON, map[string]string{"type": "json", "mode": "text"}, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED"},
	} {
		t.Run(test.name, func(t *testing.T) {
			err := checkAttributes(&Entry{URL: "file:///a", Format: test.format}, LoadContext{Attributes: test.attributes})
			if test.expectedCode == "" {
				NewWithT(t).Expect(err).NotTo(HaveOccurred())
			} else {
				NewWithT(t).Expect(err).To(HaveField("Code", test.expectedCode))
			}
		})
	}
}

func TestHasScheme(t *testing.T) {
	for text, expected := range map[string]bool{
		"node:fs": true, "git+ssh://host": true, "x1:": true,
		`C:\file.js`: false, "./a:b": false, "1a:b": false, ":a": false, "é:a": false, "fs": false, "": false,
	} {
		NewWithT(t).Expect(hasScheme(text)).To(Equal(expected), text)
	}
}
