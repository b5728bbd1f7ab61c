package network

import (
	"net"
	"net/netip"
	"strconv"
	"sync"
)

// peerTracker records whether a realm has connected only to its own servers. Data on such connections contains no external timestamp,
// so the realm's clock need not be synchronized with the wall clock.
type peerTracker struct {
	mutex sync.Mutex
	// endpoints holds the port or the path of each open listener.
	endpoints map[string]bool
	// If acceptCount exceeds selfDialCount, a connection came from outside the realm.
	selfDialCount, acceptCount int
	dialedExternal             bool
}

func (p *peerTracker) withLock(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
}

func (p *peerTracker) areLocal() (local bool) {
	p.withLock(func() { local = !p.dialedExternal && p.acceptCount <= p.selfDialCount })
	return local
}

// recordDial must be called before dialing, because the accept can complete first. Call undo if the dial fails.
func (p *peerTracker) recordDial(address Address) (undo func()) {
	endpoint := address.Path
	if endpoint == "" && isLoopback(address.Host) {
		endpoint = strconv.Itoa(address.Port)
	}
	undo = func() {}
	p.withLock(func() {
		if !p.endpoints[endpoint] {
			p.dialedExternal = true
			return
		}
		p.selfDialCount++
		undo = func() { p.withLock(func() { p.selfDialCount-- }) }
	})
	return undo
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// trackedListener reports the connections that it accepts to a peerTracker.
type trackedListener struct {
	net.Listener
	peers    *peerTracker
	endpoint string
}

func (p *peerTracker) trackListener(listener net.Listener) net.Listener {
	endpoint := listener.Addr().String()
	if tcp, ok := listener.Addr().(*net.TCPAddr); ok {
		endpoint = strconv.Itoa(tcp.Port)
	}
	p.withLock(func() { p.endpoints[endpoint] = true })
	return trackedListener{listener, p, endpoint}
}

func (l trackedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.peers.withLock(func() { l.peers.acceptCount++ })
	}
	return conn, err
}

func (l trackedListener) Close() error {
	l.peers.withLock(func() { delete(l.peers.endpoints, l.endpoint) })
	return l.Listener.Close()
}
