package specs

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

var _ = DescribeTable("cloche:realm", func(files tree, main string, expected ...string) {
	files["main.mjs"] = builtinPrelude + "import { Realm, explain } from 'cloche:realm';\n" + main
	Expect(strings.Split(runInRealmAndGetOutput(sandbox.Options{FS: files.toFS()}, "main.mjs"), "\n")).To(Equal(expected))
},
	Entry("gives each realm its own globals, built-ins and modules", tree{
		"count.mjs": `import path from 'node:path'; path.marked = true; export const seen = [globalThis.count = (globalThis.count ?? 0) + 1, given, process.env.NAME].join()`,
	}, `for (const given of ['a', 'b']) log((await new Realm({ globals: { given }, env: { NAME: given } }).import('./count.mjs')).seen);
		log(globalThis.count, (await import('node:path')).default.marked);`,
		"1,a,a", "1,b,b", "undefined undefined"),

	Entry("requires, evaluates, and resolves from a parent with conditions", tree{
		"lib/a.cjs": `module.exports = require('pkg')`, "node_modules/pkg/package.json": `{ "exports": { "test": "./test.js" } }`, "node_modules/pkg/test.js": `module.exports = 'test'`,
	}, `const realm = new Realm({ conditions: ['test'] });
		log(realm.require('./a.cjs', { parent: '/lib/b.js' }), realm.evaluate('var n = 2; n * 2'), realm.globalThis.n);`,
		"test 4 2"),

	Entry("has hooks that delegate to the default loader or supply exports", tree{
		"app.mjs": `import { query } from './db.mjs'; import { name } from 'config'; export default [query(), name, 'BEFORE', import.meta.tag].join()`, "db.mjs": `throw 1`,
	}, `const realm = new Realm({
			modules: { config: { name: 'given' } },
			importMeta(meta) { meta.tag = meta.url; },
			hooks: { load(url, context, next) {
				if (url.endsWith('/db.mjs')) return { exports: { query: () => 'fake' } };
				const loaded = next(url, context);
				return url.endsWith('/app.mjs') ? { ...loaded, source: loaded.source.replace('BEFORE', 'after') } : loaded;
			} },
		});
		log((await realm.import('./app.mjs')).default);`,
		"fake,given,after,file:///app.mjs"),

	Entry("clears and isolates its registry", tree{"id.cjs": `module.exports = globalThis.id = (globalThis.id ?? 0) + 1`},
		`const realm = new Realm(), id = () => realm.require('./id.cjs');
		const ids = [id(), id()];
		{ using _ = realm.isolateModules(); ids.push(id()); }
		ids.push(id());
		realm.clearCache((url) => url.endsWith('/id.cjs'));
		log([...ids, id()].join());`,
		"1,1,2,1,3"),

	Entry("ends timers, imports and nested realms with one signal", tree{
		"busy.mjs": `import { Realm } from 'cloche:realm';
			setInterval(() => {}, 1); new Realm().evaluate('setInterval(() => {}, 1)'); setTimeout(started, 1); await new Promise(() => {});`,
	}, `const controller = new AbortController();
		const realm = new Realm({ signal: controller.signal, globals: { started: () => controller.abort('done') } });
		await realm.import('./busy.mjs').catch((error) => log(error.name, error.cause, realm.closed));
		log(await captureError(() => realm.import('./busy.mjs')));
		realm.globalThis.setTimeout(() => log('never'));`,
		"AbortError done true", "ABORT_ERR: The operation was aborted"),

	Entry("survives the timeout of one import", tree{"spin.mjs": `await 0; for (;;);`, "fine.mjs": `export default 1`},
		`const realm = new Realm();
		log(await captureError(() => realm.import('./spin.mjs', { timeout: 50 })), (await realm.import('./fine.mjs')).default);`,
		"ERR_SCRIPT_EXECUTION_TIMEOUT: Script execution timed out after 50ms 1"),

	Entry("confines process.exit and uncaught errors to the realm", tree{"exit.mjs": `process.exit(3)`},
		`const exiting = new Realm();
		log(await captureError(() => exiting.import('./exit.mjs')), exiting.exitCode);
		new Realm({ onError: (error) => log(error.message) }).evaluate('setTimeout(() => { throw new Error("thrown") }); Promise.reject(new Error("rejected"))');`,
		"ERR_REALM_CLOSED: The realm called process.exit(3) 3", "rejected", "thrown"),

	Entry("explains a failed import", tree{"a.mjs": `import './b.mjs'`, "b.mjs": "\nimport './gone.mjs'"},
		`const { phase, fault, code, position, importChain } = explain(await new Realm().import('./a.mjs').catch((error) => error));
		log(phase, fault, code, position.file, position.line, importChain.map(({ file }) => file).join(), explain(new Error()));`,
		"load loader ERR_MODULE_NOT_FOUND /b.mjs 2 /a.mjs undefined"),

	Entry("has no more grants than its parent", tree{},
		`for (const fs of [await import('node:fs'), new Realm().require('node:fs')]) log((await captureError(() => fs.writeFileSync('/new', ''))).split(':')[0]);`,
		"EROFS", "EROFS"),
)
