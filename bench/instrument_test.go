//go:build linux || darwin

package bench

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

// BenchmarkHookedLoad imports a package into new realms, with and without a hook that wraps
// one of its functions. Compiled code is shared, so the hook is compared with the cheapest possible load.
//
// The package is a generated one, or the directory that CLOCHE_BENCH_PACKAGE names, such as node_modules/lodash-es.
func BenchmarkHookedLoad(b *testing.B) {
	files := generatePackage(640)
	if dir := os.Getenv("CLOCHE_BENCH_PACKAGE"); dir != "" {
		files = copyPackage(b, dir)
	}
	options := sandbox.Options{FS: writeToDisk(b, files), Loader: loader.Options{Cache: &loader.Cache{}}}
	export := findFirstFunction(b, newBenchRealm(b, options))
	load := func(hooked bool) func() {
		return func() {
			realm := newBenchRealm(b, options)
			defer realm.Close()
			if hooked {
				wrapExport(b, realm, export)
			}
			importModule(b, realm, "subject")
		}
	}
	compareAlternately(b, load(false), load(true))
}

// BenchmarkHookedCall compares 10,000 calls of an import that was never hooked with those of one whose hook is active or removed.
func BenchmarkHookedCall(b *testing.B) {
	for _, format := range []string{"module", "commonjs"} {
		for _, state := range []string{"removed", "active"} {
			b.Run(format+"/"+state, func(b *testing.B) {
				plain, _ := newCallLoop(b, format)
				hooked, realm := newCallLoop(b, format)
				hook := wrapExport(b, realm, "add")
				hooked()
				if state == "removed" {
					requireNoError(b, hook.Remove(b.Context()))
				}
				compareAlternately(b, plain, hooked)
			})
		}
	}
}

// compareAlternately times two workloads in pairs, so that a change in the machine's speed affects both equally. It reports the
// median CPU time of each, the median overhead of hooked within a pair, and its additional allocations.
// The collector runs between samples.
func compareAlternately(b *testing.B, plain, hooked func()) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var times [2][]float64
	var added []float64
	for pair := 0; b.Loop(); pair++ {
		for step := range 2 {
			side := (pair + step) % 2
			runtime.GC()
			started := readThreadCPUTime(b)
			[]func(){plain, hooked}[side]()
			times[side] = append(times[side], float64(readThreadCPUTime(b)-started)/float64(time.Millisecond))
		}
		added = append(added, 100*(times[1][pair]/times[0][pair]-1))
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[0]), "plain-ms")
	b.ReportMetric(median(times[1]), "hooked-ms")
	b.ReportMetric(median(added), "added-%")
	b.ReportMetric(testing.AllocsPerRun(5, hooked)-testing.AllocsPerRun(5, plain), "added-allocs")
}

func readThreadCPUTime(b *testing.B) time.Duration {
	var now unix.Timespec
	requireNoError(b, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

func newCallLoop(b *testing.B, format string) (loop func(), realm *sandbox.Realm) {
	source := map[string]string{"module": "export const add = (a, b) => a + b", "commonjs": "exports.add = (a, b) => a + b"}[format]
	app := map[string]string{"module": `import { add } from "subject"`, "commonjs": `import subject from "subject"`}[format]
	callee := map[string]string{"module": "add", "commonjs": "subject.add"}[format]
	realm = newBenchRealm(b, sandbox.Options{FS: fstest.MapFS{
		"node_modules/subject/package.json": {Data: fmt.Appendf(nil, `{"type": %q}`, format)},
		"node_modules/subject/index.js":     {Data: []byte(source)},
		"app.mjs":                           {Data: fmt.Appendf(nil, "%s; export function loop() { for (let i = 0; i < 1e4; i++) %s(1, 2) }", app, callee)},
	}})
	b.Cleanup(realm.Close)
	module := importModule(b, realm, "./app.mjs")
	return func() {
		_, err := module.Call(context.Background(), "loop")
		requireNoError(b, err)
	}, realm
}

func wrapExport(b *testing.B, realm *sandbox.Realm, export string) *instrument.Hook {
	instrumenter := instrument.For(realm)
	patched := false
	instrumenter.OnError = func(err error) { b.Fatal(err) }
	realm.OnClose(func() {
		if !patched {
			b.Error("the hook matched nothing")
		}
	})
	hook, err := instrumenter.Hook(b.Context(), instrument.Match{Package: "subject"}, func(module *instrument.Module) error {
		patched = true
		return module.Wrap(export, instrument.Callbacks{Start: func(*instrument.Call) {}, End: func(*instrument.Call) {}})
	})
	requireNoError(b, err)
	return hook
}

func findFirstFunction(b *testing.B, realm *sandbox.Realm) string {
	defer realm.Close()
	name, err := importModule(b, realm, "./first-function.mjs").Get("default")
	requireNoError(b, err)
	return name.String()
}

func newSubjectFiles() fstest.MapFS {
	return fstest.MapFS{"first-function.mjs": {Data: []byte(`import * as subject from "subject"
		export default Object.keys(subject).find((name) => typeof subject[name] === "function")`)}}
}

// generatePackage returns a package with the shape of a utility library: small modules that import a few others, behind one barrel.
func generatePackage(modules int) fs.FS {
	files := newSubjectFiles()
	random := rand.New(rand.NewPCG(1, 2))
	var barrel strings.Builder
	for i := range modules {
		var source strings.Builder
		calls := "x"
		for j := range min(i, 3) {
			fmt.Fprintf(&source, "import d%d from './m%d.js';\n", j, random.IntN(i))
			calls = fmt.Sprintf("d%d(%s)", j, calls)
		}
		fmt.Fprintf(&source, "export default function m%d(x) { return %s; }\n", i, calls)
		files[fmt.Sprintf("node_modules/subject/m%d.js", i)] = &fstest.MapFile{Data: []byte(source.String())}
		fmt.Fprintf(&barrel, "export { default as m%d } from './m%d.js';\n", i, i)
	}
	files["node_modules/subject/index.js"] = &fstest.MapFile{Data: []byte(barrel.String())}
	files["node_modules/subject/package.json"] = &fstest.MapFile{Data: []byte(`{"type": "module"}`)}
	return files
}

func copyPackage(b *testing.B, dir string) fs.FS {
	files := newSubjectFiles()
	source := os.DirFS(dir)
	requireNoError(b, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		files["node_modules/subject/"+name] = &fstest.MapFile{Data: data}
		return err
	}))
	return files
}

// writeToDisk writes files with an old modification time, because the loader rereads recently modified files on every load.
func writeToDisk(b *testing.B, files fs.FS) fs.FS {
	dir := b.TempDir()
	requireNoError(b, os.CopyFS(dir, files))
	requireNoError(b, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}))
	return os.DirFS(dir)
}

func newBenchRealm(b *testing.B, options sandbox.Options) *sandbox.Realm {
	realm, err := sandbox.New(options)
	requireNoError(b, err)
	return realm
}

func importModule(b *testing.B, realm *sandbox.Realm, specifier string) *sandbox.Module {
	module, err := realm.Import(b.Context(), specifier)
	requireNoError(b, err)
	return module
}

func requireNoError(b *testing.B, err error) {
	if err != nil {
		b.Helper()
		b.Fatal(err)
	}
}
