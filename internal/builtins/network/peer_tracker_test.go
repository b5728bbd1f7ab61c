package network

import (
	"testing"
)

func TestPeerTracker(t *testing.T) {
	for _, test := range []struct {
		name          string
		dialed        []Address
		acceptCount   int
		expectedLocal bool
	}{
		{"no connections", nil, 0, true},
		{"own port", []Address{{Host: "localhost", Port: 80}, {Host: "::1", Port: 80}}, 2, true},
		{"own Unix socket", []Address{{Path: "/socket"}}, 1, true},
		{"other port", []Address{{Host: "127.0.0.1", Port: 81}}, 0, false},
		{"other host", []Address{{Host: "example.com", Port: 80}}, 0, false},
		{"external client", []Address{{Host: "localhost", Port: 80}}, 2, false},
	} {
		tracker := &peerTracker{endpoints: map[string]bool{"80": true, "/socket": true}, acceptCount: test.acceptCount}
		for _, address := range test.dialed {
			tracker.recordDial(address)
		}
		if actual := tracker.areLocal(); actual != test.expectedLocal {
			t.Errorf("%s: areLocal() = %t, expected %t", test.name, actual, test.expectedLocal)
		}
	}
}
