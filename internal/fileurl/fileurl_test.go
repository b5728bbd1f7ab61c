package fileurl

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// The expected values are those of url.pathToFileURL in Node 26.
func TestFromPath(t *testing.T) {
	for _, test := range []struct {
		style          Style
		path, expected string
	}{
		{POSIX, "/", "file:///"},
		{POSIX, "/a/b/", "file:///a/b/"},
		{POSIX, "/a b/é#1?.js", "file:///a%20b/%C3%A9%231%3F.js"},
		{POSIX, "/100%/[id]/~{x}^|", "file:///100%25/%5Bid%5D/%7E%7Bx%7D%5E%7C"},
		{POSIX, "/a\\b\n", "file:///a%5Cb%0A"},
		{POSIX, "/a+b&c=d@e:f'", "file:///a+b&c=d@e:f'"},
		{Windows, `C:\a b\c.js`, "file:///C:/a%20b/c.js"},
		{Windows, `\\Server\share\a`, "file://server/share/a"},
		{Windows, `\\?\C:\a`, "file:///C:/a"},
		{Windows, `\\?\UNC\server\share\a`, "file://server/share/a"},
	} {
		if actual := test.style.FromPath(test.path); actual != test.expected {
			t.Errorf("FromPath(%q): got %q, expected %q", test.path, actual, test.expected)
		}
	}
}

// The expected paths and error codes are those of url.fileURLToPath in Node 26.
func TestToPath(t *testing.T) {
	for _, test := range []struct {
		style         Style
		url, expected string
	}{
		{POSIX, "file:///a%20b/%C3%A9?q#h", "/a b/é"},
		{POSIX, "file://localhost/a", "/a"},
		{POSIX, "FILE:///a", "/a"},
		{POSIX, "file:///a%5Cb", `/a\b`},
		{POSIX, "file://host/a", "ERR_INVALID_FILE_URL_HOST"},
		{POSIX, "file:///a%2Fb", "ERR_INVALID_FILE_URL_PATH"},
		{POSIX, "data:,a", "ERR_INVALID_URL_SCHEME"},
		{POSIX, "/a", "ERR_INVALID_URL"},
		{Windows, "file:///C:/a%20b", `C:\a b`},
		{Windows, "file://server/share/a", `\\server\share\a`},
		{Windows, "file:///a", "ERR_INVALID_FILE_URL_PATH"},
		{Windows, "file:///C:/a%5cb", "ERR_INVALID_FILE_URL_PATH"},
	} {
		actual, err := test.style.ToPath(test.url)
		if urlErr, ok := errors.AsType[*Error](err); ok {
			actual = urlErr.Code
		}
		if actual != test.expected {
			t.Errorf("ToPath(%q): got %q, expected %q", test.url, actual, test.expected)
		}
	}
}

func TestDecodeDataURL(t *testing.T) {
	for _, test := range []struct{ header, data, expected, expectedError string }{
		{"text/plain", "a%20b%zz%2", "a b%zz%2", "<nil>"},
		{"text/plain;base64", "YWI%3D", "ab", "<nil>"},
		{";base64", "YWI", "ab", "<nil>"},
		{";base64", "YWJj!", "abc", "illegal base64 data at input byte 4"},
	} {
		actual, err := DecodeDataURL(test.header, test.data)
		if string(actual) != test.expected || fmt.Sprint(err) != test.expectedError {
			t.Errorf("data:%s,%s: got %q and %v, expected %q and %s", test.header, test.data, actual, err, test.expected, test.expectedError)
		}
	}
}

// FuzzRoundTrip checks that ToPath and PercentDecode invert FromPath, and that no URL causes a panic.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{"a b/é#?", "%2f", "\xff\x00", "C:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Windows.ToPath("file:" + text)
		path := "/" + strings.TrimLeft(text, "/")
		url := POSIX.FromPath(path)
		if actual, err := POSIX.ToPath(url); actual != path || err != nil {
			t.Errorf("ToPath(%q): got %q and %v, expected %q", url, actual, err, path)
		}
		if actual := string(PercentDecode(url)); actual != "file://"+path {
			t.Errorf("PercentDecode(%q): got %q, expected the path %q", url, actual, path)
		}
	})
}
