package loader

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/vmmodules"
)

// Format is the kind of a module, by Node's name for it. The empty format is
// JavaScript whose syntax determines whether it is an ES module.
type Format string

// The formats. Package vmmodules/loader declares the same values.
const (
	FormatModule             Format = "module"
	FormatCommonJS           Format = "commonjs"
	FormatTypeScript         Format = typeScriptSuffix
	FormatModuleTypeScript   Format = FormatModule + "-" + typeScriptSuffix
	FormatCommonJSTypeScript Format = FormatCommonJS + "-" + typeScriptSuffix
	FormatJSON               Format = "json"
	FormatText               Format = "text"
	FormatBytes              Format = "bytes"
	FormatWasm               Format = "wasm"
	FormatBuiltin            Format = "builtin"
	// FormatHost is a module that is implemented in Go.
	FormatHost Format = "host"

	// formatUnknown is a file with an unknown extension, which import rejects and require treats as JavaScript.
	formatUnknown Format = "unknown"
)

const typeScriptSuffix = "typescript"

// isCode reports whether the format is JavaScript or TypeScript.
func (f Format) isCode() bool {
	return slices.Contains([]Format{"", FormatModule, FormatCommonJS, FormatTypeScript, FormatModuleTypeScript, FormatCommonJSTypeScript}, f)
}

// isContent reports whether the format imports a file's raw content, whatever its extension.
func (f Format) isContent() bool { return f == FormatText || f == FormatBytes }

var formatByExtension = map[string]Format{
	".mjs": FormatModule, ".cjs": FormatCommonJS, ".json": FormatJSON, ".node": "addon", ".wasm": FormatWasm,
	".mts": FormatModuleTypeScript, ".cts": FormatCommonJSTypeScript,
}

// detectFormat returns the format of the file at path, from its extension and the type field of its package.
func detectFormat(manifests *resolve.Cache, files vfs.FS, path string) (Format, error) {
	var language Format
	switch extension := filepath.Ext(path); extension {
	case ".js", ".jsx", "":
	case ".ts", ".tsx":
		language = FormatTypeScript
	default:
		return cmp.Or(formatByExtension[extension], formatUnknown), nil
	}
	scope, err := manifests.FindPackageScope(files, filepath.Dir(path))
	switch {
	case err != nil:
		return "", convertResolutionError(err)
	case scope == nil || scope.Type != string(FormatModule) && scope.Type != string(FormatCommonJS):
		return language, nil
	case language == FormatTypeScript:
		return Format(scope.Type) + "-" + language, nil
	}
	return Format(scope.Type), nil
}

// getContentFormat returns [FormatText] or [FormatBytes] if the type attribute requests one, and otherwise "".
func getContentFormat(attributes map[string]string) Format {
	if format := Format(attributes["type"]); format.isContent() {
		return format
	}
	return ""
}

// checkAttributes returns Node's error if the import attributes of context are unsupported or do not match the format of entry.
func checkAttributes(entry *Entry, context LoadContext) error {
	attributes := context.Attributes
	for key, value := range attributes {
		class := "TypeError"
		if key != "type" && context.isStatic {
			// https://tc39.es/ecma262/#sec-InnerModuleLoading
			class = "SyntaxError"
		}
		if key != "type" || Format(value) != FormatJSON && !Format(value).isContent() {
			return vmmodules.Errorf(class, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED", "Import attribute %q with value %q is not supported", key, value)
		}
	}
	switch requested := Format(attributes["type"]); {
	case requested == "" && entry.Format == FormatJSON:
		return vmmodules.Errorf("TypeError", "ERR_IMPORT_ATTRIBUTE_MISSING", `Module %q needs an import attribute of "type: json"`, entry.URL)
	case requested != "" && requested != entry.Format && entry.Format != FormatHost:
		return vmmodules.Errorf("TypeError", "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "Module %q is not of type %q", entry.URL, requested)
	}
	return nil
}

func newUnsupportedFormatError(entry *Entry, format Format) error {
	if filepath.Ext(entry.Path) == ".node" {
		return vmmodules.Errorf("Error", "ERR_DLOPEN_DISABLED", "Native addons are not supported: %s", entry.Path)
	}
	return vmmodules.Errorf("RangeError", "ERR_UNKNOWN_MODULE_FORMAT", "Unknown module format: %s for URL %s", format, entry.URL)
}
