// Package bench holds Go benchmarks of the public packages. The side-by-side runs are in compare.mjs.
package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

// getInputPath returns the absolute path in an environment variable, and skips the benchmark if it is not set.
func getInputPath(b *testing.B, variable string) string {
	b.Helper()
	if os.Getenv(variable) == "" {
		b.Skip(variable + " is not set")
	}
	path, err := filepath.Abs(os.Getenv(variable))
	if err != nil {
		b.Fatal(err)
	}
	return path
}

func BenchmarkNewRealm(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		realm, err := sandbox.New(sandbox.Options{})
		if err != nil {
			b.Fatal(err)
		}
		realm.Close()
	}
}

// BenchmarkGraph imports the module that CLOCHE_BENCH_ENTRY names into new realms that share a cache.
func BenchmarkGraph(b *testing.B) {
	entry := getInputPath(b, "CLOCHE_BENCH_ENTRY")
	// Like node-vm.mjs, it reads each file only once.
	cache := &loader.Cache{}
	cache.SetFrozen(true)
	options := sandbox.Options{Grants: sandbox.Grants{Disk: true}, Loader: loader.Options{Cache: cache}}
	load := func() {
		realm, err := sandbox.New(options)
		if err == nil {
			defer realm.Close()
			_, err = realm.Import(b.Context(), entry)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	load()
	b.ReportAllocs()
	for b.Loop() {
		load()
	}
}

// BenchmarkSuite runs the project that CLOCHE_BENCH_SUITE names, in this process, for profiling.
func BenchmarkSuite(b *testing.B) {
	dir := getInputPath(b, "CLOCHE_BENCH_SUITE")
	for name, isolate := range map[string]jestcompat.Isolation{"file": jestcompat.IsolateFile, "test": jestcompat.IsolateTest} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if report, err := jestcompat.Run(b.Context(), jestcompat.Options{Dir: dir, Isolate: isolate}); err != nil || !report.Success() {
					b.Fatal("the suite failed: ", err)
				}
			}
		})
	}
}
