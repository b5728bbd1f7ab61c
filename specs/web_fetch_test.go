package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("fetch", matchesNode, expectOutputOnLoopback(`
import https from 'node:https'; import zlib from 'node:zlib';
const startServer = async (listener) => 'http://' + host + ':' + await serve(http.createServer(listener));
const echo = async (req, res) => res.end([req.method, req.url, req.headers['content-type'], req.headers.authorization, await text(req)].join('|'));
const captureCause = (promise) => promise.catch((error) => [error.message, error.cause.code ?? error.cause.message].join(': '));`),
	Entry("combines, sorts and validates headers", `
		const headers = new Headers([['B', ' 1 '], ['set-cookie', 'x'], ['b', '2'], ['Set-Cookie', 'y']]);
		log(headers.get('b'), headers.getSetCookie(), [...headers.keys()]);
		log(await captureError(() => headers.set('a b', 1))); log(await captureError(() => Response.error().headers.set('a', 1)));`,
		`
1, 2 [ 'x', 'y' ] [ 'b', 'set-cookie', 'set-cookie' ]
: Headers.set: "a b" is an invalid header name.
: immutable`),
	Entry("lets a body be read once, by each clone", `
		const response = Response.json({ a: 1 }), clone = response.clone();
		log(await response.json(), response.bodyUsed, await captureError(() => response.text()), await text(clone.body));
		const request = new Request('http://a', { method: 'put', body: 'x' });
		log(await new Request(request).text(), request.method, request.bodyUsed, await captureError(() => new Request('http://a', { body: 'x' })));`,
		`
{ a: 1 } true : Body is unusable: Body has already been read {"a":1}
x PUT true : Request with GET/HEAD method cannot have body.`),
	Entry("parses the FormData that it serializes", `
		const form = new FormData(); form.append('a"', 'é'); form.append('f', new File(['x'], 'dir/é.txt', { type: 'a/b' }));
		const copy = await new Response(form).formData(); log(copy.get('a"'), copy.get('f').name, copy.get('f').type, await copy.get('f').text());`,
		`é dir/é.txt a/b x`),
	Entry("sends each kind of body", `
		const url = await startServer(echo);
		for (const body of ['é', new URLSearchParams('a=b c'), new Blob(['x'], { type: 'a/b' }), ReadableStream.from([Buffer.from('a'), Buffer.from('b')])]) {
			log(await (await fetch(url + '/a|b?c d#e', { method: 'POST', body, duplex: 'half' })).text());
		}`,
		`
POST|/a|b?c%20d|text/plain;charset=UTF-8||é
POST|/a|b?c%20d|application/x-www-form-urlencoded;charset=UTF-8||a=b+c
POST|/a|b?c%20d|a/b||x
POST|/a|b?c%20d|||ab`),
	Entry("follows redirects, and sends no credentials to another origin", `
		const other = await startServer(echo), url = await startServer((req, res) => res.writeHead(req.url.slice(1), { location: other }).end());
		for (const status of [303, 307]) log(await (await fetch(url + '/' + status, { method: 'POST', body: 'x', headers: { authorization: 'secret' } })).text());
		log((await fetch(url + '/302', { redirect: 'manual' })).status, await captureCause(fetch(url + '/302', { redirect: 'error' })));
		log(await captureCause(fetch(await startServer((req, res) => res.writeHead(302, { location: '/' }).end()))));`,
		`
GET|/|||
POST|/|text/plain;charset=UTF-8||x
302 fetch failed: unexpected redirect
fetch failed: redirect count exceeded`),
	Entry("decompresses", `
		for (const [coding, compress] of [['gzip', zlib.gzipSync], ['deflate', zlib.deflateSync], ['deflate', zlib.deflateRawSync], ['br', zlib.brotliCompressSync]]) {
			log(await (await fetch(await startServer((req, res) => res.setHeader('content-encoding', coding).end(compress(coding))))).text());
		}`,
		`
gzip
deflate
deflate
br`),
	Entry("streams a response until it is aborted", `
		const controller = new AbortController();
		const reader = (await fetch(await startServer((req, res) => res.write('a')), { signal: controller.signal })).body.getReader();
		log((await reader.read()).value); controller.abort('enough'); await reader.read().catch(log);`,
		`
Uint8Array(1) [ 97 ]
enough`),
	Entry("reports the cause of a failure", `
		log(await captureCause(fetch(await startServer((req, res) => res.destroy()))));
		log(await captureCause(fetch(await startServer((req, res) => res.write('a', () => res.destroy()))).then((response) => response.text())));
		log(await captureError(() => fetch('/relative')));
		log(await captureCause(fetch('https://' + host + ':' + await serve(https.createServer(identity)))));`,
		`
fetch failed: UND_ERR_SOCKET
terminated: UND_ERR_SOCKET
: Failed to parse URL from /relative
fetch failed: DEPTH_ZERO_SELF_SIGNED_CERT`),
	Entry("supports data and blob URLs", `
		const response = await fetch('data:text/x;base64,w6k=');
		log(response.headers.get('content-type'), await response.text(), await (await fetch(URL.createObjectURL(new Blob(['b'])))).text());`,
		`text/x é b`),
)
