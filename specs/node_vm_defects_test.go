package specs

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

const vmLinkedPrelude = vmPrelude + `
async function createLinkedModule(source, options) {
  const module = new vm.SourceTextModule(source, options);
  await module.link(() => {});
  return module;
}
`

var _ = Describe("node:vm, where Node 26 has a defect,", func() {
	DescribeTable("has the intended behaviour", expectOutput(vmLinkedPrelude),
		Entry("keeps a timeout as the module's error", `
const module = await createLinkedModule('for (;;);');
const error = await module.evaluate({ timeout: 200 }).catch((error) => error);
log(error.message, module.status, module.error === error, await module.evaluate().catch((again) => again === error));`,
			"Script execution timed out after 200ms errored true true"),
		Entry("stops a loop after an await, in any context", `
for (const context of [undefined, vm.createContext()]) {
  for (const source of ['await 0; for (;;);', 'await (async () => { await 0; for (;;); })()']) {
    log(await captureErrorCode(async () => (await createLinkedModule(source, { context })).evaluate({ timeout: 20 })) === 'ERR_SCRIPT_EXECUTION_TIMEOUT');
  }
}`, "true\ntrue\ntrue\ntrue"),
		Entry("times out on a promise that never settles", `
log(await captureErrorCode(async () => (await createLinkedModule('await new Promise(() => {})')).evaluate({ timeout: 20 })));`, "ERR_SCRIPT_EXECUTION_TIMEOUT"),
		Entry("evaluates nothing for a signal that is already aborted", `
const module = await createLinkedModule('console.log("ran")');
log(await captureErrorCode(() => module.evaluate({ signal: AbortSignal.abort() })), module.status);
log(await captureErrorCode(() => vm.runInThisContext('console.log("ran")', { signal: AbortSignal.abort() })));`, "ABORT_ERR linked\nABORT_ERR"),
		Entry("stops code that aborts its own signal", `
for (const run of [(code, context, options) => vm.runInContext(code, context, options), async (code, context, options) => (await createLinkedModule(code, { context })).evaluate(options)]) {
  const controller = new AbortController();
  const context = vm.createContext({ stop: () => controller.abort('why') });
  await Promise.try(run, 'stop(); globalThis.after = true', context, { signal: controller.signal }).catch((error) => log(error.name, error.cause, context.after));
}`, "AbortError why undefined\nAbortError why undefined"),
		Entry("has the status evaluating during a top-level await", `
const module = await createLinkedModule('await 0');
const evaluation = module.evaluate();
log(module.status, await evaluation, module.status);`, "evaluating undefined evaluated"),
		Entry("has the status errored after its linker throws", `
const module = new vm.SourceTextModule('import "a"');
const error = new Error('no');
log(await module.link(() => { throw error; }).catch((thrown) => thrown === error), module.status, module.error === error);`, "true errored true"),
		Entry("links two graphs that share a module concurrently", `
const modules = Object.fromEntries(Object.entries({ a: 'import "shared"', b: 'import "shared"', shared: 'import "leaf"', leaf: '' })
  .map(([name, source]) => [name, new vm.SourceTextModule(source)]));
const linker = (name) => new Promise((resolve) => setImmediate(resolve, modules[name]));
await Promise.all([modules.a.link(linker), modules.b.link(linker)]);
log(Object.values(modules).map((module) => module.status).join());`, "linked,linked,linked,linked"),
		Entry("reports the file, line and code frame of a syntax error", `
await createLinkedModule('\nlet a b', { identifier: 'app.js' }).catch((error) => log(error.name, error.position, error.codeFrame.includes('> 2 | let a b')));`,
			"SyntaxError { file: 'app.js', line: 2, column: 7 } true"),
		Entry("reports the importer and line of a missing export", `
const module = new vm.SourceTextModule('\nimport { pase } from "tools"', { identifier: 'app.js' });
await module.link(() => new vm.SourceTextModule('export let parse')).catch((error) => log(error.stack));`,
			"SyntaxError: The requested module 'tools' does not provide an export named 'pase'. Did you mean 'parse'?\n    at app.js:2:10"),
		Entry("awaits the callback of a synthetic module", `
const context = vm.createContext({ log });
const module = new vm.SourceTextModule('import late from "late"; log(late)', { context });
await module.link(() => new vm.SyntheticModule(['default'], async function () { await 0; this.setExport('default', 'set'); }, { context }));
await module.evaluate();`, "set"),
		Entry("accepts a source object for a source-phase import", `
const module = new vm.SourceTextModule('import source s from "s"; console.log(s)');
await module.link(() => new vm.SyntheticModule([], () => {}, { source: { bytes: 1 } }));
await module.evaluate();`, "{ bytes: 1 }"),
	)

	DescribeTable("frees unreachable", func(ctx context.Context, iteration string) {
		realm := tree{"big.mjs": `export const big = new Uint8Array(2 ** 20)`, "main.mjs": vmLinkedPrelude + `
			import { Realm } from 'cloche:realm';
			const source = (round) => 'export const big = new Uint8Array(2 ** 20); // ' + 'x'.repeat(2 ** 18) + round;
			const readLength = vm.runInNewContext('(given) => given.big.length');
			export async function repeat(rounds) {
				for (let round = 0; round < rounds; round++) { ` + iteration + ` }
			}`}.newRealm(sandbox.Options{})
		main, err := realm.Import(ctx, "./main.mjs")
		Expect(err).NotTo(HaveOccurred())
		Expect(main.Call(ctx, "repeat", 2)).Error().NotTo(HaveOccurred())
		before := measureLiveHeap()
		Expect(main.Call(ctx, "repeat", 60)).Error().NotTo(HaveOccurred())
		Eventually(measureLiveHeap, "30s").Should(BeNumerically("<", before+8<<20))
	},
		Entry("modules", `await (await createLinkedModule(source(round))).evaluate()`),
		Entry("modules with a context each", `await (await createLinkedModule(source(round), { context: vm.createContext({ console }) })).evaluate()`),
		Entry("values that were passed to a live context", `readLength({ big: new Uint8Array(2 ** 20) })`),
		Entry("closed realms", `const realm = new Realm({ globals: { console } }); await realm.import('./big.mjs?v=' + round); realm.close()`),
	)
})
