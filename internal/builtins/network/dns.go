package network

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// LoadDNS returns the exports of node:dns, which implements only lookup.
func LoadDNS(h *builtins.Host) goja.Value {
	return h.LoadScript(dnsLibrary, "dns.js", h.BindNatives(dnsNatives))
}

var dnsNatives = map[string]builtins.Function{"lookup": lookupHost}

// lookupHost(hostname, family, callback) calls callback with an error, or with null and an array of { address, family }.
func lookupHost(h *builtins.Host, call goja.FunctionCall) goja.Value {
	address := Address{Host: call.Argument(0).String(), Family: int(call.Argument(1).ToInteger())}
	access := GetAccess(h)
	callback := call.Argument(2)
	h.Loop.RunInGoroutine("GetAddrInfoReqWrap", func(ctx context.Context) func() {
		addresses, err := access.Lookup(ctx, address)
		return func() {
			if err != nil {
				h.Call(callback, nil, NewSystemError(h.VM, err, "getaddrinfo", address))
				return
			}
			records := make([]goja.Value, len(addresses))
			for i, ip := range addresses {
				family := 6
				ip = ip.Unmap()
				if ip.Is4() {
					family = 4
				}
				records[i] = h.NewRecord("address", ip.String(), "family", family)
			}
			h.Call(callback, nil, goja.Null(), ecma.NewArray(h.Runtime, records))
		}
	}).MarkLocal()
	return nil
}
