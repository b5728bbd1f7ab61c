package node

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

// loadPath returns the exports of node:path, which are those of the operating system's path style.
func loadPath(h *builtins.Host) goja.Value {
	if runtime.GOOS == "windows" {
		return h.Require("path/win32")
	}
	return h.Require("path/posix")
}

func (style pathStyle) load(h *builtins.Host) goja.Value {
	readString := func(call goja.FunctionCall, index int, name string) string {
		return errs.ValidateString(h.VM, call.Argument(index), name)
	}
	exports := h.NewObject()
	define := func(name string, length int, body func(call goja.FunctionCall) any) {
		h.DefineMethod(exports, name, length, func(call goja.FunctionCall) goja.Value { return h.ToValue(body(call)) })
	}
	define("resolve", 0, func(call goja.FunctionCall) any {
		return style.resolve(func() string { return style.getWorkingDirectory(h) }, len(call.Arguments), func(i int) string {
			return readString(call, i, "paths["+strconv.Itoa(i)+"]")
		})
	})
	define("normalize", 1, func(call goja.FunctionCall) any { return style.normalize(readString(call, 0, "path")) })
	define("isAbsolute", 1, func(call goja.FunctionCall) any { return style.splitRoot(readString(call, 0, "path")).absolute })
	define("join", 0, func(call goja.FunctionCall) any {
		parts := make([]string, len(call.Arguments))
		for i := range parts {
			parts[i] = readString(call, i, "path")
		}
		return style.join(parts)
	})
	resolveOne := func(name string) string {
		return style.resolve(func() string { return style.getWorkingDirectory(h) }, 1, func(int) string { return name })
	}
	define("relative", 2, func(call goja.FunctionCall) any {
		return style.relative(resolveOne(readString(call, 0, "from")), resolveOne(readString(call, 1, "to")))
	})
	define("toNamespacedPath", 1, func(call goja.FunctionCall) any {
		if name := call.Argument(0); style == win32Style && goja.IsString(name) && name.String() != "" {
			return toNamespacedPath(resolveOne(name.String()))
		}
		return call.Argument(0)
	})
	define("dirname", 1, func(call goja.FunctionCall) any { return style.dirname(readString(call, 0, "path")) })
	define("basename", 2, func(call goja.FunctionCall) any {
		suffix := ""
		if !goja.IsUndefined(call.Argument(1)) {
			suffix = readString(call, 1, "suffix")
		}
		return style.basename(readString(call, 0, "path"), suffix)
	})
	define("extname", 1, func(call goja.FunctionCall) any { return getExtension(style.basename(readString(call, 0, "path"), "")) })
	define("format", 1, func(call goja.FunctionCall) any {
		return style.format(errs.ValidateObject(h.VM, call.Argument(0), "pathObject"))
	})
	define("parse", 1, func(call goja.FunctionCall) any {
		root, dir, base := style.parse(readString(call, 0, "path"))
		ext := getExtension(base)
		return h.NewRecord("root", root, "dir", dir, "base", base, "ext", ext, "name", strings.TrimSuffix(base, ext))
	})
	define("matchesGlob", 2, func(call goja.FunctionCall) any {
		toSlash := func(name string) string { return strings.ReplaceAll(name, string(style), "/") }
		return matchesGlob(toSlash(readString(call, 0, "path")), toSlash(readString(call, 1, "pattern")))
	})
	ecma.Define(exports, "sep", h.ToValue(string(style)))
	ecma.Define(exports, "delimiter", h.ToValue(map[pathStyle]string{posixStyle: ":", win32Style: ";"}[style]))
	for _, name := range []string{"win32", "posix"} {
		h.DefineLazy(exports, name, true, func() goja.Value { return h.Require("path/" + name) })
	}
	ecma.Define(exports, "_makeLong", exports.Get("toNamespacedPath"))
	return exports
}

// getWorkingDirectory calls process.cwd if node:process is loaded, because tests replace that function.
func (style pathStyle) getWorkingDirectory(h *builtins.Host) string {
	dir := h.Dir
	if loaded := h.GetLoaded("process"); loaded != nil {
		dir = h.Invoke(loaded, "cwd").String()
	}
	if style == posixStyle {
		return filepath.ToSlash(dir[len(filepath.VolumeName(dir)):])
	}
	return dir
}

func (style pathStyle) format(parts *goja.Object) string {
	getPart := func(name string) string {
		if value := ecma.Get(parts, name); value.ToBoolean() {
			return value.String()
		}
		return ""
	}
	ext := getPart("ext")
	if ext != "" {
		ext = "." + strings.TrimPrefix(ext, ".")
	}
	dir := cmp.Or(getPart("dir"), getPart("root"))
	base := cmp.Or(getPart("base"), getPart("name")+ext)
	if dir == "" || dir == getPart("root") {
		return dir + base
	}
	return dir + string(style) + base
}
