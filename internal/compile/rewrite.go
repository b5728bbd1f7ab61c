package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// slotsName is the parameter of a module's function. Like [engine.HelpersName], it is a valid identifier so that the text
// passed to eval can refer to it.
const slotsName = "ǃmodule"

// rewriter replaces import(), import.meta and references to imports, and
// restores the early errors that masking and wrapping hide from the parser.
type rewriter struct {
	source   *engine.Source
	masks    map[int]bool
	referrer string
	err      error

	// isModule is set for an ES module. The fields below it are used only then.
	isModule bool
	// references holds the names that are read through slots.
	references map[unistring.String]*reference
	// assigned holds every name that is an assignment target in any scope.
	assigned                        map[unistring.String]bool
	usesEval                        bool
	functionDepth, thisBindingDepth int
}

// reference is a top-level name that is read through a slot.
type reference struct {
	slot Slot
	// shadowCount is the number of enclosing scopes that redeclare the name.
	shadowCount int
	used        bool
}

func (c *compilation) newRewriter(source *engine.Source) *rewriter {
	return &rewriter{source: source, masks: c.scanned.importExpressions, referrer: c.getReferrer()}
}

// reportError records a syntax error at index, unless an earlier one is recorded.
func (r *rewriter) reportError(index file.Idx, message string) {
	if r.err == nil {
		r.err = r.source.NewSyntaxError(r.source.Offset(index), message)
	}
}

func (r *rewriter) Scope(scope syntax.Scope, descend func()) {
	r.unmaskNode(scope.Node)
	if !r.isModule {
		descend()
		return
	}
	r.trackScope(scope, +1)
	descend()
	r.trackScope(scope, -1)
}

// trackScope updates the nesting and shadowing counters by delta: +1 on entering scope, and -1 on leaving it.
func (r *rewriter) trackScope(scope syntax.Scope, delta int) {
	if scope.IsFunction() {
		r.functionDepth += delta
	}
	if scope.BindsThis() {
		r.thisBindingDepth += delta
	}
	scope.VisitDeclarations(func(name *ast.Identifier) {
		r.checkName(name)
		if shadowed := r.references[name.Name]; shadowed != nil {
			shadowed.shadowCount += delta
		}
	})
}

func (r *rewriter) checkName(name *ast.Identifier) {
	if r.isModule && name.Name == "await" {
		r.reportError(name.Idx, "Unexpected reserved word")
	}
}

// unmaskNode restores the source text of a function or class, and the name of a method called import.
func (r *rewriter) unmaskNode(node ast.Node) {
	if len(r.masks) == 0 {
		return
	}
	restoreSource := func(text *string) {
		if start := r.source.Offset(node.Idx0()); start >= 0 && strings.Contains(*text, importMask) {
			*text = r.source.Text[start:min(start+len(*text), len(r.source.Text))]
		}
	}
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral:
		restoreSource(&node.Source)
	case *ast.ClassLiteral:
		restoreSource(&node.Source)
	case *ast.FunctionLiteral:
		restoreSource(&node.Source)
	case *ast.StringLiteral:
		if r.masks[r.source.Offset(node.Idx)] {
			node.Value = "import"
		}
	}
}

func (r *rewriter) Statement(node ast.Statement) ast.Statement {
	switch node := node.(type) {
	case *ast.ForInStatement:
		r.recordLoopTarget(node.Into)
	case *ast.ForOfStatement:
		r.recordLoopTarget(node.Into)
	case *ast.ReturnStatement:
		if r.isModule && r.functionDepth == 0 {
			r.reportError(node.Return, "Illegal return statement")
		}
	}
	syntax.VisitChildren(r, node)
	return node
}

func (r *rewriter) recordLoopTarget(into ast.ForInto) {
	if target, ok := into.(*ast.ForIntoExpression); ok {
		r.recordAssignment(target.Expression)
	}
}

func (r *rewriter) recordAssignment(target ast.Expression) {
	if r.isModule {
		syntax.VisitTargets(target, func(name *ast.Identifier) { r.assigned[name.Name] = true })
	}
}

func (r *rewriter) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.AssignExpression:
		r.recordAssignment(node.Left)
	case *ast.BracketExpression:
		r.rewriteDereference(&node.Left)
	case *ast.CallExpression:
		return r.rewriteCall(node)
	case *ast.ClassLiteral:
		r.rewriteDereference(&node.SuperClass)
	case *ast.DotExpression:
		if r.isImportProperty(node, "meta") {
			at := syntax.At(node.Idx0())
			return at.Value(newSlotAccess(at, newSlot(SlotHost, MetaIndex)))
		}
		r.rewriteDereference(&node.Left)
	case *ast.Identifier:
		return r.rewriteIdentifier(node)
	case *ast.MetaProperty:
		if r.isModule && r.thisBindingDepth == 0 {
			r.reportError(node.Idx, "new.target expression is not allowed here")
		}
	case *ast.NewExpression:
		r.rewriteDereference(&node.Callee)
	case *ast.PropertyShort:
		if r.findReference(&node.Name) != nil {
			return r.Expression(syntax.ExpandShorthand(node))
		}
	case *ast.StringLiteral:
		r.unmaskNode(node)
	case *ast.TemplateLiteral:
		r.rewriteCallee(&node.Tag)
	case *ast.UnaryExpression:
		r.checkUnary(node)
	}
	syntax.VisitChildren(r, node)
	return node
}

func (r *rewriter) checkUnary(node *ast.UnaryExpression) {
	if node.Operator == token.INCREMENT || node.Operator == token.DECREMENT {
		r.recordAssignment(node.Operand)
	} else if node.Operator == token.DELETE && r.findReference(node.Operand) != nil {
		r.reportError(node.Idx, "Delete of an unqualified identifier in strict mode.")
	}
}

func newSlotAccess(at syntax.At, slot Slot) ast.Expression {
	return at.Index(at.Identifier(slotsName), at.Number(int(slot)))
}

// findReference returns the reference that node refers to, and marks it as used. It returns nil if node is not an
// unshadowed name in references.
func (r *rewriter) findReference(node ast.Expression) *reference {
	if name, ok := node.(*ast.Identifier); ok {
		if found := r.references[name.Name]; found != nil && found.shadowCount == 0 {
			found.used = true
			return found
		}
	}
	return nil
}

func (r *rewriter) rewriteIdentifier(name *ast.Identifier) ast.Expression {
	at := syntax.At(name.Idx)
	if found := r.findReference(name); found != nil {
		return newSlotAccess(at, found.slot)
	}
	if r.isMask(name) {
		r.reportError(name.Idx, "Unexpected token 'import'")
	}
	r.checkName(name)
	if r.isModule && r.thisBindingDepth == 0 && name.Name == "arguments" {
		// The wrapper function's arguments object must not be visible, so use a name that no scope declares.
		return at.Identifier("arguments\u200d")
	}
	return name
}

// rewriteDereference rewrites a reference in a position where undefined would throw, and reports whether node is one.
func (r *rewriter) rewriteDereference(node *ast.Expression) bool {
	found := r.findReference(*node)
	if found == nil {
		return false
	}
	slot := found.slot
	if slot.Kind() == SlotImport {
		slot = newSlot(SlotUse, slot.Index())
	}
	*node = newSlotAccess(syntax.At((*node).Idx0()), slot)
	return true
}

// rewriteCallee rewrites a reference that is called, so that the slot array does not become the receiver.
func (r *rewriter) rewriteCallee(node *ast.Expression) {
	if optional, ok := (*node).(*ast.Optional); ok && r.findReference(optional.Expression) != nil {
		optional.Expression = syntax.At(optional.Idx0()).Value(optional.Expression)
	} else if r.rewriteDereference(node) {
		*node = syntax.At((*node).Idx0()).Value(*node)
	}
}

func (r *rewriter) isMask(node ast.Expression) bool {
	name, ok := node.(*ast.Identifier)
	return ok && name.Name == importMask && r.masks[r.source.Offset(name.Idx)]
}

// isImportProperty reports whether node is `import.<property>`, written without escape sequences.
func (r *rewriter) isImportProperty(node ast.Expression, property string) bool {
	dot, ok := node.(*ast.DotExpression)
	return ok && r.isMask(dot.Left) && string(dot.Identifier.Name) == property &&
		strings.HasPrefix(r.source.Text[r.source.Offset(dot.Identifier.Idx):], property)
}

func (r *rewriter) rewriteCall(node *ast.CallExpression) ast.Expression {
	switch {
	case r.isMask(node.Callee):
		return r.rewriteImportCall(node, Evaluation)
	case r.isImportProperty(node.Callee, "defer"):
		return r.rewriteImportCall(node, Defer)
	case r.isImportProperty(node.Callee, "source"):
		return r.rewriteImportCall(node, Source)
	case r.findReference(node.Callee) != nil:
		node.LeftParenthesis = node.Callee.Idx0()
	}
	r.rewriteCallee(&node.Callee)
	if syntax.IsDirectEval(node) && len(node.ArgumentList) > 0 {
		r.usesEval = true
		r.prepareEval(node)
	}
	syntax.VisitChildren(r, node)
	return node
}

// prepareEval wraps the argument of a direct eval, so that its import() calls use the referrer of the enclosing code.
func (r *rewriter) prepareEval(call *ast.CallExpression) {
	referrer := strconv.Quote(r.referrer)
	if r.isModule {
		referrer = slotsName
	}
	if text := call.ArgumentList[0]; !syntax.IsSpread(text) {
		at := syntax.At(text.Idx0())
		call.ArgumentList[0] = at.Call(engine.BuildHelperReference(at, EvalHelper), at.StringLiteral(unistring.NewFromString(referrer)), call.Callee, text)
	}
}

func (r *rewriter) rewriteImportCall(node *ast.CallExpression, phase Phase) ast.Expression {
	at := syntax.At(node.Idx0())
	if count := len(node.ArgumentList); count < 1 || count > 2 || slices.ContainsFunc(node.ArgumentList, syntax.IsSpread) {
		r.reportError(node.Idx0(), "import() takes a specifier and optionally an options object")
	}
	referrer := at.StringLiteral(unistring.NewFromString(r.referrer))
	if r.isModule {
		referrer = at.Identifier(slotsName)
	}
	// The referrer has the position of the mask, so it is inserted after the arguments are visited.
	call := at.Call(engine.BuildHelperReference(at, ImportHelper), node.ArgumentList...)
	syntax.VisitChildren(r, call)
	call.ArgumentList = slices.Insert(call.ArgumentList, 0, referrer, at.Number(int(phase)))
	return call
}
