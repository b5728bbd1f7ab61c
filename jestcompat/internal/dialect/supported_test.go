package dialect

import "testing"

func TestForVersion(t *testing.T) {
	const last = highestNumber
	for _, test := range []struct {
		text        string
		expected    Dialect
		isSupported bool
	}{
		{"29.3.1", Dialect{Jest, 29, 3}, true},
		{"=27.5.1", Dialect{Jest, 27, 5}, true},
		{"^29.0.0", Dialect{Jest, 29, last}, true},
		{"28.x", Dialect{Jest, 28, last}, true},
		{">=27 <30", Dialect{Jest, 29, last}, true},
		{"^27.0.0 || ^28.0.0", Dialect{Jest, 28, last}, true},
		{"26 - 28", Dialect{Jest, 28, last}, true},
		{">=27", Dialect{Jest, 30, last}, true},
		{"npm:jest@^29.7.0", Dialect{Jest, 29, last}, true},
		{"~4.0.18", Dialect{Vitest, 4, 0}, true},
		{"5.0.0-beta.2", Dialect{Vitest, 5, 0}, true},
		{"workspace:*", Dialect{Vitest, 5, last}, true},
		{"catalog:", Dialect{Vitest, 5, last}, true},
		{"latest", Dialect{Vitest, 5, last}, true},
		{"", Dialect{Vitest, 5, last}, true},
		{"^24.9.0", Dialect{Jest, 26, 0}, false},
		{"31.0.0", Dialect{Jest, 30, last}, false},
		{"^0.34.6", Dialect{Vitest, 1, 0}, false},
		{"^6.0.0", Dialect{Vitest, 5, last}, false},
	} {
		actual, isSupported := ForVersion(test.expected.Runner, test.text)
		if actual != test.expected || isSupported != test.isSupported {
			t.Errorf("%q: got %v and %v, expected %v and %v", test.text, actual, isSupported, test.expected, test.isSupported)
		}
	}
}
