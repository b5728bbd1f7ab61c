package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("util", matchesNode, expectOutput(`import util from 'node:util';`),
	Entry("converts between callbacks and promises", `
		log(await util.promisify((a, done) => done(null, a + 1))(1), await captureError(util.promisify((done) => done(new Error('no')))));
		util.callbackify(async () => { throw null; })((error) => log(error.code));`,
		`
2 : no
ERR_FALSY_VALUE_REJECTION`),
	Entry("detects types by their internal slots", `
		const { types } = util;
		log(types.isDate({ [Symbol.toStringTag]: 'Date' }), types.isMap(Object.setPrototypeOf(new Map(), null)), types.isUint8Array(Buffer.alloc(1)),
		  types.isAsyncFunction(async () => {}), types.isProxy(new Proxy({}, {})), types.isModuleNamespaceObject(await import('node:os')), types.isBigIntObject(Object(1n)));`,
		`false true true true true true true`),
	Entry("parses arguments", `
		const options = { all: { type: 'boolean', short: 'a' }, name: { type: 'string', short: 'n', multiple: true }, size: { type: 'string', default: '1' } };
		log(util.parseArgs({ args: ['-anx', '--name=y', 'file', '--no-all', '--', '-z'], options, allowPositionals: true, allowNegative: true }));
		for (const args of [['--other'], ['--name'], ['--all=1'], ['file']]) log(await captureError(() => util.parseArgs({ args, options })));`,
		`
{
  values: [Object: null prototype] {
    all: false,
    name: [ 'x', 'y' ],
    size: '1'
  },
  positionals: [ 'file', '-z' ]
}
ERR_PARSE_ARGS_UNKNOWN_OPTION: Unknown option '--other'
ERR_PARSE_ARGS_INVALID_OPTION_VALUE: Option '-n, --name <value>' argument missing
ERR_PARSE_ARGS_INVALID_OPTION_VALUE: Option '-a, --all' does not take an argument
ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL: Unexpected argument 'file'. This command does not take positional arguments`),
	Entry("parses .env files and MIME types", `
		log(util.parseEnv('# note\r\nA=1 # note\r\nexport B="a\\nb"\r\nC=\'x\ny\'\r\nD='), String(new util.MIMEType('Text/HTML; charset="a b";x=1')));`,
		`[Object: null prototype] { A: '1', B: 'a\nb', C: 'x\ny', D: '' } text/html;charset="a b";x=1`),
	Entry("styles text only for a terminal, unless validateStream is false", `
		const styled = util.styleText(['red', 'bold'], 'a', { validateStream: false });
		log(JSON.stringify(styled), util.stripVTControlCharacters(styled), util.styleText('red', 'plain'));`,
		`"\u001b[31m\u001b[1ma\u001b[22m\u001b[39m" a plain`),
	Entry("warns about a deprecation once", `
		process.on('warning', ({ name, code }) => log(name, code));
		const old = util.deprecate((a) => a, 'Use another', 'DEP1');
		log(old(1), old(2));`,
		`
1 2
DeprecationWarning DEP1`),
)
