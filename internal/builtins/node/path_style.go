package node

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// pathStyle implements POSIX or Windows path semantics. Its value is the separator. Go's path packages are not used because they
// differ from node:path in many edge cases.
type pathStyle string

const (
	posixStyle pathStyle = "/"
	win32Style pathStyle = `\`
)

func (style pathStyle) isSeparator(r rune) bool { return r == '/' || style == win32Style && r == '\\' }

func (style pathStyle) startsWithSeparator(name string) bool {
	return name != "" && style.isSeparator(rune(name[0]))
}

// splitPath is a path that has been split after its root.
type splitPath struct {
	// root is the root as written. device is the normalized Windows drive or UNC share.
	root, device, rest string
	absolute           bool
}

var uncRootPattern = lazyregexp.New(`^[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)[\\/]?`)

func (style pathStyle) splitRoot(name string) splitPath {
	var r splitPath
	if style == win32Style {
		if match := uncRootPattern().FindStringSubmatch(name); match != nil {
			return splitPath{match[0], `\\` + match[1] + `\` + match[2], name[len(match[0]):], true}
		}
		if len(name) > 1 && name[1] == ':' && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z' {
			r.device = name[:2]
		}
	}
	size := len(r.device)
	r.absolute = style.startsWithSeparator(name[size:])
	if r.absolute {
		size++
	}
	r.root = name[:size]
	r.rest = name[size:]
	return r
}

// removeDotSegments resolves the "." and ".." segments of r.rest, and returns the normalized root and remainder.
func (style pathStyle) removeDotSegments(r splitPath) (root, rest string) {
	var segments []string
	for segment := range strings.FieldsFuncSeq(r.rest, style.isSeparator) {
		switch last := len(segments) - 1; {
		case segment == ".":
		case segment == ".." && last >= 0 && segments[last] != "..":
			segments = segments[:last]
		case segment != ".." || !r.absolute:
			segments = append(segments, segment)
		}
	}
	root = r.device
	if r.absolute {
		root += string(style)
	}
	return root, strings.Join(segments, string(style))
}

func (style pathStyle) normalize(name string) string {
	r := style.splitRoot(name)
	root, rest := style.removeDotSegments(r)
	if rest == "" && !r.absolute {
		rest = "."
	}
	if rest != "" && name != "" && style.startsWithSeparator(name[len(name)-1:]) {
		rest += string(style)
	}
	// Prefix a relative path that would otherwise be parsed as starting with a drive.
	if style == win32Style && root == "" && (style.splitRoot(rest).device != "" || strings.Contains(rest+string(style), `:\`)) {
		root = "." + string(style)
	}
	return root + rest
}

func (style pathStyle) join(parts []string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	joined := strings.Join(parts, string(style))
	// Only the first part may start a UNC root.
	if style == win32Style && len(parts) > 0 {
		if name := strings.TrimLeftFunc(parts[0], style.isSeparator); len(name) != len(parts[0]) && (name == "" || len(parts[0])-len(name) != 2) {
			joined = string(style) + strings.TrimLeftFunc(joined, style.isSeparator)
		}
	}
	return style.normalize(joined)
}

// resolve implements path.resolve for count parts. It calls getPart from the last index backwards until the path is absolute, and
// calls workingDirectory only if no part makes it so.
func (style pathStyle) resolve(workingDirectory func() string, count int, getPart func(int) string) string {
	var result splitPath
	for i := count - 1; i >= -1 && (!result.absolute || style == win32Style && result.device == ""); i-- {
		var r splitPath
		if i >= 0 {
			r = style.splitRoot(getPart(i))
		} else {
			r = style.splitRoot(workingDirectory())
		}
		if r.device != "" && result.device != "" && !strings.EqualFold(r.device, result.device) {
			result.absolute = result.absolute || i < 0
			continue
		}
		result.device = cmp.Or(result.device, r.device)
		if !result.absolute {
			result.rest = r.rest + string(style) + result.rest
			result.absolute = r.absolute
		}
	}
	root, rest := style.removeDotSegments(result)
	return cmp.Or(root+rest, ".")
}

// relative implements path.relative for two resolved paths.
func (style pathStyle) relative(from, to string) string {
	equal := func(a, b string) bool { return a == b || style == win32Style && strings.EqualFold(a, b) }
	source := style.splitRoot(from)
	target := style.splitRoot(to)
	if !equal(source.device, target.device) {
		return to
	}
	fromSegments := strings.FieldsFunc(source.rest, style.isSeparator)
	toSegments := strings.FieldsFunc(target.rest, style.isSeparator)
	for len(fromSegments) > 0 && len(toSegments) > 0 && equal(fromSegments[0], toSegments[0]) {
		fromSegments, toSegments = fromSegments[1:], toSegments[1:]
	}
	return strings.Join(append(slices.Repeat([]string{".."}, len(fromSegments)), toSegments...), string(style))
}

func (style pathStyle) parse(name string) (root, dir, base string) {
	r := style.splitRoot(name)
	rest := strings.TrimRightFunc(r.rest, style.isSeparator)
	last := strings.LastIndexFunc(rest, style.isSeparator)
	return r.root, r.root + rest[:max(0, last)], rest[last+1:]
}

func (style pathStyle) dirname(name string) string {
	_, dir, base := style.parse(name)
	if style == posixStyle && dir == "/" && base != "" && strings.HasPrefix(name, "//") {
		return "//"
	}
	return cmp.Or(dir, ".")
}

func (style pathStyle) basename(name, suffix string) string {
	if name == suffix {
		return ""
	}
	if device := style.splitRoot(name).device; strings.HasSuffix(device, ":") {
		name = name[2:]
	}
	name = strings.TrimRightFunc(name, style.isSeparator)
	base := name[strings.LastIndexFunc(name, style.isSeparator)+1:]
	return cmp.Or(strings.TrimSuffix(base, suffix), base)
}

func getExtension(base string) string {
	if dot := strings.LastIndexByte(base, '.'); dot > 0 && base != ".." {
		return base[dot:]
	}
	return ""
}

// toNamespacedPath adds the \\?\ prefix to a resolved Windows path.
func toNamespacedPath(name string) string {
	switch device := win32Style.splitRoot(name).device; {
	case device == "", strings.HasPrefix(device, `\\?`), strings.HasPrefix(device, `\\.`):
		return name
	case strings.HasPrefix(device, `\\`):
		return `\\?\UNC\` + name[2:]
	default:
		return `\\?\` + name
	}
}
