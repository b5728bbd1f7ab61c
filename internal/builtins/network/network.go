// Package network implements node:net, node:tls and node:dns, and the sockets that other built-ins use.
//
// [Access] is the only code that dials, listens or resolves a host name, so a realm's network grant applies to every API.
// [Stream] connects a blocking Go connection to the event loop; it backs sockets, pipes, fetch and WebSocket.
// [NewSystemError] and [NewTLSError] convert Go's errors to Node's.
package network

import (
	"embed"

	"github.com/cloche/cloche/internal/builtins"
)

//go:embed js
var scriptFiles embed.FS

var (
	dnsLibrary = builtins.NewLibrary("node:dns", scriptFiles, "js/dns")
	netLibrary = builtins.NewLibrary("node:net", scriptFiles, "js/net")
	tlsLibrary = builtins.NewLibrary("node:tls", scriptFiles, "js/tls")
)
