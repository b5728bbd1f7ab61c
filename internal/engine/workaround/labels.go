package workaround

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// loopLabel pairs a label with the last label of the same statement.
type loopLabel struct{ name, innermost unistring.String }

func newLoopLabel(node *ast.LabelledStatement) loopLabel {
	label := loopLabel{name: node.Label.Name}
	for ok := true; ok; node, ok = node.Statement.(*ast.LabelledStatement) {
		label.innermost = node.Label.Name
	}
	return label
}

// retargetContinue makes a continue name the last label of its loop, which is the only one that goja accepts.
//
// Upstream: 9fc55e0.
func (r *rewriter) retargetContinue(branch *ast.BranchStatement) {
	if branch.Token != token.CONTINUE || branch.Label == nil {
		return
	}
	for _, label := range slices.Backward(r.labels) {
		if label.name == branch.Label.Name {
			branch.Label.Name = label.innermost
			return
		}
	}
}
