package node

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The expected values are the results of path.posix and path.win32 in Node 26.

func TestNormalizePath(t *testing.T) {
	for _, test := range []struct {
		style          pathStyle
		path, expected string
	}{
		{posixStyle, "", "."},
		{posixStyle, ".", "."},
		{posixStyle, "a//b/../c/", "a/c/"},
		{posixStyle, "../../a", "../../a"},
		{posixStyle, "/../a", "/a"},
		{posixStyle, "a/..", "."},
		{posixStyle, "/", "/"},
		{posixStyle, `a\b`, `a\b`},
		{win32Style, "C:/a/../b", `C:\b`},
		{win32Style, `C:..\a`, `C:..\a`},
		{win32Style, `\\server\share\..\a`, `\\server\share\a`},
		{win32Style, `a/b\`, `a\b\`},
		{win32Style, "/a", `\a`},
		{win32Style, `a\..\C:b`, `.\C:b`},
	} {
		if actual := test.style.normalize(test.path); actual != test.expected {
			t.Errorf("style %s: normalize(%q) = %q, expected %q", test.style, test.path, actual, test.expected)
		}
	}
}

func TestJoinPaths(t *testing.T) {
	for _, test := range []struct {
		style    pathStyle
		parts    []string
		expected string
	}{
		{posixStyle, []string{}, "."},
		{posixStyle, []string{"", ""}, "."},
		{posixStyle, []string{"a", "", "b"}, "a/b"},
		{posixStyle, []string{"/a", "/b"}, "/a/b"},
		{posixStyle, []string{"a", "../.."}, ".."},
		{win32Style, []string{"C:", "a"}, `C:\a`},
		{win32Style, []string{"//server", "share", "a"}, `\\server\share\a`},
		{win32Style, []string{"/", "/server", "share"}, `\server\share`},
		{win32Style, []string{"a", `..\..`}, ".."},
	} {
		if actual := test.style.join(slices.Clone(test.parts)); actual != test.expected {
			t.Errorf("style %s: join(%q) = %q, expected %q", test.style, test.parts, actual, test.expected)
		}
	}
}

func TestResolvePaths(t *testing.T) {
	for _, test := range []struct {
		style    pathStyle
		parts    []string
		expected string
	}{
		{posixStyle, []string{}, "/home/user"},
		{posixStyle, []string{"a", "../b/"}, "/home/user/b"},
		{posixStyle, []string{"a", "/b", "c"}, "/b/c"},
		{posixStyle, []string{"/", ".."}, "/"},
		{win32Style, []string{"a"}, `C:\home\user\a`},
		{win32Style, []string{`\a`}, `C:\a`},
		{win32Style, []string{`D:\a`, "b"}, `D:\a\b`},
		{win32Style, []string{`D:\a`, "C:b"}, `C:\home\user\b`},
		{win32Style, []string{`\\server\share`, "a"}, `\\server\share\a`},
	} {
		getWorkingDirectory := func() string {
			return map[pathStyle]string{posixStyle: "/home/user", win32Style: `C:\home\user`}[test.style]
		}
		getPart := func(i int) string { return test.parts[i] }
		if actual := test.style.resolve(getWorkingDirectory, len(test.parts), getPart); actual != test.expected {
			t.Errorf("style %s: resolve(%q) = %q, expected %q", test.style, test.parts, actual, test.expected)
		}
	}
}

func TestRelativePath(t *testing.T) {
	for _, test := range []struct {
		style              pathStyle
		from, to, expected string
	}{
		{posixStyle, "/a/b", "/a/b", ""},
		{posixStyle, "/a/b", "/a/c/d", "../c/d"},
		{posixStyle, "/a/b", "/", "../.."},
		{posixStyle, "/a", "/A", "../A"},
		{win32Style, `C:\a`, `c:\A\b`, "b"},
		{win32Style, `C:\a`, `D:\a`, `D:\a`},
		{win32Style, `C:\a\b`, `C:\`, `..\..`},
	} {
		if actual := test.style.relative(test.from, test.to); actual != test.expected {
			t.Errorf("style %s: relative(%q, %q) = %q, expected %q", test.style, test.from, test.to, actual, test.expected)
		}
	}
}

func TestPathComponents(t *testing.T) {
	for _, test := range []struct {
		style                              pathStyle
		path, dirname, basename, extension string
	}{
		{posixStyle, "", ".", "", ""},
		{posixStyle, "/", "/", "", ""},
		{posixStyle, "//a", "//", "a", ""},
		{posixStyle, "a", ".", "a", ""},
		{posixStyle, "/a/b.tar.gz", "/a", "b.tar.gz", ".gz"},
		{posixStyle, "a/b/", "a", "b", ""},
		{posixStyle, ".profile", ".", ".profile", ""},
		{posixStyle, "a/..", "a", "..", ""},
		{posixStyle, "a.", ".", "a.", "."},
		{win32Style, "C:", "C:", "", ""},
		{win32Style, "C:a.txt", "C:", "a.txt", ".txt"},
		{win32Style, `C:\a\b.js`, `C:\a`, "b.js", ".js"},
		{win32Style, `\\server\share\a`, `\\server\share\`, "a", ""},
	} {
		basename := test.style.basename(test.path, "")
		actual := [3]string{test.style.dirname(test.path), basename, getExtension(basename)}
		if expected := [3]string{test.dirname, test.basename, test.extension}; actual != expected {
			t.Errorf("style %s: components of %q = %q, expected %q", test.style, test.path, actual, expected)
		}
	}
}

func TestToNamespacedPath(t *testing.T) {
	for _, test := range []struct {
		path, expected string
	}{
		{`C:\a`, `\\?\C:\a`},
		{`\\server\share\a`, `\\?\UNC\server\share\a`},
		{`\\?\C:\a`, `\\?\C:\a`},
	} {
		if actual := toNamespacedPath(test.path); actual != test.expected {
			t.Errorf("toNamespacedPath(%q) = %q, expected %q", test.path, actual, test.expected)
		}
	}
}

func TestResolveInvertsRelative(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	segments := []string{"a", "b", "..", ".", "", "c.js"}
	generatePath := func() string {
		parts := []string{"/"}
		for range random.IntN(6) {
			parts = append(parts, segments[random.IntN(len(segments))])
		}
		return posixStyle.join(parts)
	}
	for range 1000 {
		from, to := generatePath(), generatePath()
		parts := []string{from, posixStyle.relative(from, to)}
		actual := posixStyle.resolve(nil, len(parts), func(i int) string { return parts[i] })
		if actual != to {
			t.Fatalf("resolve(%q) = %q, expected %q", parts, actual, to)
		}
	}
}
