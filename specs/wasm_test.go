package specs

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/wasm"
)

// assembleSampleModule assembles this module:
//
//	(import "./host.mjs" "callback" (func $callback (param i32) (result i32)))
//	(memory (export "memory") 1 3) (global (export "count") (mut i32) (i32.const 7)) (table (export "table") 1 externref)
//	(func (export "relay") (param i32) (result i32) (call $callback (local.get 0)))
//	(func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
//	(func (export "peek") (param i32) (result i32) (i32.load8_u (local.get 0)))
//	(func (export "twice") (param i64) (result i64) (i64.add (local.get 0) (local.get 0)))
//	(func (export "spin") (param i32) (result i32) (loop (br 0)) unreachable)
func assembleSampleModule() string {
	return encodeWasmModule(
		encodeWasmSection(1, "\x60\x01\x7f\x01\x7f", "\x60\x01\x7e\x01\x7e"),
		encodeWasmSection(2, encodeWasmSized("./host.mjs")+encodeWasmSized("callback")+"\x00\x00"),
		encodeWasmSection(3, "\x00", "\x00", "\x00", "\x01", "\x00"),
		encodeWasmSection(4, "\x6f\x00\x01"),
		encodeWasmSection(5, "\x01\x01\x03"),
		encodeWasmSection(6, "\x7f\x01\x41\x07\x0b"),
		encodeWasmSection(7, encodeWasmSized("memory")+"\x02\x00", encodeWasmSized("count")+"\x03\x00", encodeWasmSized("table")+"\x01\x00", encodeWasmSized("relay")+"\x00\x01",
			encodeWasmSized("grow")+"\x00\x02", encodeWasmSized("peek")+"\x00\x03", encodeWasmSized("twice")+"\x00\x04", encodeWasmSized("spin")+"\x00\x05"),
		encodeWasmSection(10, encodeWasmSized("\x00\x20\x00\x10\x00\x0b"), encodeWasmSized("\x00\x20\x00\x40\x00\x0b"), encodeWasmSized("\x00\x20\x00\x2d\x00\x00\x0b"),
			encodeWasmSized("\x00\x20\x00\x20\x00\x7c\x0b"), encodeWasmSized("\x00\x03\x40\x0c\x00\x0b\x00\x0b")),
	)
}

// assembleImporterModule assembles this module:
//
//	(import "env" "memory" (memory 1)) (import "env" "base" (global i32))
//	(func (export "store") (param i32) (i32.store8 (global.get 0) (local.get 0)))
func assembleImporterModule() string {
	return encodeWasmModule(
		encodeWasmSection(1, "\x60\x01\x7f\x00"),
		encodeWasmSection(2, encodeWasmSized("env")+encodeWasmSized("memory")+"\x02\x00\x01", encodeWasmSized("env")+encodeWasmSized("base")+"\x03\x7f\x00"),
		encodeWasmSection(3, "\x00"),
		encodeWasmSection(7, encodeWasmSized("store")+"\x00\x00"),
		encodeWasmSection(10, encodeWasmSized("\x00\x23\x00\x20\x00\x3a\x00\x00\x0b")),
	)
}

func encodeWasmModule(sections ...string) string {
	return "\x00asm\x01\x00\x00\x00" + strings.Join(sections, "")
}
func encodeWasmSized(data string) string { return string([]byte{byte(len(data))}) + data }

func encodeWasmSection(id byte, items ...string) string {
	return string([]byte{id}) + encodeWasmSized(string([]byte{byte(len(items))})+strings.Join(items, ""))
}

const wasmPrelude = builtinPrelude + `
import source sample from './sample.wasm';
import source importer from './importer.wasm';
import bytes from './sample.wasm' with { type: 'bytes' };
const instantiateSample = (callback = (n) => n) => new WebAssembly.Instance(sample, { './host.mjs': { callback } }).exports;
const captureErrorName = (action) => { try { action(); } catch (error) { return error.name; } };
`

var _ = Describe("WebAssembly", func() {
	createProject := func(main string) tree {
		return tree{"main.mjs": wasmPrelude + main, "sample.wasm": assembleSampleModule(), "importer.wasm": assembleImporterModule(), "host.mjs": `export const callback = (n) => n + 1`}
	}

	DescribeTable("in a realm with the extension", func(main string, expected ...string) {
		output := runInRealmAndGetOutput(sandbox.Options{FS: createProject(main).toFS(), Extensions: []sandbox.Extension{wasm.Extension}}, "main.mjs")
		Expect(strings.Split(output, "\n")).To(Equal(expected))
	},
		Entry("imports a file's exports, linked to its imports", `import { relay, count, memory } from './sample.wasm'; log(relay(1), count, memory instanceof WebAssembly.Memory)`, "2 7 true"),
		Entry("describes a module", `log(JSON.stringify([WebAssembly.Module.imports(sample), WebAssembly.Module.exports(sample)[0]]), String(sample))`,
			`[[{"module":"./host.mjs","name":"callback","kind":"function"}],{"name":"memory","kind":"memory"}] [object WebAssembly.Module]`),
		Entry("validates, compiles and instantiates", `
			log(WebAssembly.validate(bytes), WebAssembly.validate(bytes.subarray(0, 30)), await WebAssembly.compile(new Uint8Array(3)).catch((error) => error.name));
			const { module, instance } = await WebAssembly.instantiate(bytes, { './host.mjs': { callback: (n) => -n } });
			log(module instanceof WebAssembly.Module, instance.exports.relay(2 ** 32 + 5), instance.exports.twice(2n ** 62n), captureErrorName(() => instance.exports.twice(1)));`,
			"true false CompileError", "true -5 -9223372036854775808n TypeError"),
		Entry("shares memory, and detaches its buffer when it grows", `
			const { memory, grow, peek } = instantiateSample(), view = new Uint8Array(memory.buffer);
			view[3] = 9;
			log(peek(3), memory.buffer === view.buffer, grow(1), view.buffer.byteLength, memory.grow(1), memory.buffer.byteLength, peek(3), captureErrorName(() => memory.grow(1)));`,
			"9 true 1 0 2 196608 9 RangeError"),
		Entry("imports memories and globals", `
			for (const [memory, base] of [[new WebAssembly.Memory({ initial: 1 }), 200], [instantiateSample().memory, new WebAssembly.Global({ value: 'i32' }, 200)]]) {
				new WebAssembly.Instance(importer, { env: { memory, base } }).exports.store(5);
				log(new Uint8Array(memory.buffer)[200]);
			}`, "5", "5"),
		Entry("has globals and tables", `
			const { count, table } = instantiateSample(), kept = {};
			count.value++;
			log(count.value, table.grow(1, kept), table.get(1) === kept, table.get(0), captureErrorName(() => table.get(2)), new WebAssembly.Table({ element: 'anyfunc', initial: 2 }).length);`,
			"8 1 true null RangeError 2"),
		Entry("throws for invalid imports and traps, and propagates JavaScript exceptions", `
			const link = (memory) => captureErrorName(() => new WebAssembly.Instance(importer, { env: { memory, base: 0 } }));
			log(captureErrorName(() => instantiateSample(1)), link({}), link(new WebAssembly.Memory({ initial: 0 })), captureErrorName(() => new WebAssembly.Instance(sample)));
			const { relay, peek } = instantiateSample((n) => { if (n === 0) throw new URIError(); return relay(n - 1); });
			log(captureErrorName(() => peek(2 ** 20)), captureErrorName(() => relay(3)), peek(0));`,
			"LinkError LinkError LinkError TypeError", "RuntimeError URIError 0"),
		Entry("is stopped by a timeout, as is JavaScript that it calls", `
			import vm from 'node:vm';
			for (const run of [instantiateSample().spin, instantiateSample(() => { for (;;); }).relay]) log((await captureError(() => vm.runInNewContext('run(0)', { run }, { timeout: 20 }))).split(':')[0]);`,
			"ERR_SCRIPT_EXECUTION_TIMEOUT", "ERR_SCRIPT_EXECUTION_TIMEOUT"),
		Entry("is available in nested realms", `import { Realm } from 'cloche:realm'; log((await new Realm().import('./sample.wasm')).relay(4))`, "5"),
	)

	It("is available in the command", func() {
		Expect(createProject(`log(instantiateSample().relay(3))`).runAndGetOutput("main.mjs")).To(Equal([]string{"3"}))
	})

	It("is absent without the extension", func(ctx context.Context) {
		_, err := createProject("").newRealm(sandbox.Options{}).Import(ctx, "./sample.wasm")
		Expect(expectModuleError(err).Code).To(Equal("ERR_UNKNOWN_MODULE_FORMAT"))
	})
})

// FuzzWasmValidate checks that WebAssembly.validate neither throws nor panics for any bytes.
func FuzzWasmValidate(f *testing.F) {
	f.Add([]byte(assembleSampleModule()))
	f.Add([]byte(assembleImporterModule()))
	f.Fuzz(func(t *testing.T, code []byte) {
		realm, err := sandbox.New(sandbox.Options{Extensions: []sandbox.Extension{wasm.Extension}})
		if err != nil {
			t.Fatal(err)
		}
		defer realm.Close()
		runtime := realm.Runtime()
		if err := realm.Do(t.Context(), func() {
			validate, _ := goja.AssertFunction(runtime.Get("WebAssembly").ToObject(runtime).Get("validate"))
			if _, err := validate(nil, runtime.ToValue(runtime.NewArrayBuffer(slices.Clone(code)))); err != nil {
				t.Error(err)
			}
		}); err != nil {
			t.Fatal(err)
		}
	})
}
