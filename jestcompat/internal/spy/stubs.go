package spy

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// Stubs implements Vitest's stubGlobal and stubEnv for one realm.
type Stubs struct {
	host *builtins.Host
	// globals and variables hold the functions that undo each stub, oldest first.
	globals, variables []func()
}

// NewStubs returns the stubs of a realm.
func NewStubs(host *builtins.Host) *Stubs {
	return &Stubs{host: host}
}

// Methods returns the stubbing methods of the vi object. A nil result means that the method returns that object.
func (s *Stubs) Methods() map[string]ecma.Native {
	return map[string]ecma.Native{
		"stubGlobal": s.stubGlobal,
		"stubEnv":    s.stubEnv,
		"unstubAllGlobals": func(goja.FunctionCall) goja.Value {
			s.UnstubGlobals()
			return nil
		},
		"unstubAllEnvs": func(goja.FunctionCall) goja.Value {
			s.UnstubEnvs()
			return nil
		},
	}
}

// UnstubGlobals restores every stubbed global variable.
func (s *Stubs) UnstubGlobals() { restoreAll(&s.globals) }

// UnstubEnvs restores every stubbed environment variable.
func (s *Stubs) UnstubEnvs() { restoreAll(&s.variables) }

func restoreAll(changes *[]func()) {
	pending := *changes
	*changes = nil
	for _, restore := range slices.Backward(pending) {
		restore()
	}
}

func (s *Stubs) stubGlobal(call goja.FunctionCall) goja.Value {
	global := jsvalue.NewProperty(s.host.VM, s.host.GlobalObject(), call.Argument(0))
	s.globals = append(s.globals, global.SaveDescriptor())
	global.Define(jsvalue.NewDataDescriptor(call.Argument(1)))
	return nil
}

func (s *Stubs) stubEnv(call goja.FunctionCall) goja.Value {
	name := call.Argument(0).String()
	value := call.Argument(1)
	env := ecma.Get(s.host.Require("process"), "env").ToObject(s.host.Runtime)
	variable := jsvalue.NewNamedProperty(s.host.VM, env, name)
	assign := func(value goja.Value) {
		if goja.IsUndefined(value) {
			variable.Delete()
		} else {
			variable.Set(s.host.ToValue(value.String()))
		}
	}
	original := variable.Get()
	s.variables = append(s.variables, func() { assign(original) })
	// import.meta.env reads these three as booleans.
	if (name == "DEV" || name == "PROD" || name == "SSR") && !goja.IsUndefined(value) {
		value = s.host.ToValue(map[bool]string{true: "1"}[value.ToBoolean()])
	}
	assign(value)
	return nil
}
