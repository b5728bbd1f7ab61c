package loader

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// sourceReader is the end of the load chain: it returns the format and the source at a URL.
// Its loadFile method does not touch the VM, so other goroutines may call it.
type sourceReader struct {
	environment   *Environment
	cache         *Cache
	provided      providedModules
	maxSourceSize int64
}

// loadURL is the [LoadFunc] that runs after all hooks.
func (r *sourceReader) loadURL(url string, context LoadContext) (Loaded, error) {
	switch scheme, rest, _ := strings.Cut(url, ":"); scheme + ":" {
	case fileScheme:
		return r.loadFile(url, context)
	case builtinScheme:
		if !r.environment.hasBuiltin(rest) {
			return Loaded{}, vmmodules.Errorf("Error", "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: %s", url)
		}
		return Loaded{Format: FormatBuiltin}, nil
	case "data:":
		return loadDataURL(rest, context)
	case hostScheme:
		if getExports := r.provided[rest]; getExports != nil {
			evaluate := func(*records.Module) (goja.Value, error) { return getExports(), nil }
			return Loaded{Format: FormatHost, Object: &records.Object{Evaluate: evaluate}}, nil
		}
	}
	return Loaded{}, vmmodules.Errorf("Error", "ERR_UNSUPPORTED_ESM_URL_SCHEME",
		"Only URLs with a scheme in: file, data, and node are supported by the default loader. Received '%s'", url)
}

func (r *sourceReader) loadFile(url string, context LoadContext) (Loaded, error) {
	file := r.cache.locateURL(url)
	if file.path == "" {
		_, err := fileurl.ToPath(url)
		return Loaded{}, err
	}
	format, err := r.selectFormat(file, context)
	if err != nil {
		return Loaded{}, err
	}
	source, err := r.cache.readFile(r.environment.FS, file.path, r.maxSourceSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Loaded{}, vmmodules.Errorf("Error", "ERR_MODULE_NOT_FOUND", "Cannot find module '%s': %w", file.path, err)
	}
	return Loaded{Format: format, Source: source}, err
}

// selectFormat returns the first format that is set: by the type attribute, by the resolve hooks, or by the file's name and package.
func (r *sourceReader) selectFormat(file location, context LoadContext) (format Format, err error) {
	format = cmp.Or(getContentFormat(context.Attributes), context.Format)
	switch {
	case format != "":
	case file.format != nil:
		format = *file.format
	default:
		format, err = detectFormat(&r.cache.manifests, r.environment.FS, file.path)
	}
	switch {
	case format != formatUnknown:
		return format, err
	case context.Require:
		return "", nil
	}
	return "", vmmodules.Errorf("TypeError", "ERR_UNKNOWN_FILE_EXTENSION", "Unknown file extension %q for %s", filepath.Ext(file.path), file.path)
}

var formatByMediaType = map[string]Format{
	"text/javascript": FormatModule, "application/javascript": FormatModule, "application/json": FormatJSON,
	"application/wasm": FormatWasm,
}

// loadDataURL decodes body, which is a data: URL without its scheme.
func loadDataURL(body string, context LoadContext) (Loaded, error) {
	body, _, _ = strings.Cut(body, "#")
	header, data, _ := strings.Cut(body, ",")
	mediaType, _, _ := strings.Cut(header, ";")
	format := cmp.Or(getContentFormat(context.Attributes), formatByMediaType[strings.ToLower(mediaType)])
	if format == "" {
		return Loaded{}, vmmodules.Errorf("RangeError", "ERR_UNKNOWN_MODULE_FORMAT", "Unknown module format: %s for URL data:%s", mediaType, header)
	}
	source, err := fileurl.DecodeDataURL(header, data)
	if err != nil {
		return Loaded{}, vmmodules.Errorf("TypeError", "ERR_INVALID_URL", "Invalid data: URL: %w", err)
	}
	return Loaded{Format: format, Source: string(source)}, nil
}
