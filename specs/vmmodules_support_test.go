package specs

import (
	"context"
	"fmt"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/vmmodules"
)

// bareGraph is a tree of modules on a goja runtime whose only host function is log.
type bareGraph struct {
	runtime *goja.Runtime
	host    *vmmodules.Host
	sources tree
	modules map[string]*vmmodules.Module
	// requestedSpecifiers lists the linker's requests in order, and log the values that the modules logged.
	requestedSpecifiers, log []string
}

func (t tree) newBareGraph() *bareGraph {
	g := &bareGraph{runtime: goja.New(), sources: t, modules: map[string]*vmmodules.Module{}}
	Expect(g.runtime.Set("log", func(value goja.Value) { g.log = append(g.log, value.String()) })).To(Succeed())
	g.host = vmmodules.NewHost(g.runtime, vmmodules.HostOptions{ImportDynamically: g.linkRequest})
	return g
}

func (g *bareGraph) loadModule(name string) (module *vmmodules.Module, err error) {
	module = g.modules[name]
	if module != nil {
		return module, nil
	}
	source, ok := g.sources[name]
	if !ok {
		return nil, vmmodules.Errorf("Error", "ERR_MODULE_NOT_FOUND", "no module %s", name)
	}
	module, err = vmmodules.NewSourceTextModule(g.host, source, vmmodules.Options{Identifier: name})
	g.modules[name] = module
	return module, err
}

func (g *bareGraph) linkRequest(request *vmmodules.Request) (*vmmodules.Module, error) {
	g.requestedSpecifiers = append(g.requestedSpecifiers, request.Specifier)
	return g.loadModule(request.Specifier)
}

func (g *bareGraph) getModule(name string) *vmmodules.Module {
	GinkgoHelper()
	module, err := g.loadModule(name)
	Expect(err).NotTo(HaveOccurred())
	return module
}

func (g *bareGraph) importModule(ctx context.Context, name string) error {
	_, err := g.host.Import(ctx, vmmodules.Request{Specifier: name}, g.linkRequest)
	return err
}

func (g *bareGraph) getMainExport(name string) any {
	GinkgoHelper()
	value, err := g.getModule("main").Export(name)
	Expect(err).NotTo(HaveOccurred())
	return value.Export()
}

// newStoppableContext returns a context that JavaScript cancels with cause by calling stop.
func (g *bareGraph) newStoppableContext(cause error) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	Expect(g.runtime.Set("stop", func() { cancel(cause) })).To(Succeed())
	return ctx
}

func formatImportChain(failure *vmmodules.Error) string { return fmt.Sprint(failure.ImportChain()) }
