package engine

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// For an object pattern with a rest element, goja wraps the source in an object that hides each key that has been read.
// Getters and proxy traps get that wrapper as their receiver, so the rest lacks whatever they read from this.
// These rewrites remove the rest element:
//
//	{ a, ...others } = VALUE    { source: { a }, rest: others } = splitRest(VALUE, "a")

const (
	sourceKey = "source"
	restKey   = "rest"
	// restSourceName is the variable that replaces a pattern which has no initializer.
	restSourceName = "%source"
)

// splitRestPattern returns the replacements for target and value, or nil if target
// is not an object pattern with a rest element, or has a computed key.
func splitRestPattern(target, value ast.Expression) (*ast.ObjectPattern, ast.Expression) {
	pattern, ok := target.(*ast.ObjectPattern)
	if !ok || pattern.Rest == nil {
		return nil, nil
	}
	at := syntax.At(pattern.LeftBrace)
	arguments := []ast.Expression{value}
	for _, property := range pattern.Properties {
		switch property := property.(type) {
		case *ast.PropertyKeyed:
			if property.Computed {
				return nil, nil
			}
			arguments = append(arguments, property.Key)
		case *ast.PropertyShort:
			arguments = append(arguments, at.StringLiteral(property.Name.Name))
		}
	}
	named := newObjectPattern(at, pattern.Properties...)
	return newObjectPattern(at, at.Property(sourceKey, named), at.Property(restKey, pattern.Rest)), buildHelperCall(at, "splitRest", arguments...)
}

func newObjectPattern(at syntax.At, properties ...ast.Property) *ast.ObjectPattern {
	return &ast.ObjectPattern{LeftBrace: file.Idx(at), RightBrace: file.Idx(at), Properties: properties}
}

// splitRestBindings rewrites the bindings of a var, let or const declaration.
func splitRestBindings(bindings []*ast.Binding) {
	for _, binding := range bindings {
		if pattern, value := splitRestPattern(binding.Target, binding.Initializer); pattern != nil {
			binding.Target = pattern
			binding.Initializer = value
		}
	}
}

// splitRestAssignment rewrites a statement that is an assignment, and keeps its completion value.
func splitRestAssignment(statement *ast.ExpressionStatement) {
	assignment, ok := statement.Expression.(*ast.AssignExpression)
	if !ok {
		return
	}
	if pattern, value := splitRestPattern(assignment.Left, assignment.Right); pattern != nil {
		statement.Expression = syntax.At(pattern.LeftBrace).Dot(syntax.Assign(pattern, value), sourceKey)
	}
}

// splitRestLoopTarget moves the pattern that a for-of loop declares into its body.
func splitRestLoopTarget(loop *ast.ForOfStatement) {
	declaration, ok := loop.Into.(*ast.ForDeclaration)
	if !ok {
		return
	}
	at := syntax.At(declaration.Idx)
	pattern, value := splitRestPattern(declaration.Target, at.Identifier(restSourceName))
	// The pattern's names are uninitialized in the head of the loop.
	if pattern == nil || syntax.IsDeclaration(loop.Body) || readsDeclaredName(loop.Source, pattern) {
		return
	}
	kind := token.LET
	if declaration.IsConst {
		kind = token.CONST
	}
	declaration.Target = at.Identifier(restSourceName)
	loop.Body = at.Block(at.Declare(kind, pattern, value), loop.Body)
}

// readsDeclaredName reports whether expression mentions a name that pattern declares.
func readsDeclaredName(expression, pattern ast.Expression) bool {
	mentioned := map[unistring.String]bool{}
	syntax.VisitReferences(expression, func(name unistring.String) { mentioned[name] = true })
	found := false
	syntax.VisitTargets(pattern, func(name *ast.Identifier) { found = found || mentioned[name.Name] })
	return found
}

// splitRestParameter rewrites the last parameter that is more than a name, unless there is a rest parameter.
// The function's length does not change. The text of an eval is parsed again, where a setter could not have this form:
//
//	(PATTERN = DEFAULT, b)    (source = DEFAULT, b, ...{ absent: PATTERN = source })
func (r *rewriter) splitRestParameter(parameters *ast.ParameterList) {
	if parameters.Rest != nil || r.context.isEval {
		return
	}
	for index, parameter := range slices.Backward(parameters.List) {
		if _, isName := parameter.Target.(*ast.Identifier); isName && parameter.Initializer == nil {
			continue
		}
		at := syntax.At(parameter.Target.Idx0())
		pattern, value := splitRestPattern(parameter.Target, at.Identifier(restSourceName))
		// The pattern would be evaluated after the later parameters, which it must find uninitialized.
		isRead := func(later *ast.Binding) bool { return readsDeclaredName(parameter.Target, later.Target) }
		if pattern != nil && !slices.ContainsFunc(parameters.List[index+1:], isRead) {
			parameter.Target = at.Identifier(restSourceName)
			parameters.Rest = newObjectPattern(at, at.Property("%absent", syntax.Assign(pattern, value)))
		}
		return
	}
}

// restSplit is the object that the helper splitRest returns. Reading restKey makes the copy.
type restSplit struct {
	ecma.ReadOnlyObject
	vm           *VM
	source       goja.Value
	excludedKeys []goja.Value
}

// splitRest takes the source of a pattern, and the literal keys that the pattern names.
func (h *HelperTable) splitRest(call goja.FunctionCall) goja.Value {
	split := &restSplit{vm: h.vm, source: call.Arguments[0], excludedKeys: make([]goja.Value, len(call.Arguments)-1)}
	for index, key := range call.Arguments[1:] {
		if _, isString := key.(goja.String); !isString {
			key = h.vm.ToValue(key.String())
		}
		split.excludedKeys[index] = key
	}
	return h.vm.NewDynamicObject(split)
}

func (s *restSplit) Get(key string) goja.Value {
	if key == sourceKey {
		return s.source
	}
	return s.copyRest()
}

// restIntrinsics holds the built-ins that copyRest needs, since goja's Go API loses the lone surrogates of a key.
type restIntrinsics struct {
	objectPrototype        *goja.Object
	get, set, isEnumerable goja.Value
}

func (h *HelperTable) getRestIntrinsics() *restIntrinsics {
	if h.restIntrinsics == nil {
		prototype := h.vm.NewObject().Prototype()
		reflect := h.vm.Intrinsic("Reflect")
		h.restIntrinsics = &restIntrinsics{
			objectPrototype: prototype, get: reflect.Get("get"), set: reflect.Get("set"), isEnumerable: prototype.Get("propertyIsEnumerable"),
		}
	}
	return h.restIntrinsics
}

// copyRest is the standard's CopyDataProperties, into a new object.
func (s *restSplit) copyRest() goja.Value {
	vm := s.vm
	intrinsics := vm.Helpers.getRestIntrinsics()
	source := s.source.ToObject(vm.Runtime)
	// Without a prototype, an assignment reaches no setter.
	rest := vm.CreateObject(nil)
	// The calls share one buffer of arguments, which saves three allocations for each key.
	arguments := make([]goja.Value, 0, 3)
	keys := vm.CallReflect("ownKeys", source).(*goja.Object)
	for index := range int(keys.Get("length").ToInteger()) {
		key := keys.Get(strconv.Itoa(index))
		if slices.ContainsFunc(s.excludedKeys, key.StrictEquals) || !vm.Call(intrinsics.isEnumerable, source, append(arguments, key)...).ToBoolean() {
			continue
		}
		value := vm.Call(intrinsics.get, nil, append(arguments, source, key)...)
		vm.Call(intrinsics.set, nil, append(arguments, rest, key, value)...)
	}
	ecma.Must(rest.SetPrototype(intrinsics.objectPrototype))
	return rest
}
