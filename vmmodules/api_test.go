package vmmodules_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/dop251/goja"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// The package converts between its constants and the internal ones without a table.
func TestConstantsMatchInternalOnes(t *testing.T) {
	for public, internal := range map[any]any{
		vmmodules.Unlinked: records.Unlinked, vmmodules.Linking: records.Linking, vmmodules.Linked: records.Linked,
		vmmodules.Evaluating: records.Evaluating, vmmodules.EvaluatingAsync: records.EvaluatingAsync,
		vmmodules.Evaluated: records.Evaluated, vmmodules.Errored: records.Errored,
		vmmodules.PhaseParse: records.PhaseParse, vmmodules.PhaseLoad: records.PhaseLoad,
		vmmodules.PhaseLink: records.PhaseLink, vmmodules.PhaseEvaluate: records.PhaseEvaluate,
		vmmodules.FaultModule: records.FaultModule, vmmodules.FaultLoader: records.FaultLoader, vmmodules.FaultCaller: records.FaultCaller,
		vmmodules.ImportEvaluation: compile.Evaluation, vmmodules.ImportDefer: compile.Defer, vmmodules.ImportSource: compile.Source,
	} {
		NewWithT(t).Expect(public).To(BeEquivalentTo(internal))
	}
}

// A type that is defined as an internal struct inherits its exported fields, and the methods of its embedded fields.
func TestOpaqueTypesInheritNothing(t *testing.T) {
	for typ, methodCount := range map[reflect.Type]int{
		reflect.TypeFor[vmmodules.Host]():       3,
		reflect.TypeFor[vmmodules.Module]():     17,
		reflect.TypeFor[vmmodules.Binding]():    1,
		reflect.TypeFor[vmmodules.Task]():       2,
		reflect.TypeFor[vmmodules.Completion](): 2,
	} {
		g := NewWithT(t)
		g.Expect(reflect.VisibleFields(typ)).NotTo(ContainElement(Satisfy(reflect.StructField.IsExported)), typ.Name())
		g.Expect(reflect.PointerTo(typ).NumMethod()).To(Equal(methodCount), typ.Name())
	}
}

func TestErroredModuleKeepsOneError(t *testing.T) {
	g := NewWithT(t)
	module, err := vmmodules.NewSourceTextModule(vmmodules.NewHost(goja.New(), vmmodules.HostOptions{}), `throw new Error("failed")`, vmmodules.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(module.Link(t.Context(), nil)).To(Succeed())
	err = module.Evaluate(t.Context())
	g.Expect(err).To(And(BeAssignableToTypeOf(&vmmodules.Error{}), HaveField("Message", "Error: failed")))
	g.Expect(module.Err()).To(BeIdenticalTo(err))
	g.Expect(module.Evaluate(t.Context())).To(BeIdenticalTo(err))
}

func TestLinkerErrorKeepsItsFieldsAndCause(t *testing.T) {
	g := NewWithT(t)
	cause := errors.New("no such row")
	module, err := vmmodules.NewSourceTextModule(vmmodules.NewHost(goja.New(), vmmodules.HostOptions{}), `import "dep"`, vmmodules.Options{Identifier: "main"})
	g.Expect(err).NotTo(HaveOccurred())
	err = module.Link(t.Context(), func(*vmmodules.Request) (*vmmodules.Module, error) {
		failure := vmmodules.Errorf("TypeError", "ERR_CUSTOM", "cannot load: %w", cause)
		failure.Fault = vmmodules.FaultModule
		return nil, failure
	})
	g.Expect(err).To(MatchError("load main:1:8: TypeError: cannot load: no such row"))
	g.Expect(err).To(And(MatchError(cause), HaveField("Code", "ERR_CUSTOM"), HaveField("Fault", vmmodules.FaultModule)))
}

func TestObjectModuleAndRebind(t *testing.T) {
	g := NewWithT(t)
	runtime := goja.New()
	host := vmmodules.NewHost(runtime, vmmodules.HostOptions{})
	settings := map[string]any{"size": 1}
	dependency := vmmodules.NewObjectModule(host, vmmodules.Object{
		Evaluate: func(*vmmodules.Module) (goja.Value, error) { return runtime.ToValue(settings), nil },
	}, vmmodules.Options{})
	module, err := vmmodules.NewSourceTextModule(host, `export { size } from "settings"`, vmmodules.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(errors.Join(module.LinkRequests(dependency), module.Instantiate(), module.Evaluate(t.Context()))).To(Succeed())

	settings["size"] = 2
	g.Expect(module.Export("size")).To(Equal(runtime.ToValue(2)))
	undo := dependency.Binding("size").Rebind(func(below func() goja.Value) goja.Value { return runtime.ToValue(10 * below().ToInteger()) })
	g.Expect(module.Export("size")).To(Equal(runtime.ToValue(20)))
	undo()
	g.Expect(module.Export("size")).To(Equal(runtime.ToValue(2)))
	g.Expect(module.Binding("missing")).To(BeNil())
}

func TestErrorLiteral(t *testing.T) {
	g := NewWithT(t)
	failure := &vmmodules.Error{Phase: vmmodules.PhaseLoad, Message: "Error: failed"}
	g.Expect(failure).To(MatchError("load: Error: failed"))
	g.Expect(failure.Unwrap()).To(Succeed())
	g.Expect(failure.ImportChain()).To(BeEmpty())
}
