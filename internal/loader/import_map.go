package loader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/vmmodules"
)

// ImportMap is a browser's import map.
//
// https://html.spec.whatwg.org/multipage/webappapis.html#import-maps
type ImportMap struct {
	baseURL string
	// scopes is indexed by URL prefix. The top-level imports have the prefix "".
	scopes map[string]specifierMap
	// prefixes holds the keys of scopes in descending order, so each comes before its own prefixes.
	prefixes []string
}

// ParseImportMap parses the JSON text of an import map, whose relative URLs are relative to baseURL.
func ParseImportMap(text []byte, baseURL string) (*ImportMap, error) {
	var imports map[string]string
	var scopes map[string]map[string]string
	if err := resolve.DecodeJSONObject(text, resolve.JSONFields{"imports": &imports, "scopes": &scopes}); err != nil {
		return nil, fmt.Errorf("invalid import map: %w", err)
	}
	m := &ImportMap{baseURL: baseURL, scopes: map[string]specifierMap{"": newSpecifierMap(imports, baseURL)}}
	for prefix, imports := range scopes {
		if url, ok := resolveURL(prefix, baseURL); ok {
			m.scopes[url] = newSpecifierMap(imports, baseURL)
		}
	}
	m.prefixes = slices.Sorted(maps.Keys(m.scopes))
	slices.Reverse(m.prefixes)
	return m, nil
}

// MapSpecifier returns the URL to which the map sends specifier in the module at parentURL, or
// specifier itself if no entry matches. It fails if the matching entry is invalid, which blocks the specifier.
func (m *ImportMap) MapSpecifier(specifier, parentURL string) (string, error) {
	normalized := normalizeSpecifier(specifier, cmp.Or(parentURL, m.baseURL))
	for _, prefix := range m.prefixes {
		if prefix != "" && !matchesKey(prefix, parentURL) {
			continue
		}
		switch url, found := m.scopes[prefix].applyLongestKey(normalized); {
		case url != "":
			return url, nil
		case found:
			return "", vmmodules.Errorf("TypeError", "ERR_INVALID_MODULE_SPECIFIER", "The import map blocks %q", specifier)
		}
	}
	return specifier, nil
}

// specifierMap maps a normalized specifier to a URL, or to "" if it is blocked.
type specifierMap map[string]string

func newSpecifierMap(imports map[string]string, baseURL string) specifierMap {
	normalized := specifierMap{}
	for key, target := range imports {
		url := normalizeSpecifier(target, baseURL)
		if !hasScheme(url) || strings.HasSuffix(key, "/") && !strings.HasSuffix(url, "/") {
			url = ""
		}
		normalized[normalizeSpecifier(key, baseURL)] = url
	}
	return normalized
}

// normalizeSpecifier converts specifier to a URL, unless it is bare.
func normalizeSpecifier(specifier, baseURL string) string {
	if url, ok := resolveURLLikeSpecifier(specifier, baseURL); ok {
		return url
	}
	return specifier
}

// matchesKey reports whether text equals key, or starts with a key that ends with a slash.
func matchesKey(key, text string) bool {
	return key == text || strings.HasSuffix(key, "/") && strings.HasPrefix(text, key)
}

// applyLongestKey applies the longest key that matches specifier. If found is true and url is empty, the specifier is blocked.
func (m specifierMap) applyLongestKey(specifier string) (url string, found bool) {
	var longest string
	for key := range m {
		if matchesKey(key, specifier) && len(key) > len(longest) {
			longest = key
		}
	}
	found = longest != ""
	target := m[longest]
	if !found || target == "" || longest == specifier {
		return target, found
	}
	// The rest of the specifier must not use ".." to leave the target.
	if url, ok := resolveURL(specifier[len(longest):], target); ok && strings.HasPrefix(url, target) {
		return url, true
	}
	return "", true
}
