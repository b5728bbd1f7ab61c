package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("http", matchesNode, expectOutputOnLoopback(`
import https from 'node:https'; import { AsyncLocalStorage } from 'node:async_hooks'; import channels from 'node:diagnostics_channel'; import { HTTPParser } from '_http_common';
const get = 'GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n';
const printWire = (wire) => log(wire.replace(/Date: .*\r\n/g, '').replace(/:\d{4,5}/, '').replaceAll('\r\n', '|'));
async function printResponse(request, listener, options = {}) {
  const socket = net.connect(await serve(http.createServer(options, listener)), host);
  socket.write(request); printWire(await text(socket));
}
const waitForResponse = async (request) => (await once(request, 'response'))[0];`),
	Entry("selects the framing of a response from its body", `
		await printResponse(get, (req, res) => res.end('é'));
		await printResponse(get, (req, res) => { res.setHeader('a', [1, 2]).writeHead(201, { B: 3 }).addTrailers({ t: 1 }); res.end('x'); });
		await printResponse(get, (req, res) => res.writeHead(204).end('x'));
		await printResponse('GET / HTTP/1.0\r\n\r\n', (req, res) => { res.write('a'); res.end(); });`,
		`
HTTP/1.1 200 OK|Connection: close|Content-Length: 2||é
HTTP/1.1 201 Created|a: 1|a: 2|B: 3|Connection: close|Transfer-Encoding: chunked||1|x|0|t: 1||
HTTP/1.1 204 No Content|Connection: close||
HTTP/1.1 200 OK|Connection: close||a`),
	Entry("responds to pipelined requests in order", `
		let first;
		await printResponse('GET /1 HTTP/1.1\r\nHost: a\r\n\r\n' + get, (req, res) => { if (first) { res.end('2'); first.end('1'); } first = res; });`,
		`HTTP/1.1 200 OK|Connection: keep-alive|Keep-Alive: timeout=5|Content-Length: 1||1HTTP/1.1 200 OK|Connection: close|Content-Length: 1||2`),
	Entry("merges repeated headers, and reads chunks and trailers", `
		const head = 'Host: a\r\nHost: b\r\nCookie: a\r\ncookie: b\r\nX: 1\r\nX:  2 \r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\nConnection: close';
		await printResponse('POST / HTTP/1.1\r\n' + head + '\r\n\r\n2;x=y\r\nab\r\n0\r\nT: 1\r\n\r\n', async (req, res) => {
			log(await text(req), req.headers.host, req.headers.cookie, req.headers.x, req.trailers); res.end();
		});`,
		`
ab a a; b 1, 2 { t: '1' }
HTTP/1.1 100 Continue||HTTP/1.1 200 OK|Connection: close|Content-Length: 0||`),
	Entry("rejects malformed, ambiguous and oversized requests", `
		const start = 'POST / HTTP/1.1\r\nHost: a\r\n';
		for (const request of ['BAD ', 'GET / HTTP/1.1\nHost: a\n\n', start + 'A : b\r\n\r\n', start + 'Content-Length: 1\r\nContent-Length: 1\r\n\r\n',
			start + 'Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n', start + 'A: ' + 'a'.repeat(200) + '\r\n\r\n']) {
			await printResponse(request, () => log('served'), { maxHeaderSize: 128 });
		}`,
		`
HTTP/1.1 400 Bad Request|Connection: close||
HTTP/1.1 400 Bad Request|Connection: close||
HTTP/1.1 400 Bad Request|Connection: close||
HTTP/1.1 400 Bad Request|Connection: close||
HTTP/1.1 400 Bad Request|Connection: close||
HTTP/1.1 431 Request Header Fields Too Large|Connection: close||`),
	Entry("times out on incomplete headers", `
		await printResponse('GET / HTTP/1.1\r\n', () => {}, { headersTimeout: 200, connectionsCheckingInterval: 10 });`,
		`HTTP/1.1 408 Request Timeout|Connection: close||`),
	Entry("rejects line breaks in outgoing headers and paths", `
		const response = new http.ServerResponse({});
		for (const action of [() => response.setHeader('a', 'b\r\nc: d'), () => response.writeHead(200, { 'a\n': 1 }), () => response.writeHead(200, '\n'), () => http.get({ path: '/ b' })]) {
			log((await captureError(action)).split(':')[0]);
		}`,
		`
ERR_INVALID_CHAR
ERR_INVALID_HTTP_TOKEN
ERR_INVALID_CHAR
ERR_UNESCAPED_CHARACTERS`),
	Entry("writes a request, and reads a body that ends with the connection", `
		const port = await serve(net.createServer((peer) => peer.once('data', (wire) => { printWire(String(wire)); peer.end('HTTP/1.1 200 Fine\r\n\r\nbody'); })));
		const response = await waitForResponse(http.request({ port, host, method: 'post', auth: 'a:b', agent: false }).end('é'));
		log(response.statusMessage, await text(response));`,
		`
POST / HTTP/1.1|Host: 127.0.0.1|Authorization: Basic YTpi|Connection: close|Content-Length: 2||é
Fine body`),
	Entry("reports a server that closes early or sends invalid HTTP", `
		for (const answer of ['', 'nope', 'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab']) {
			const port = await serve(net.createServer((peer) => peer.once('data', () => peer.end(answer))));
			log(await captureError(async () => text(await waitForResponse(http.get({ port, host })))));
		}`,
		`
ECONNRESET: socket hang up
HPE_INVALID_CONSTANT: Parse Error: Expected HTTP/, RTSP/ or ICE/
ECONNRESET: aborted`),
	Entry("notifies client and server of an aborted request", `
		const server = http.createServer(), controller = new AbortController();
		const request = http.get({ port: await serve(server), host, signal: controller.signal });
		const [req, res] = await once(server, 'request'), { signal } = req;
		controller.abort(); log((await once(request, 'error'))[0].code);
		await once(signal, 'abort'); log(res.writableFinished);`,
		`
ABORT_ERR
false`),
	Entry("shares an agent's sockets, and keeps each request's async context", `
		const port = await serve(http.createServer((req, res) => res.end(String(req.socket.remotePort))));
		const agent = new http.Agent({ keepAlive: true, maxSockets: 2 }), storage = new AsyncLocalStorage();
		const sendRequest = (id) => storage.run(id, () => new Promise((resolve) => http.get({ port, host, agent }, (res) => resolve(text(res)))));
		log(new Set(await Promise.all([1, 2, 3, 4].map(sendRequest))).size);
		await new Promise(setImmediate);
		storage.run('own', () => { const req = http.get({ port, host, agent }, (res) => log(storage.getStore(), req.reusedSocket, res.resume().statusCode)); });`,
		`
2
own true 200`),
	Entry("passes the socket to the upgrade listener", `
		const server = http.createServer().on('upgrade', (req, socket) => { socket.write('HTTP/1.1 101 X\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\nhi'); socket.pipe(socket); });
		const [, socket, head] = await once(http.get({ port: await serve(server), host, headers: { Connection: 'upgrade', Upgrade: 'echo' } }), 'upgrade');
		log(head + await text(socket.end('!')));`,
		`hi!`),
	Entry("can be observed by patches and diagnostics channels", `
		const { emit } = http.Server.prototype;
		http.Server.prototype.emit = function (name, ...rest) { if (name === 'request') log('patched', rest[0].url); return emit.call(this, name, ...rest); };
		for (const name of ['server.request.start', 'client.response.finish']) channels.subscribe('http.' + name, () => log(name));
		await text(await waitForResponse(http.get({ port: await serve(http.createServer((req, res) => res.end())), host, path: '/a' })));`,
		`
server.request.start
patched /a
client.response.finish`),
	Entry("runs over a mock socket, whose owner parses the request", `
		class Mock extends net.Socket {
			write(chunk, encoding) {
			  const parser = new HTTPParser(); parser.initialize(HTTPParser.REQUEST, {});
			  parser[HTTPParser.kOnHeadersComplete] = (major, minor, headers, method, path) => { this.push('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n' + path); };
			  parser.execute(Buffer.from(chunk, encoding)); return true;
			}
		}
		log(await text(await waitForResponse(http.get({ path: '/m', createConnection: () => new Mock() }))));`,
		`/m`),
	Entry("serves and requests over TLS", `
		const port = await serve(https.createServer(identity, (req, res) => res.end('encrypted: ' + req.socket.encrypted)));
		log(await text(await waitForResponse(https.get({ port, host, ca: identity.cert, servername: 'localhost' }))));
		log((await once(https.get({ port, host, servername: 'localhost' }), 'error'))[0].code);`,
		`
encrypted: true
DEPTH_ZERO_SELF_SIGNED_CERT`),
)
