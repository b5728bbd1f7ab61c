package node

import (
	"maps"
	"strings"
	"testing"
)

// The expected values are the results of url.parse in Node 26, without null fields, path and href.
func TestParseLegacyURL(t *testing.T) {
	for _, test := range []struct {
		text              string
		slashesDenoteHost bool
		expected          map[string]any
	}{
		{"HTTP://u%40:p@Example.COM:8080/a b?q=1#h", false, map[string]any{"protocol": "http:", "slashes": true, "auth": "u@:p", "host": "example.com:8080", "port": "8080", "hostname": "example.com", "hash": "#h", "search": "?q=1", "query": "q=1", "pathname": "/a%20b"}},
		{"/a?b", false, map[string]any{"search": "?b", "query": "b", "pathname": "/a"}},
		{"//host/a", false, map[string]any{"pathname": "//host/a"}},
		{"//host/a", true, map[string]any{"slashes": true, "host": "host", "hostname": "host", "pathname": "/a"}},
		{"http://[::1]:80", false, map[string]any{"protocol": "http:", "slashes": true, "host": "[::1]:80", "port": "80", "hostname": "::1", "pathname": "/"}},
		{`http:\\host\a?\`, false, map[string]any{"protocol": "http:", "slashes": true, "host": "host", "hostname": "host", "search": "?%5C", "query": "%5C", "pathname": "/a"}},
		{"mailto:a@example.com", false, map[string]any{"protocol": "mailto:", "auth": "a", "host": "example.com", "hostname": "example.com"}},
		{"javascript:alert(1)", false, map[string]any{"protocol": "javascript:", "pathname": "alert(1)"}},
		{" http://münchen.example ", false, map[string]any{"protocol": "http:", "slashes": true, "host": "xn--mnchen-3ya.example", "hostname": "xn--mnchen-3ya.example", "pathname": "/"}},
	} {
		actual, ok := parseLegacyURL(test.text, test.slashesDenoteHost)
		if !ok || !maps.Equal(actual, test.expected) {
			t.Errorf("parseLegacyURL(%q, %t) = %v, %t, expected %v", test.text, test.slashesDenoteHost, actual, ok, test.expected)
		}
	}
}

func TestParseLegacyURLRejectsInvalidHost(t *testing.T) {
	for _, text := range []string{"http://a\x00b/", "http://a[b/"} {
		if fields, ok := parseLegacyURL(text, false); ok {
			t.Errorf("parseLegacyURL(%q) = %v, expected a failure", text, fields)
		}
	}
}

// FuzzParseLegacyURL checks that no input panics, and that a host name never contains a delimiter.
func FuzzParseLegacyURL(f *testing.F) {
	f.Add("http://user:password@example.com:80/a?b#c", false)
	f.Add("//[::1]:80", true)
	f.Fuzz(func(t *testing.T, text string, slashesDenoteHost bool) {
		fields, _ := parseLegacyURL(text, slashesDenoteHost)
		if hostname, _ := fields["hostname"].(string); strings.ContainsAny(hostname, "/?#@") {
			t.Errorf("parseLegacyURL(%q) has the host name %q", text, hostname)
		}
	})
}
