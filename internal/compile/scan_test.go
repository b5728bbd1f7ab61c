package compile

import (
	"slices"
	"strings"
	"testing"
)

func TestScanModuleSyntax(t *testing.T) {
	// expectedMask is compared with each run of white space collapsed to one space.
	for _, test := range []struct {
		text, expectedMask string
		expectedSpecifiers []string
	}{
		{"import a, { b as c } from 'x'; f()", "0; f()", []string{"x"}},
		{"import 'x'\nimport * as a from 'x'\nimport 'y'", "0; 0; 0;", []string{"x", "y"}},
		{"import 'x'; import 'x' with { type: 'json' }", "0; 0;", []string{"x", "x"}},
		{`export * from '\x78'; export { a as "b c" } from 'y'`, "0; 0;", []string{"x", "y"}},
		{"export const a = 1", "0; const a = 1", nil},
		{"export default 1", "0;$d= 1", nil},
		{"export default class {}", "0;class $d {}", nil},
		{"export default function f() {}", "0; function f() {}", nil},
		{"import('x'); import.meta.url", "$mport('x'); $mport.meta.url", nil},
		{"a.import; 'import b'; /export/ // import c", "a.import; 'import b'; /export/ // import c", nil},
	} {
		result, scanErr := scanModuleSyntax(test.text)
		if scanErr != nil {
			t.Errorf("%q: unexpected error %v", test.text, *scanErr)
			continue
		}
		if mask := strings.Join(strings.Fields(result.masked), " "); mask != test.expectedMask {
			t.Errorf("%q: mask is %q, expected %q", test.text, mask, test.expectedMask)
		}
		var specifiers []string
		for _, request := range result.requests {
			specifiers = append(specifiers, request.Specifier)
		}
		if !slices.Equal(specifiers, test.expectedSpecifiers) {
			t.Errorf("%q: specifiers are %q, expected %q", test.text, specifiers, test.expectedSpecifiers)
		}
	}
}

func TestScanModuleSyntaxErrors(t *testing.T) {
	for text, expected := range map[string]scanError{
		"import a from":                      {13, "Unexpected end of input"},
		"import a 'x'":                       {9, "Unexpected token ''x''"},
		"import 'x' f()":                     {11, "Unexpected token 'f'"},
		"import { class } from 'x'":          {9, "Unexpected reserved word 'class'"},
		"import 'x' with { a: '1', a: '2' }": {26, "Import attributes have duplicate key 'a'"},
		`export { a as '\ud800' }`:           {14, "Invalid module export name: contains unpaired surrogate"},
	} {
		if _, actual := scanModuleSyntax(text); actual == nil || *actual != expected {
			t.Errorf("%q: error is %v, expected %v", text, actual, expected)
		}
	}
}

// The expected names are those that Node 26 detects.
func TestScanCommonJS(t *testing.T) {
	for _, test := range []struct {
		text                             string
		expectedNames, expectedReexports []string
	}{
		{`exports.a = 1; module.exports.b = 2; exports["c-d"] = 3`, []string{"a", "b", "c-d"}, nil},
		{"module.exports = { a, b: c, d: 1, e }", []string{"a", "b"}, nil},
		{`Object.defineProperty(exports, "a", { value: 1 })`, []string{"a"}, nil},
		{`Object.defineProperty(exports, "a", { enumerable: true, get() { return b.c } })`, []string{"a"}, nil},
		{`Object.defineProperty(exports, "a", { get() { return b() } })`, nil, nil},
		{`module.exports = require("./dep.cjs")`, nil, []string{"./dep.cjs"}},
		{`module.exports = { ...require("./dep.cjs"), a }`, []string{"a"}, []string{"./dep.cjs"}},
		{`other.exports.a = 1; "exports.b = 1" // exports.c = 1`, nil, nil},
	} {
		actual := scanCommonJS(test.text)
		if !slices.Equal(actual.Names, test.expectedNames) || !slices.Equal(actual.Reexports, test.expectedReexports) {
			t.Errorf("%q: exports are %q, expected %q and %q", test.text, actual, test.expectedNames, test.expectedReexports)
		}
	}
}

// FuzzScan checks that no input makes either scanner panic, and that masking preserves every offset.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"import a, * as b from 'x' with { type: 'json' }; export default async function* () {}",
		"export { a as 'b' }; export * as c from 'x'; import(", "module.exports = { ...require('x'), a: b }",
		"var a = require('x'); Object.keys(a).forEach(function () { exports })",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scanCommonJS(text)
		result, scanErr := scanModuleSyntax(text)
		if scanErr == nil && len(result.masked) != len(text) {
			t.Errorf("%q was masked as %q, which has a different length", text, result.masked)
		}
	})
}
