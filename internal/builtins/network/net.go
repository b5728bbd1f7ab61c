package network

import (
	"net"
	"net/netip"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// LoadNet returns the exports of node:net.
func LoadNet(h *builtins.Host) goja.Value {
	return h.LoadScript(netLibrary, "net.js", h.BindNatives(netNatives))
}

var netNatives = map[string]builtins.Function{"connect": connectSocket, "listen": openListener, "isIP": getIPVersion}

// readAddress converts { host, port, path, family } to an Address.
func readAddress(h *builtins.Host, options goja.Value) Address {
	if path := ecma.Get(options, "path"); path.ToBoolean() {
		return Address{Path: h.Abs(path.String())}
	}
	address := Address{Port: int(ecma.Get(options, "port").ToInteger())}
	if host := ecma.Get(options, "host"); host.ToBoolean() {
		address.Host = host.String()
	}
	if family := ecma.Get(options, "family").ToInteger(); family == 4 || family == 6 {
		address.Family = int(family)
	}
	return address
}

// connectSocket(options, callback) starts connecting, and returns the socket's _handle.
func connectSocket(h *builtins.Host, call goja.FunctionCall) goja.Value {
	options := call.Argument(0)
	var local net.Addr
	if ip, port := ecma.Get(options, "localAddress"), ecma.Get(options, "localPort"); ip.ToBoolean() || port.ToBoolean() {
		local = &net.TCPAddr{IP: net.ParseIP(ip.String()), Port: int(port.ToInteger())}
	}
	stream := NewStream(h, "TCPSocketWrap", nil)
	stream.connect(readAddress(h, options), local, call.Argument(1))
	return stream.NewHandleObject(nil)
}

// getIPVersion implements net.isIP.
func getIPVersion(h *builtins.Host, call goja.FunctionCall) goja.Value {
	switch ip, err := netip.ParseAddr(call.Argument(0).String()); {
	case err != nil:
		return h.ToValue(0)
	case ip.Is4():
		return h.ToValue(4)
	default:
		return h.ToValue(6)
	}
}
