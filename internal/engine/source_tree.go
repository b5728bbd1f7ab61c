package engine

import (
	"sync"
	"weak"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/internal/engine/workaround"
)

// sourceTree provides the syntax tree of a source for error messages and stack traces. Few sources need
// it, so it parses the text again on demand, and adds nothing to the cost of compiling.
type sourceTree struct {
	// wrapped is the text that was parsed.
	wrapped string
	// isRejectedByGoja is set if goja reports a syntax error in wrapped, although it may be valid.
	isRejectedByGoja bool

	// mutex guards the fields below, and the tree, to which a walk writes.
	mutex sync.Mutex
	tree  weak.Pointer[ast.Program]
	// functions is nil until it is first needed.
	functions []functionRange
	sites     map[siteQuery]errorSite
}

// visitTree visits the tree as it was before any rewrite. The caller holds the mutex.
func (t *sourceTree) visitTree(visitor syntax.Visitor) {
	tree := t.tree.Value()
	if tree == nil {
		var err error
		tree, err = parser.ParseFile(nil, "", t.wrapped, 0, parser.WithDisableSourceMaps)
		if workaround.FilterParseError(tree, err) != nil {
			return
		}
		t.tree = weak.Make(tree)
	}
	syntax.VisitStatements(visitor, tree.Body)
}
