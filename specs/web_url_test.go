package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("URL", matchesNode, expectOutput(`
import url from 'node:url'; import querystring from 'node:querystring';`),
	Entry("normalises what it parses", `
		const u = new URL('https://u:p@EXAMPLE.com:443/a/../b c^?x=é#h');
		log(u.href, u.origin, u.host, u.pathname, new URL('../x', 'http://a/b/c?q').href, new URL('http://ü.de').hostname);`,
		`https://u:p@example.com/b%20c%5E?x=%C3%A9#h https://example.com example.com /b%20c%5E http://a/x xn--tda.de`),
	Entry("rejects an invalid URL", `
		log(await captureError(() => new URL('/relative')), URL.canParse('a', ''), URL.parse('http://a:99999'), URL.canParse('http://[[::1]]'));`,
		`ERR_INVALID_URL: Invalid URL false null false`),
	Entry("keeps search and searchParams synchronized", `
		const u = new URL('http://a/?x=1');
		u.searchParams.append('a b', 'c&d'); log(u.href);
		u.search = '?z=2'; u.port = 81; log(u.searchParams, JSON.stringify(u));`,
		`
http://a/?x=1&a+b=c%26d
URLSearchParams { 'z' => '2' } "http://a:81/?z=2"`),
	Entry("sorts, sets and deletes params", `
		const p = new URLSearchParams('?b=2&a=1&a=%zz+%C3&&c');
		p.sort(); p.set('c', '\ud800'); p.delete('a', '1'); log(String(p), p.size, p.has('b', '3'), [...p.keys()]);
		log(await captureError(() => new URLSearchParams([[1]])));`,
		`
a=%25zz+%EF%BF%BD&b=2&c=%EF%BF%BD 3 false [ 'a', 'b', 'c' ]
ERR_INVALID_TUPLE: Each query pair must be an iterable [name, value] tuple`),
	Entry("converts file URLs by each platform's rules", `
		log(url.pathToFileURL('/a b/é#?', { windows: false }).href, url.fileURLToPath('file:///a%20b', { windows: false }));
		log(url.pathToFileURL('C:\\a\\', { windows: true }).href, url.fileURLToPath('file://host/share/a', { windows: true }));
		log(await captureError(() => url.fileURLToPath('http://a')));
		log(await captureError(() => url.fileURLToPath('file:///a%2Fb', { windows: false })));`,
		`
file:///a%20b/%C3%A9%23%3F /a b
file:///C:/a/ \\host\share\a
ERR_INVALID_URL_SCHEME: The URL must be of scheme file
ERR_INVALID_FILE_URL_PATH: File URL path must not include encoded / characters`),
	Entry("supports the legacy parse, format and resolve", `
		for (const text of ['http://u:p%40@Host.com:8/a b?q=1#h', '//a/b', 'mailto:a@b.c', 'http://[::1]:3', 'localhost:3000']) {
			const { auth, hostname, port, path, href } = url.parse(text); log(auth, hostname, port, path, href);
		}
		log(url.format({ protocol: 'https', hostname: '::1', pathname: 'a#', query: { a: [1, 2] } }));
		log(url.resolve('/one/two', 'three'), url.resolve('a/b', '../../c'), url.resolve('http://a/b?x', '//c'));`,
		`
u:p@ host.com 8 /a%20b?q=1 http://u:p%40@host.com:8/a%20b?q=1#h
null null null //a/b //a/b
a b.c null null mailto:a@b.c
null ::1 3 / http://[::1]:3/
null 3000 null null localhost:3000
https://[::1]/a%23?a=1&a=2
/one/three ../c http://c/`),
	Entry("reads and writes query strings", `
		log({ ...querystring.parse('a=1&a=2&b&c=%zz+x') }, querystring.stringify({ a: [1, 'é '], b: null, c: [] }));`,
		`{ a: [ '1', '2' ], b: '', c: '%zz x' } a=1&a=%C3%A9%20&b=`),
)
