// Package sobek times the goja fork that has ES modules. It is a module of its own, so that cloche does not require it.
package sobek

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/grafana/sobek"
)

// graph parses each file once, and resolves relative specifiers only.
type graph struct {
	byPath map[string]sobek.ModuleRecord
	dirs   map[any]string
	edges  map[edge]sobek.ModuleRecord
}

type edge struct {
	importer  any
	specifier string
}

func (g *graph) resolve(importer any, specifier string) (sobek.ModuleRecord, error) {
	if cached, ok := g.edges[edge{importer, specifier}]; ok {
		return cached, nil
	}
	path := filepath.Join(g.dirs[importer], specifier)
	if g.byPath[path] == nil {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		module, err := sobek.ParseModule(path, string(source), g.resolve)
		if err != nil {
			return nil, err
		}
		g.byPath[path], g.dirs[module] = module, filepath.Dir(path)
	}
	g.edges[edge{importer, specifier}] = g.byPath[path]
	return g.byPath[path], nil
}

// BenchmarkGraph evaluates the graph of CLOCHE_BENCH_ENTRY, linked beforehand, in new runtimes.
func BenchmarkGraph(b *testing.B) {
	g := &graph{map[string]sobek.ModuleRecord{}, map[any]string{}, map[edge]sobek.ModuleRecord{}}
	entry, err := g.resolve(nil, os.Getenv("CLOCHE_BENCH_ENTRY"))
	if err == nil {
		err = entry.Link()
	}
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if promise := entry.Evaluate(sobek.New()); promise.State() != sobek.PromiseStateFulfilled {
			b.Fatal("the graph failed: ", promise.Result())
		}
	}
}
