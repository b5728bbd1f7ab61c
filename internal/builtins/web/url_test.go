package web

import (
	"testing"
)

// The expected values are the results of URL and URLSearchParams in Node 26.

func TestSerializeOrigin(t *testing.T) {
	for _, test := range []struct {
		url, expected string
	}{
		{"https://example.com:443/a", "https://example.com"},
		{"ws://example.com:81", "ws://example.com:81"},
		{"blob:https://example.com/id", "https://example.com"},
		{"blob:ftp://example.com/id", "null"},
		{"file:///a", "null"},
		{"data:,a", "null"},
	} {
		parsed, err := urlParser.Parse(test.url)
		if err != nil {
			t.Fatal(err)
		}
		if actual := serializeOrigin(parsed); actual != test.expected {
			t.Errorf("origin of %s = %q, expected %q", test.url, actual, test.expected)
		}
	}
}

func TestAppendFormText(t *testing.T) {
	for _, test := range []struct {
		text, expected string
	}{
		{"a b+c", "a+b%2Bc"},
		{"*-._~", "*-._%7E"},
		{"é&=/", "%C3%A9%26%3D%2F"},
	} {
		if actual := string(appendFormText(nil, test.text)); actual != test.expected {
			t.Errorf("appendFormText(%q) = %q, expected %q", test.text, actual, test.expected)
		}
	}
}
