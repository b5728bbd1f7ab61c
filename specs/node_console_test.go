package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("console", matchesNode, expectOutput(`import { Writable } from 'node:stream';`),
	Entry("indents groups and counts", `
		console.group('a'); log({ b: 'x'.repeat(80) }); console.groupEnd(); console.count(); console.count(); console.dir({ a: { b: 1 } }, { depth: 0 });`,
		`
a
  {
    b: 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'
  }
default: 1
default: 2
{ a: [Object] }`),
	Entry("prints tables", `
		console.table([{ a: 1, b: '語' }, { a: 2, c: [1] }, 3]); console.table(new Map([[1, 2]]));`,
		`
┌─────────┬───┬──────┬───────┬────────┐
│ (index) │ a │ b    │ c     │ Values │
├─────────┼───┼──────┼───────┼────────┤
│ 0       │ 1 │ '語' │       │        │
│ 1       │ 2 │      │ [ 1 ] │        │
│ 2       │   │      │       │ 3      │
└─────────┴───┴──────┴───────┴────────┘
┌───────────────────┬─────┬────────┐
│ (iteration index) │ Key │ Values │
├───────────────────┼─────┼────────┤
│ 0                 │ 1   │ 2      │
└───────────────────┴─────┴────────┘`),
	Entry("writes through a patched process.stdout.write", `
		const { write } = process.stdout;
		process.stdout.write = (text) => write.call(process.stdout, text.toUpperCase());
		log('quiet');`,
		`QUIET`),
	Entry("can be constructed for other streams, and subclassed", `
		class Loud extends console.Console { warn(text) { super.warn(text + '!'); } }
		const { warn, assert } = new Loud(new Writable({ write(chunk, _, done) { log([String(chunk)]); done(); } }));
		warn('a'); assert(false, 'b');`,
		`
[ 'a!\n' ]
[ 'Assertion failed: b!\n' ]`),
)
