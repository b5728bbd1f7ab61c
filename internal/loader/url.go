package loader

import (
	"path/filepath"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
)

const (
	builtinScheme = "node:"
	// hostScheme is the scheme of the modules of [Loader.Provide].
	hostScheme = "host:"
	fileScheme = "file:"
)

// hasScheme reports whether text starts with a URL scheme. A single letter before the colon is a Windows drive.
func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	return found && len(scheme) > 1 && unicode.IsLetter(rune(scheme[0])) && !strings.ContainsFunc(scheme, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+-.", r)
	})
}

// resolveURL is `new URL(reference, base).href`. base may be empty.
func resolveURL(reference, base string) (url string, ok bool) {
	parsed, err := whatwg.ParseRef(base, reference)
	if err != nil {
		return "", false
	}
	return parsed.Href(false), true
}

// resolveURLLikeSpecifier resolves a specifier that is a path or a URL against base. It fails for a bare specifier.
func resolveURLLikeSpecifier(specifier, base string) (url string, ok bool) {
	if !resolve.IsPath(specifier) && !hasScheme(specifier) {
		return "", false
	}
	return resolveURL(specifier, base)
}

// filenameToURL returns the URL for what CommonJS calls a filename: a path, a URL, or the name of a built-in module.
func filenameToURL(filename string) string {
	switch {
	case hasScheme(filename):
		return filename
	case filepath.IsAbs(filename):
		return fileurl.FromPath(filename)
	}
	return builtinScheme + filename
}
