package engine

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// The object of a with statement may have every name, as the proxies of template engines and sandboxes do.
// The names that rewritten code needs are therefore declared again inside it:
//
//	with (enterWith(OBJECT, a, b)) { const ǃengine = (0)["%helpers"], a = withBinding(0), b = withBinding(1); BODY }

// helpersKey is the property of Number.prototype that holds the helpers. It is not among that object's keys.
const helpersKey = "%helpers"

var helpersPropertyPatch = NewPatch(map[string]Override{helpersKey: func(vm *VM, _ goja.Value) goja.Value { return vm.Get(HelpersName) }})

// withContext is a with statement whose body is being visited.
type withContext struct {
	// depth is the number of scopes around the statement.
	depth int
	names []string
}

// exposeInWith keeps a name that the scope at depth declares visible inside the with statements in that scope.
func (r *rewriter) exposeInWith(name string, depth int) {
	for i := range r.withStatements {
		if with := &r.withStatements[i]; with.depth > depth && !slices.Contains(with.names, name) {
			with.names = append(with.names, name)
		}
	}
}

func (r *rewriter) rewriteWith(node *ast.WithStatement) {
	node.Object = r.Expression(node.Object)
	r.withStatements = append(r.withStatements, withContext{depth: len(r.scopes)})
	node.Body = r.Statement(node.Body)
	names := r.withStatements[len(r.withStatements)-1].names
	r.withStatements = r.withStatements[:len(r.withStatements)-1]
	if syntax.IsDeclaration(node.Body) {
		// A block would hide the syntax error.
		return
	}

	at := syntax.At(node.With)
	arguments := []ast.Expression{node.Object}
	body := []ast.Statement{at.Declare(token.CONST, at.Identifier(HelpersName), at.Index(at.Number(0), at.StringLiteral(helpersKey)))}
	for i, name := range names {
		arguments = append(arguments, at.Identifier(name))
		body = append(body, at.Declare(token.CONST, at.Identifier(name), buildHelperCall(at, "withBinding", at.Number(i))))
	}
	if len(names) > 0 {
		node.Object = buildHelperCall(at, "enterWith", arguments...)
	}
	node.Body = at.Block(append(body, node.Body)...)
}

// enterWith returns its first argument, and keeps the others for takeWithBinding.
func (h *HelperTable) enterWith(call goja.FunctionCall) goja.Value {
	h.withBindings = slices.Clone(call.Arguments[1:])
	return call.Arguments[0]
}

func (h *HelperTable) takeWithBinding(call goja.FunctionCall) goja.Value {
	index := call.Argument(0).ToInteger()
	value := h.withBindings[index]
	h.withBindings[index] = nil
	return value
}

// dropImportReceiver turns the callee `f` into `(0, f)` in the text of a strict direct eval.
// f may be an import, whose receiver would otherwise be the object of [syntax.ImportScopeName].
func (r *rewriter) dropImportReceiver(callee *ast.Expression) {
	if !r.context.isDirect || !r.context.strict || r.context.inWith {
		return
	}
	if optional, ok := (*callee).(*ast.Optional); ok {
		callee = &optional.Expression
	}
	if name, ok := (*callee).(*ast.Identifier); ok {
		*callee = syntax.At(name.Idx).Value(name)
	}
}
