package dialect

import "testing"

func TestHas(t *testing.T) {
	for _, test := range []struct {
		feature  Feature
		dialect  Dialect
		expected bool
	}{
		{Feature{jest: since(30, 4)}, Dialect{Jest, 30, 3}, false},
		{Feature{jest: since(30, 4)}, Dialect{Jest, 30, 4}, true},
		{Feature{vitest: since(3, 2)}, Dialect{Vitest, 4, 0}, true},
		{Feature{vitest: before(4, 0)}, Dialect{Vitest, 3, highestNumber}, true},
		{Feature{vitest: before(4, 0)}, Dialect{Vitest, 4, 0}, false},
		{Feature{vitest: since(3, 0).until(4, 1)}, Dialect{Vitest, 2, 9}, false},
		{Feature{vitest: since(3, 0).until(4, 1)}, Dialect{Vitest, 4, 0}, true},
		{Feature{vitest: since(3, 0).until(4, 1)}, Dialect{Vitest, 4, 1}, false},
		{Feature{jest: always}, Dialect{Jest, 26, 0}, true},
		{Feature{jest: always}, Dialect{Vitest, 5, 0}, false},
	} {
		if actual := test.dialect.Has(test.feature); actual != test.expected {
			t.Errorf("%v with %+v: got %v, expected %v", test.dialect, test.feature, actual, test.expected)
		}
	}
}

// FuzzForVersion checks that any text selects a version that the feature table describes.
func FuzzForVersion(f *testing.F) {
	for _, seed := range []string{"29.3.1", "npm:jest@^31", ">=27 <30 || 1 - 2", "workspace:", "18446744073709551615.0.0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for runner, majors := range supportedMajors {
			if actual, _ := ForVersion(runner, text); actual.Major < majors.oldest || actual.Major > majors.newest {
				t.Errorf("%q selects %v, which is not supported", text, actual)
			}
		}
	})
}
