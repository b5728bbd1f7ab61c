package jestcompat

import (
	"slices"
	"strings"
	"testing"

	"github.com/cloche/cloche/mocking"
)

func TestShardIncludesFile(t *testing.T) {
	for shard, expected := range map[Shard][]int{
		{}:     {0, 1, 2, 3, 4},
		{1, 1}: {0, 1, 2, 3, 4},
		{1, 2}: {0, 2, 4},
		{2, 2}: {1, 3},
		{6, 6}: {},
	} {
		actual := slices.DeleteFunc([]int{0, 1, 2, 3, 4}, func(index int) bool { return !shard.includesFile(index) })
		if !slices.Equal(actual, expected) {
			t.Errorf("%+v: got %v, expected %v", shard, actual, expected)
		}
	}
}

func TestParseShard(t *testing.T) {
	for _, test := range []struct {
		text          string
		expected      Shard
		expectedError string
	}{
		{text: "2/5", expected: Shard{Index: 2, Count: 5}},
		{text: "2", expectedError: `--shard takes an index and a count, such as 2/5, not "2"`},
		{text: "1/0", expectedError: `--shard takes an index and a count, such as 2/5, not "1/0"`},
		{text: "0/4", expectedError: "--shard 0/4: the index must be between 1 and 4"},
		{text: "5/4", expectedError: "--shard 5/4: the index must be between 1 and 4"},
	} {
		shard, err := parseShard(test.text)
		actualError := ""
		if err != nil {
			actualError = err.Error()
		}
		if shard != test.expected || actualError != test.expectedError {
			t.Errorf("%s: got %+v and %q, expected %+v and %q", test.text, shard, actualError, test.expected, test.expectedError)
		}
	}
}

func TestInvalidOptions(t *testing.T) {
	for expected, options := range map[string]Options{
		`the isolation mode must be "file" or "test", not "suite"`:           {Isolate: "suite"},
		"Shard.Index is 3: it must be between 1 and Shard.Count, which is 2": {Shard: Shard{Index: 3, Count: 2}},
		"Mocks and Extend cannot be combined with Worker":                    {Mocks: map[string]mocking.Exports{}, Worker: []string{"worker"}},
	} {
		_, err := Run(t.Context(), options)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got the error %v, expected %q", err, expected)
		}
	}
}
