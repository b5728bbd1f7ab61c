package engine

import (
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// EmbeddedScript is a script that is part of cloche. It is compiled once for the process, on first use.
type EmbeddedScript struct {
	compile func() *Program
}

// scriptCache has the result of each embedded script that a VM has run: its completion value, or the module object of a [Library] file.
type scriptCache map[*EmbeddedScript]goja.Value

// NewEmbeddedScript declares a script. A syntax error in text is a bug, and panics on first use.
func NewEmbeddedScript(name, text string) *EmbeddedScript {
	return newWrappedScript(name, "", text, "", false)
}

// newWrappedScript declares the script prefix+text+suffix, whose positions are relative to text.
func newWrappedScript(name, prefix, text, suffix string, hidesSource bool) *EmbeddedScript {
	return &EmbeddedScript{compile: sync.OnceValue(func() *Program {
		source := &Source{Name: name, Text: text, PrefixLength: len(prefix)}
		tree, err := Parse(source, prefix+text+suffix)
		ecma.Must(err)
		if hidesSource {
			syntax.VisitStatements(sourceHider{}, tree.Body)
		}
		program, err := Compile(source, tree)
		ecma.Must(err)
		return program
	})}
}

// Load returns the script's completion value. It runs the script on the first call for vm.
func (s *EmbeddedScript) Load(vm *VM) goja.Value {
	value := vm.scripts[s]
	if value == nil {
		value = vm.Run(s.compile())
		vm.scripts[s] = value
	}
	return value
}

// sourceHider replaces the source text of every function and class.
type sourceHider struct{}

func (sourceHider) Scope(scope syntax.Scope, descend func()) {
	name := ""
	if scope.Name != nil {
		name = scope.Name.Name.String()
	}
	text := "function " + name + "() { [native code] }"
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		node.Source = text
	case *ast.ClassLiteral:
		node.Source = text
	case *ast.FunctionLiteral:
		node.Source = text
	}
	descend()
}

func (h sourceHider) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(h, node)
	return node
}

func (h sourceHider) Expression(node ast.Expression) ast.Expression {
	syntax.VisitChildren(h, node)
	return node
}
