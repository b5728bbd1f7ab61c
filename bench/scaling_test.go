package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cloche/cloche/sandbox"
)

// workload is a program whose time must grow in proportion to its size.
type workload struct {
	name string
	// size is the smaller of the two sizes. The other is ten times as large.
	size int
	// generate returns the text of each file by its name. The entry is main.mjs.
	generate func(size int) map[string]string
}

// newScriptWorkload returns a workload of one module, in which the constant n is the size.
func newScriptWorkload(name string, size int, source string) workload {
	return workload{name, size, func(size int) map[string]string {
		return map[string]string{"main.mjs": fmt.Sprintf("const n = %d; %s", size, source)}
	}}
}

// repeatNumbered joins count copies of pattern, in each of which # is its index.
func repeatNumbered(pattern string, count int) string {
	var text strings.Builder
	for index := range count {
		text.WriteString(strings.ReplaceAll(pattern, "#", strconv.Itoa(index)))
	}
	return text.String()
}

// runAtTwoSizes compiles and runs each workload in a new realm.
func runAtTwoSizes(b *testing.B, workloads ...workload) {
	b.Helper()
	for _, w := range workloads {
		for _, size := range []int{w.size, 10 * w.size} {
			b.Run(fmt.Sprintf("%s/%d", w.name, size), func(b *testing.B) {
				files := fstest.MapFS{}
				for name, text := range w.generate(size) {
					files[name] = &fstest.MapFile{Data: []byte(text)}
				}
				b.ReportAllocs()
				for b.Loop() {
					importMain(b, files)
				}
			})
		}
	}
}

func importMain(b *testing.B, files fstest.MapFS) {
	b.Helper()
	realm, err := sandbox.New(sandbox.Options{FS: files})
	if err != nil {
		b.Fatal(err)
	}
	defer realm.Close()
	if _, err := realm.Import(b.Context(), "/main.mjs"); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkScalingListeners(b *testing.B) {
	const prelude = `import EventEmitter from 'node:events';
		const listeners = Array.from({ length: n }, () => () => {});
		const target = new EventTarget(), controller = new AbortController(), emitter = new EventEmitter().setMaxListeners(0);`
	runAtTwoSizes(b,
		newScriptWorkload("addEventListener", 2000, prelude+`for (const f of listeners) target.addEventListener('a', f);`),
		newScriptWorkload("signal", 2000, prelude+`for (const f of listeners) target.addEventListener('a', f, controller); controller.abort();`),
		newScriptWorkload("once", 2000, prelude+`for (const f of listeners) emitter.once('a', f); emitter.emit('a');`),
		newScriptWorkload("off", 2000, prelude+`for (const f of listeners) emitter.on('a', f); for (const f of listeners) emitter.off('a', f);`),
	)
}

// newModulePairWorkload returns a workload in which main.mjs repeats one line, and the file named library another.
func newModulePairWorkload(name string, size int, mainLine, library, libraryLine string) workload {
	return workload{name, size, func(size int) map[string]string {
		main := fmt.Sprintf("import * as all from './%s';\n", library)
		return map[string]string{"main.mjs": main + repeatNumbered(mainLine, size), library: repeatNumbered(libraryLine, size)}
	}}
}

func BenchmarkScalingModules(b *testing.B) {
	const export = "export const a# = #;\n"
	runAtTwoSizes(b,
		newModulePairWorkload("exports", 2000, "", "lib.mjs", export),
		newModulePairWorkload("typescript", 2000, "", "lib.ts", export),
		newModulePairWorkload("imports", 2000, "import { a# } from './lib.mjs';\n", "lib.mjs", export),
		newModulePairWorkload("reexports", 2000, "export { a# } from './lib.mjs';\n", "lib.mjs", export),
		newModulePairWorkload("commonjs", 2000, "", "lib.cjs", "exports.a# = #;\n"),
		// The larger sizes of these two are 20 MB.
		newModulePairWorkload("functions", 15000, "", "lib.mjs",
			"export function f#(a, b) { const c = a.items.map((x) => x * # + b); if (c.length > 3) { return { name: 'f#', c }; } }\n"),
		newModulePairWorkload("data", 25000, "", "lib.mjs", "export const d# = { id: #, name: 'n#', tags: ['a', 'b'], x: 1.5 };\n"),
	)
}

// newExpressionWorkload returns a workload of one expression, which repeats link after first.
func newExpressionWorkload(name, first, link string) workload {
	return workload{name, 2000, func(size int) map[string]string {
		const prelude = "const x = 1, o = { f: () => o }; o.a = o; export default "
		return map[string]string{"main.mjs": prelude + first + repeatNumbered(link, size)}
	}}
}

func BenchmarkScalingExpressions(b *testing.B) {
	runAtTwoSizes(b,
		newExpressionWorkload("sum", "x", " + x"),
		newExpressionWorkload("literals", "''", " + 'line #'"),
		newExpressionWorkload("alternatives", "!x", " || x === -#"),
		newExpressionWorkload("constants", "true", " && true"),
		newExpressionWorkload("members", "o", ".a.f()"),
		newExpressionWorkload("optional", "o", "?.a?.f()"),
	)
}

func BenchmarkScalingSlices(b *testing.B) {
	const prelude = `let s = 'let foo = 12;\n'.repeat(n / 14) + 'é'; const token = /^(?:\w+|\s+|[^])/;`
	runAtTwoSizes(b,
		newScriptWorkload("exec", 40000, prelude+`while (s) s = s.slice(token.exec(s)[0].length);`),
		newScriptWorkload("position", 40000, prelude+`for (let i = 0; i < s.length;) i += s.slice(i).match(token)[0].length;`),
		newScriptWorkload("replace", 40000, prelude+`while (s) s = s.replace(token, '');`),
		newScriptWorkload("slice", 40000, prelude+`while (s !== '') s = s.slice(8);`),
		newScriptWorkload("index", 40000, prelude+`while (s[0] !== 'é') s = s.substring(1).trimStart();`),
	)
}

func BenchmarkScalingAppends(b *testing.B) {
	runAtTwoSizes(b,
		newScriptWorkload("template", 10000, "let s = ''; for (let i = 0; i < n; i++) s = `${s}line ${i}`; s.at(-1);"),
		newScriptWorkload("reduce", 10000, "Array(n).fill('line').reduce((s, line) => `${s},${line}`).at(-1);"),
		newScriptWorkload("concat", 10000, "let s = ''; for (let i = 0; i < n; i++) s = s.concat('line ', i); s.at(-1);"),
	)
}

// BenchmarkScalingDelete is quadratic: goja searches and shifts a list of the object's keys.
func BenchmarkScalingDelete(b *testing.B) {
	const prelude = `const o = {}; for (let i = 0; i < n; i++) o['k' + i] = i;`
	runAtTwoSizes(b,
		newScriptWorkload("oldest", 4000, prelude+`for (let i = 0; i < n; i++) delete o['k' + i];`),
		newScriptWorkload("newest", 4000, prelude+`for (let i = n - 1; i >= 0; i--) delete o['k' + i];`),
	)
}
