package cli

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"time"

	"github.com/cloche/cloche/hotreload"
)

const (
	defaultHost = "127.0.0.1"
	defaultPort = "3000"
)

// fetchServer is the HTTP server of cloche dev for an entry with `export default { fetch }`.
type fetchServer struct {
	hostFlag, portFlag string

	// server listens at address. Both are zero while nothing is served.
	server  *http.Server
	address string
}

// selectAddress returns the address to listen at, or "" if exported is nil.
// The flags take precedence over exported, and that over the variable PORT in env.
func (s *fetchServer) selectAddress(exported *hotreload.Address, env map[string]string) string {
	if exported == nil {
		return ""
	}
	return net.JoinHostPort(cmp.Or(s.hostFlag, exported.Hostname, defaultHost), cmp.Or(s.portFlag, exported.Port, env["PORT"], defaultPort))
}

// listenAt serves handler at address instead of at the previous address. An empty address only stops the server.
func (s *fetchServer) listenAt(address string, handler http.Handler) {
	if address == s.address {
		return
	}
	s.stopListening()
	if address == "" {
		return
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		printStatus("cannot serve the default export: %v", err)
		return
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	s.server = server
	s.address = address
	go func() { _ = server.Serve(listener) }()
	printStatus("serving http://%s", listener.Addr())
}

// stopListening returns once the listener is closed. The requests in flight finish in the background.
func (s *fetchServer) stopListening() {
	server := s.server
	if server == nil {
		return
	}
	listenerClosed := make(chan struct{})
	server.RegisterOnShutdown(func() { close(listenerClosed) })
	go func() { _ = server.Shutdown(context.Background()) }()
	<-listenerClosed
	s.server = nil
	s.address = ""
}
