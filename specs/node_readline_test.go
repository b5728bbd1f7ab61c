package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("readline and punycode", matchesNode, expectOutput(`import { createInterface, promises } from 'node:readline';
import { PassThrough, Readable } from 'node:stream';`),
	Entry("splits lines at any line ending, across chunks", `
		for await (const line of createInterface({ input: Readable.from(['a\r', '\nb\n\nc']) })) log([line]);`,
		`
[ 'a' ]
[ 'b' ]
[ '' ]
[ 'c' ]`),
	Entry("resolves a question with a line of input", `
		const [input, output] = [new PassThrough(), new PassThrough()];
		const answer = promises.createInterface({ input, output }).question('Name? ');
		input.write('me\n');
		log(String(output.read()), await answer);`,
		`Name?  me`),
	Entry("edits a terminal's line", `
		const input = new PassThrough();
		createInterface({ input, output: new PassThrough(), terminal: true }).on('line', log);
		input.write('ab\x1b[Dc\x7fd\r\x1b[A!\r');`,
		`
adb
adb!`),
	Entry("converts domain names", `
		const { decode, encode, toASCII, toUnicode } = process.getBuiltinModule('punycode');
		log(toASCII('me@mañana.com'), toUnicode('xn--maana-pta.com'), encode('a.ñ'), decode(encode('a.ñ')), encode('abc'));`,
		`me@xn--maana-pta.com mañana.com a.-0ja a.ñ abc-`),
)
