// Package fileurl converts between file paths and file: URLs as Node does, and decodes percent escapes and data: URLs.
//
// [FromPath] and [ToPath] use the rules of the current platform. The methods of [Style] use those of a chosen one.
package fileurl

import (
	"fmt"
	"net/url"
	"runtime"
	"strings"
)

// Style selects the path syntax of a platform.
type Style bool

// The path styles. Native is the style of the current platform.
const (
	POSIX   Style = false
	Windows Style = true
	Native  Style = runtime.GOOS == "windows"
)

// Error reports a URL that cannot be converted to a path.
type Error struct {
	// Code is Node's error code, such as ERR_INVALID_FILE_URL_HOST.
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// FromPath returns the file: URL of path, which must be absolute and clean. It keeps a trailing separator.
func FromPath(path string) string { return Native.FromPath(path) }

// ToPath returns the path of fileURL, without its query and fragment. The error is an [*Error].
func ToPath(fileURL string) (string, error) { return Native.ToPath(fileURL) }

// FromPath is [FromPath] for a path of style s.
func (s Style) FromPath(path string) string {
	if s == Windows {
		path = strings.ReplaceAll(path, `\`, "/")
		if uncPath, ok := strings.CutPrefix(path, "//?/UNC/"); ok {
			path = "//" + uncPath
		}
		path = strings.TrimPrefix(path, "//?/")
		if uncPath, ok := strings.CutPrefix(path, "//"); ok {
			host, rest, _ := strings.Cut(uncPath, "/")
			return "file://" + strings.ToLower(host) + "/" + escapePath(rest)
		}
	}
	return "file:///" + escapePath(strings.TrimPrefix(path, "/"))
}

// ToPath is [ToPath] for a path of style s.
func (s Style) ToPath(fileURL string) (string, error) {
	scheme, path, ok := strings.Cut(fileURL, ":")
	if !ok {
		return "", &Error{"ERR_INVALID_URL", "Invalid URL"}
	}
	if !strings.EqualFold(scheme, "file") {
		return "", &Error{"ERR_INVALID_URL_SCHEME", "The URL must be of scheme file"}
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	var host string
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		host, path, _ = strings.Cut(rest, "/")
	}
	if host == "localhost" {
		host = ""
	}
	path = "/" + strings.TrimPrefix(path, "/")
	if s == Windows {
		return toWindowsPath(host, path)
	}
	if host != "" {
		return "", &Error{"ERR_INVALID_FILE_URL_HOST", fmt.Sprintf(`File URL host must be "localhost" or empty on %s`, runtime.GOOS)}
	}
	if containsEscape(path, "%2f") {
		return "", &Error{"ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters"}
	}
	return unescapePath(path)
}

// toWindowsPath returns a UNC path if host is not empty. Otherwise path must start with a drive letter.
func toWindowsPath(host, path string) (string, error) {
	if containsEscape(path, "%2f") || containsEscape(path, "%5c") {
		return "", &Error{"ERR_INVALID_FILE_URL_PATH", `File URL path must not include encoded \ or / characters`}
	}
	path, err := unescapePath(strings.ReplaceAll(path, "/", `\`))
	switch {
	case err != nil:
		return "", err
	case host != "":
		return `\\` + host + path, nil
	case len(path) < 3 || path[1]|0x20 < 'a' || path[1]|0x20 > 'z' || path[2] != ':':
		return "", &Error{"ERR_INVALID_FILE_URL_PATH", "File URL path must be absolute"}
	}
	return path[1:], nil
}

// containsEscape reports whether path contains the lowercase percent escape, in either case.
func containsEscape(path, escape string) bool {
	return strings.Contains(path, "%") && strings.Contains(strings.ToLower(path), escape)
}

func unescapePath(path string) (string, error) {
	decoded, err := url.PathUnescape(path)
	if err != nil {
		return "", &Error{"ERR_INVALID_FILE_URL_PATH", "URI malformed"}
	}
	return decoded, nil
}

// escapePath percent-encodes the characters that Node does, which differ from those of net/url.
// Otherwise import.meta.url would not equal pathToFileURL(import.meta.filename).href.
func escapePath(path string) string {
	var escaped strings.Builder
	copiedCount := 0
	for i := range len(path) {
		if needsEscape[path[i]] {
			fmt.Fprintf(&escaped, "%s%%%02X", path[copiedCount:i], path[i])
			copiedCount = i + 1
		}
	}
	return escaped.String() + path[copiedCount:]
}

var needsEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c <= ' ' || c >= '~' || strings.ContainsRune("\"#%<>?[\\]^`{|}", rune(c))
	}
	return table
}()
