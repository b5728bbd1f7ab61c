package runner

import (
	"slices"
	"strings"
	"testing"
)

func TestParseDestructuredNames(t *testing.T) {
	for _, test := range []struct {
		source        string
		index         int
		expected      []string
		expectedError string
	}{
		{source: "() => {}"},
		{source: "({ a }) => {}", index: 1},
		{source: "({ a, b }) => {}", expected: []string{"a", "b"}},
		{source: "async function named({ a, }, use) {}", expected: []string{"a"}},
		{source: "([x, y], { a }) => {}", index: 1, expected: []string{"a"}},
		{source: `({ a: renamed, b = f(1, 2), "c": { d, e } }) => {}`, expected: []string{"a", "b", "c"}},
		{source: "({ a, /* b, */ c // d,\n}) => {}", expected: []string{"a", "c"}},
		{source: "(context) => {}", expectedError: `must destructure its context, as in ({ task }) => {}. Instead, received "context".`},
		{source: "async context => f({ a })", expectedError: `Instead, received "context".`},
		{source: "({ a, ...rest }) => {}", expectedError: `Rest parameters are not supported in fixtures, received "...rest".`},
	} {
		names, err := parseDestructuredNames(test.source, test.index)
		if !slices.Equal(names, test.expected) {
			t.Errorf("%s: got %q, expected %q", test.source, names, test.expected)
		}
		if (err != nil) != (test.expectedError != "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%s: got the error %v, expected %q", test.source, err, test.expectedError)
		}
	}
}

func FuzzParseDestructuredNames(f *testing.F) {
	f.Add(`async ({ a: b, "c": { d }, ...e }, use) => {}`, uint8(0))
	f.Add("x => /* ) */ (", uint8(1))
	f.Fuzz(func(t *testing.T, source string, index uint8) {
		names, err := parseDestructuredNames(source, int(index))
		if err != nil && names != nil || slices.Contains(names, "") {
			t.Errorf("got %q and the error %v", names, err)
		}
	})
}
