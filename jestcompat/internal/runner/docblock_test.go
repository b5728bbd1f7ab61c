package runner

import (
	"reflect"
	"testing"
)

func TestParsePragmas(t *testing.T) {
	type pragmas = map[string][]string
	for _, test := range []struct {
		parse    func(string) pragmas
		text     string
		expected pragmas
	}{
		{parseJestPragmas, "/** @jest-environment jsdom */", pragmas{"jest-environment": {"jsdom"}}},
		{parseJestPragmas, "\uFEFF#!/usr/bin/env node\r\n/**\r\n * @a\t1\r\n * @a 2\r\n * @b\r\n */", pragmas{"a": {"1", "2"}, "b": {""}}},
		{parseJestPragmas, "/**\n * @a {\n * \"b\": 1}\n *\n * prose\n */", pragmas{"a": {`{ "b": 1}`}}},
		{parseJestPragmas, "/** @a https://example.com // comment */", pragmas{"a": {"https://example.com"}}},
		{parseJestPragmas, "f(); /** @a 1 */", nil},
		{parseJestPragmas, "// @a 1", nil},
		{parseVitestPragmas, "f();\n// @vitest-environment jsdom\r\n", pragmas{"jest-environment": {"jsdom"}}},
		{parseVitestPragmas, "/** @jest-environment-options {}*/ f()", pragmas{"jest-environment-options": {"{}"}}},
		{parseVitestPragmas, "/** @a 1 */", nil},
	} {
		if actual := test.parse(test.text); !reflect.DeepEqual(actual, test.expected) {
			t.Errorf("%q: got %q, expected %q", test.text, actual, test.expected)
		}
	}
}
