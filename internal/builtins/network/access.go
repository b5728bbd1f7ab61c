package network

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/vfs"
)

// Access performs network operations subject to a realm's grant. It is safe for concurrent use.
type Access struct {
	allow func(host string, port int) bool
	// allowUnixSockets is true if the realm may access the entire file system, because a Unix socket is also a file.
	allowUnixSockets bool
	peers            *peerTracker
}

var peersSlot = engine.NewRealmSlot[*peerTracker]()

// GetAccess returns the realm's Access. Call it inside the VM.
func GetAccess(h *builtins.Host) Access {
	tracked := peersSlot.GetOrCreate(h.VM, func() *peerTracker { return &peerTracker{endpoints: map[string]bool{}} })
	return Access{h.AllowHost, h.FS == vfs.Disk(), tracked}
}

// IsLocal reports whether both ends of every connection so far belong to the realm.
func (a Access) IsLocal() bool { return a.peers.areLocal() }

// Address is a host and a port, or else the absolute path of a Unix socket.
type Address struct {
	Host string
	Port int
	Path string
	// Family is 4 or 6 to use only that version of IP, and otherwise 0.
	Family int
}

func (a Address) networkName() string {
	switch {
	case a.Path != "":
		return "unix"
	case a.Family != 0:
		return "tcp" + strconv.Itoa(a.Family)
	default:
		return "tcp"
	}
}

func (a Address) String() string {
	return cmp.Or(a.Path, net.JoinHostPort(a.Host, strconv.Itoa(a.Port)))
}

// checkGrant returns an error if the grant does not permit address. The grant sees a Unix socket as its path with port 0, and an empty
// host as 0.0.0.0.
func (a Access) checkGrant(address Address) error {
	name := cmp.Or(address.Path, address.Host, "0.0.0.0")
	if a.allow == nil || !a.allow(name, address.Port) {
		return vfs.AccessDenied("no network access to " + name + " was granted")
	}
	if address.Path != "" && !a.allowUnixSockets {
		return vfs.AccessDenied("a Unix socket requires a grant of the entire file system")
	}
	return nil
}

// Dial connects to an address. local may be nil.
func (a Access) Dial(ctx context.Context, address Address, local net.Addr) (net.Conn, error) {
	if err := a.checkGrant(address); err != nil {
		return nil, err
	}
	dialer := net.Dialer{LocalAddr: local, KeepAlive: -1}
	undoRecord := a.peers.recordDial(address)
	conn, err := dialer.DialContext(ctx, address.networkName(), address.String())
	if err != nil {
		undoRecord()
	}
	return conn, err
}

// Listen binds address. An empty host means all interfaces.
func (a Access) Listen(address Address) (net.Listener, error) {
	if err := a.checkGrant(address); err != nil {
		return nil, err
	}
	if ip, err := netip.ParseAddr(address.Host); err == nil && ip.Is4() {
		address.Family = 4 // Otherwise Go listens on IPv6 too for 0.0.0.0.
	}
	config := net.ListenConfig{KeepAlive: -1}
	listener, err := config.Listen(context.Background(), address.networkName(), address.String())
	if err != nil {
		return nil, err
	}
	return a.peers.trackListener(listener), nil
}

// Lookup resolves address.Host. The grant must permit that host with port 0.
func (a Access) Lookup(ctx context.Context, address Address) ([]netip.Addr, error) {
	if err := a.checkGrant(address); err != nil {
		return nil, err
	}
	return net.DefaultResolver.LookupNetIP(ctx, strings.Replace(address.networkName(), "tcp", "ip", 1), address.Host)
}
