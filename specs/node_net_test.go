package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("net and tls", matchesNode, expectOutputOnLoopback(`
import dns from 'node:dns/promises'; import tls from 'node:tls';`),
	Entry("echo until the client ends", `
		const socket = net.connect(await serve(net.createServer((peer) => peer.pipe(peer))), host);
		log(socket.readyState); log(await text(socket.end('é')), socket.bytesRead, socket.bytesWritten);`,
		`
opening
é 2 2`),
	Entry("transfer more data than the kernel's buffers hold", `
		log((await text(net.connect(await serve(net.createServer((peer) => peer.end(Buffer.alloc(8e6)))), host))).length);`,
		`8000000`),
	Entry("send what was written just before a destroy", `
		log(await text(net.connect(await serve(net.createServer((peer) => { peer.write('last'); peer.destroy(); })), host)));`,
		`last`),
	Entry("report the system call and address that failed", `
		const server = net.createServer((peer) => peer.once('data', () => peer.resetAndDestroy())), port = await serve(server);
		log((await captureError(() => once(net.createServer().listen(port, host), 'listening'))).replace(port, 'PORT'));
		const socket = net.connect(port, host); socket.write('a'); log(await captureError(() => text(socket)));
		log(await captureError(() => net.connect(70000, host)));`,
		`
EADDRINUSE: listen EADDRINUSE: address already in use 127.0.0.1:PORT
ECONNRESET: read ECONNRESET
ERR_SOCKET_BAD_PORT: Port should be >= 0 and < 65536. Received type number (70000).`),
	Entry("report an idle socket, and close a server only after its connections", `
		const server = net.createServer((peer) => peer.resume()), socket = net.connect(await serve(server), host);
		await once(server, 'connection'); server.close(() => log('closed'));
		socket.setTimeout(1, () => { log('idle'); socket.end(); });`,
		`
idle
closed`),
	Entry("transfer a listening handle to another server", `
		const first = net.createServer((peer) => peer.end('first')), port = await serve(first);
		const second = net.createServer((peer) => peer.end('second')).listen(first._handle);
		await once(second, 'listening'); log(await text(net.connect(port, host))); second.unref();`,
		`second`),
	Entry("use a custom lookup function", `
		const port = await serve(net.createServer((peer) => peer.end('found')));
		log(await text(net.connect({ port, host: 'given.test', lookup: (name, options, done) => done(null, [{ address: host, family: 4 }]) })));
		log(await dns.lookup(host), ['1.2.3.4', '::1', '01.2.3.4'].map(net.isIP));`,
		`
found
{ address: '127.0.0.1', family: 4 } [ 4, 6, 0 ]`),
	Entry("upgrade an open socket to TLS", `
		const socket = net.connect(await serve(tls.createServer(identity, (peer) => peer.pipe(peer))), host);
		await once(socket, 'connect');
		const secure = tls.connect({ socket, ca: identity.cert, servername: 'localhost' });
		await once(secure, 'secureConnect'); log(secure.authorized, secure.getProtocol(), secure.getPeerCertificate().subject.CN);
		log((await text(secure.end(Buffer.alloc(3e5)))).length);`,
		`
true TLSv1.3 localhost
300000`),
	Entry("send nothing to a peer that is not trusted", `
		const port = await serve(tls.createServer(identity, (peer) => peer.on('error', () => {}).on('data', () => log('leaked'))));
		for (const options of [{ servername: 'localhost' }, { ca: identity.cert, servername: 'other.test' }]) {
			log((await once(tls.connect({ port, host, ...options }).end('secret'), 'error'))[0].code);
		}`,
		`
DEPTH_ZERO_SELF_SIGNED_CERT
ERR_TLS_CERT_ALTNAME_INVALID`),
)
