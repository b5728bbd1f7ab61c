package specs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// loopbackPrelude declares serve, which makes a server listen on loopback and returns its port.
// The server and its idle HTTP connections are unreferenced, so the program does not wait for a keep-alive timeout.
const loopbackPrelude = `
import { once } from 'node:events'; import http from 'node:http'; import net from 'node:net'; import { text } from 'node:stream/consumers';
const host = '127.0.0.1';
async function serve(server) {
	server.prependListener('request', ({ socket }, response) => response.on('finish', () => socket.unref()));
	await once(server.listen(0, host).unref(), 'listening');
	return server.address().port;
}
`

// createCertificatePrelude returns JavaScript that declares identity: a key and a self-signed certificate for localhost and 127.0.0.1.
func createCertificatePrelude() string {
	GinkgoHelper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Expect(err).NotTo(HaveOccurred())
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	Expect(err).NotTo(HaveOccurred())
	private, err := x509.MarshalPKCS8PrivateKey(key)
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("const identity = { key: %q, cert: %q };\n",
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}

// expectOutputOnLoopback is expectOutput for a realm that is granted 127.0.0.1 and nothing else.
func expectOutputOnLoopback(prelude string) func(source, expected string) {
	return func(source, expected string) {
		files := tree{"main.mjs": builtinPrelude + loopbackPrelude + createCertificatePrelude() + prelude + source}
		options := sandbox.Options{FS: files.toFS(), Grants: sandbox.Grants{Hosts: []string{"127.0.0.1"}}}
		Expect(runInRealmAndGetOutput(options, "main.mjs")).To(Equal(strings.TrimPrefix(expected, "\n")))
	}
}

// expectOutputFromCommand is expectOutput through the command, which can start itself as process.execPath.
func expectOutputFromCommand(prelude string) func(source, expected string) {
	return func(source, expected string) {
		Expect(runSourceAndGetOutput(builtinPrelude + prelude + source)).To(Equal(strings.Split(strings.TrimPrefix(expected, "\n"), "\n")))
	}
}
