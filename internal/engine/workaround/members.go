package workaround

import (
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// computeProtoMethodKey marks the key of a method or accessor named __proto__ as computed,
// since goja otherwise treats it as the property that sets the prototype.
//
// Upstream: b02a0bb.
func computeProtoMethodKey(property *ast.PropertyKeyed) {
	if key, ok := property.Key.(*ast.StringLiteral); ok && key.Value == "__proto__" && property.Kind != ast.PropertyKindValue {
		property.Computed = true
	}
}

// deferInitializer turns an initializer that uses super into `[initializer][0]`. goja checks an initializer
// before it opens the scope in which super is valid, but checks array elements and function bodies afterwards.
//
// Upstream: 11dd17a.
func deferInitializer(field *ast.FieldDefinition) {
	if !syntax.IsAnonymousFunction(field.Initializer) {
		at := syntax.At(field.Idx)
		field.Initializer = at.Index(at.Array(field.Initializer), at.Number(0))
	}
}

// nameComputedFields names the anonymous functions that initialize fields with computed keys, through an object literal:
//
//	[KEY] = FUNCTION    [t = toPropertyKey(KEY)] = { [t]: FUNCTION }[t]
//
// Upstream: 67493da.
func (r *rewriter) nameComputedFields(class *ast.ClassLiteral) {
	for _, element := range class.Body {
		field, ok := element.(*ast.FieldDefinition)
		if !ok || !field.Computed || !syntax.IsAnonymousFunction(field.Initializer) || r.findBlock() == nil {
			continue
		}
		at := syntax.At(field.Idx)
		key := r.newTemporary(at)
		field.Key = syntax.Assign(key, at.Call(r.Helper(at, toPropertyKeyHelper), field.Key))
		field.Initializer = at.NameFunction(key, field.Initializer)
	}
}
