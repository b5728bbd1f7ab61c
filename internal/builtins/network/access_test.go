package network

import (
	"testing"
)

func TestCheckGrant(t *testing.T) {
	for _, test := range []struct {
		name          string
		access        Access
		address       Address
		expectedError string
	}{
		{"no grant", Access{}, Address{Host: "localhost", Port: 80}, "no network access to localhost was granted"},
		{"granted host", Access{allow: allowOnly("localhost", 80)}, Address{Host: "localhost", Port: 80}, ""},
		{"other port", Access{allow: allowOnly("localhost", 80)}, Address{Host: "localhost", Port: 81}, "no network access to localhost was granted"},
		{"all interfaces", Access{allow: allowOnly("localhost", 80)}, Address{Port: 80}, "no network access to 0.0.0.0 was granted"},
		{"Unix socket", Access{allow: allowOnly("/socket", 0), allowUnixSockets: true}, Address{Path: "/socket"}, ""},
		{"Unix socket without files", Access{allow: allowOnly("/socket", 0)}, Address{Path: "/socket"}, "a Unix socket requires a grant of the entire file system"},
	} {
		actual := ""
		if err := test.access.checkGrant(test.address); err != nil {
			actual = err.Error()
		}
		if actual != test.expectedError {
			t.Errorf("%s: error %q, expected %q", test.name, actual, test.expectedError)
		}
	}
}

func allowOnly(allowedHost string, allowedPort int) func(string, int) bool {
	return func(host string, port int) bool { return host == allowedHost && port == allowedPort }
}
