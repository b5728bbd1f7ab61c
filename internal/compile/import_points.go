package compile

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// newImportPoint returns the yield statement at which the module suspends until requests are loaded and evaluated.
func (b *moduleBuilder) newImportPoint(offset int, requests ...int) ast.Statement {
	at := syntax.At(b.source.Index(offset))
	statement := syntax.NewExpressionStatement(at.Yield(at.Identifier(slotsName)))
	b.importPoints[statement] = requests
	return statement
}

// orderImports positions the hoisted calls and the import points in body, and sets ImportPoints unless the module is
// [Linked]. Hoisted calls run after the imports that provide their receivers, and before all other imports.
func (b *moduleBuilder) orderImports(body []ast.Statement) []ast.Statement {
	var prelude []ast.Statement
	var initialRequests []int
	if b.options.Hoisting.appliesTo(b.source.Text) {
		hoister := newHoister(b.options.Hoisting, b.scanned)
		prelude, body = hoister.hoistCalls(body)
		initialRequests = hoister.requests
	}
	prelude = append(prelude, b.hoistGlobs(body)...)
	if len(prelude) == 0 && b.options.ImportOrder == Linked {
		return body
	}
	var all []int
	if b.options.ImportOrder != InPlace {
		for request := range b.Requests {
			all = append(all, request)
		}
	}
	if len(prelude) == 0 {
		initialRequests = all
	} else {
		body = slices.Concat(prelude, []ast.Statement{b.newImportPoint(0, all...)}, body)
	}
	b.ImportPoints = [][]int{initialRequests}
	for _, statement := range body {
		if requests, ok := b.importPoints[statement]; ok {
			b.ImportPoints = append(b.ImportPoints, requests)
		}
	}
	return body
}
