package network

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// LoadTLS returns the exports of node:tls. A TLS session runs in Go, over any JavaScript duplex stream.
func LoadTLS(h *builtins.Host) goja.Value {
	return h.LoadScript(tlsLibrary, "tls.js", h.BindNatives(tlsNatives))
}

var tlsNatives = map[string]builtins.Function{"newContext": newSecureContext, "startTLS": startTLS}

// secureContext holds the certificates and the protocol versions for TLS sessions.
type secureContext struct {
	certificates []tls.Certificate
	// roots is nil to use the system's certificate authorities.
	roots                  *x509.CertPool
	minVersion, maxVersion uint16
}

var tlsVersions = map[string]uint16{"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13}

// newSecureContext(cert, key, ca, minVersion, maxVersion) takes the first three as PEM strings, which are empty if omitted.
func newSecureContext(h *builtins.Host, call goja.FunctionCall) goja.Value {
	readBytes := func(index int) []byte { return []byte(call.Argument(index).String()) }
	c := &secureContext{minVersion: tlsVersions[string(readBytes(3))], maxVersion: tlsVersions[string(readBytes(4))]}
	if c.minVersion == 0 || c.maxVersion == 0 {
		panic(h.NewError("TypeError", "ERR_TLS_INVALID_PROTOCOL_VERSION", "%q to %q is not a valid range of TLS protocol versions", readBytes(3), readBytes(4)))
	}
	if len(readBytes(0)) > 0 && len(readBytes(1)) > 0 {
		pair, err := tls.X509KeyPair(readBytes(0), readBytes(1))
		if err != nil {
			panic(h.NewError("Error", "ERR_OSSL_UNSUPPORTED", "%s", err))
		}
		c.certificates = []tls.Certificate{pair}
	}
	if len(readBytes(2)) > 0 {
		c.roots = x509.NewCertPool()
		c.roots.AppendCertsFromPEM(readBytes(2))
	}
	return h.ToValue(c)
}

// startTLS(context, options, transport, callback) starts a handshake and returns the socket's _handle. callback receives an error, or
// null and the session's details. As in Node, the handshake completes even if the peer's certificate is not valid: socket.js decides
// whether to reject it.
func startTLS(h *builtins.Host, call goja.FunctionCall) goja.Value {
	c := call.Argument(0).Export().(*secureContext)
	options := call.Argument(1)
	callback := call.Argument(3)
	config := &tls.Config{
		Certificates: c.certificates, MinVersion: c.minVersion, MaxVersion: c.maxVersion, InsecureSkipVerify: true,
		ServerName: ecma.Get(options, "servername").String(), SessionTicketsDisabled: true,
		NextProtos: ecma.ToTexts(ecma.ListElements(ecma.Get(options, "protocols"))),
	}
	if ecma.Get(options, "requestCert").ToBoolean() {
		config.ClientAuth = tls.RequestClientCert
	}
	transport := &transportConn{host: h, transport: call.Argument(2), dataAvailable: make(chan struct{}, 1)}
	conn := tls.Client(transport, config)
	usage := x509.ExtKeyUsageServerAuth
	if ecma.Get(options, "isServer").ToBoolean() {
		conn = tls.Server(transport, config)
		usage = x509.ExtKeyUsageClientAuth
	}
	transport.stream = NewStream(h, "TLSWrap", tlsSession{conn})
	transport.stream.Go(func() func() {
		if err := conn.Handshake(); err != nil {
			return func() { h.Call(callback, nil, NewTLSError(h.VM, err)) }
		}
		state := conn.ConnectionState()
		err := c.verifyChain(state.PeerCertificates, usage)
		return func() { h.Call(callback, nil, goja.Null(), newSessionObject(h, state, err)) }
	})
	return transport.stream.NewHandleObject(map[string]builtins.Function{"feed": transport.feed})
}

// tlsSession overrides Close to send no close_notify alert, because that write would wait for the loop, which is the caller.
type tlsSession struct{ *tls.Conn }

func (tlsSession) Close() error { return nil }

func (c *secureContext) verifyChain(chain []*x509.Certificate, usage x509.ExtKeyUsage) error {
	if len(chain) == 0 {
		return errors.New("the peer sent no certificate")
	}
	options := x509.VerifyOptions{Roots: c.roots, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{usage}}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err
}

// newSessionObject returns the negotiated parameters, with an error property if verifyErr is not nil.
func newSessionObject(h *builtins.Host, state tls.ConnectionState, verifyErr error) goja.Value {
	session := h.NewRecord("protocol", strings.Replace(tls.VersionName(state.Version), " ", "v", 1), "cipher", tls.CipherSuiteName(state.CipherSuite),
		"alpnProtocol", state.NegotiatedProtocol, "servername", state.ServerName)
	if len(state.PeerCertificates) > 0 {
		ecma.Define(session, "certificate", newCertificateObject(h, state.PeerCertificates[0]))
	}
	if verifyErr != nil {
		ecma.Define(session, "error", NewTLSError(h.VM, verifyErr))
	}
	return session
}
