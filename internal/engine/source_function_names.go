package engine

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// functionRange is a function in a source, with the names that its context gives it.
type functionRange struct {
	start, end file.Idx
	// inferredName is V8's name for an anonymous function that is assigned to something, such as "exports.f".
	inferredName string
	// ownerName is the name of the class that the function is a member of, or "Object" for an object literal.
	ownerName string
}

// findFunction returns the innermost function around a byte offset of Text, or the zero value.
func (s *Source) findFunction(offset int) functionRange {
	s.syntax.mutex.Lock()
	defer s.syntax.mutex.Unlock()
	if s.syntax.functions == nil {
		collector := &functionCollector{functions: []functionRange{}, contexts: map[ast.Node]functionRange{}}
		s.syntax.visitTree(collector)
		s.syntax.functions = collector.functions
	}
	for _, function := range slices.Backward(s.syntax.functions) {
		if function.start <= s.Index(offset) && s.Index(offset) < function.end {
			return function
		}
	}
	return functionRange{}
}

// functionCollector lists the functions of a tree in preorder.
type functionCollector struct {
	functions []functionRange
	// contexts has the names of the functions and classes that have not been visited yet.
	contexts map[ast.Node]functionRange
	// constructorName is the name of the enclosing function if it is capitalized, which V8 treats as a constructor.
	constructorName string
}

func (c *functionCollector) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(c, node)
	return node
}

func (c *functionCollector) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.AssignExpression:
		c.inferName(node, nil)
	case *ast.Binding:
		// The name of a variable is dropped if another target follows it.
		if _, isChain := node.Initializer.(*ast.AssignExpression); !isChain {
			c.inferName(node.Initializer, listTargetNames(node.Target))
		}
	case *ast.PropertyKeyed:
		c.contexts[node.Value] = functionRange{ownerName: "Object"}
	}
	syntax.VisitChildren(c, node)
	delete(c.contexts, node)
	return node
}

// inferName names the functions that value may evaluate to after the targets that it is assigned to.
func (c *functionCollector) inferName(value ast.Expression, names []string) {
	switch value := value.(type) {
	case *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.FunctionLiteral:
		// The outermost assignment of a chain is visited first, and has all the names.
		if _, isNamed := c.contexts[value]; !isNamed {
			c.contexts[value] = functionRange{inferredName: strings.Trim(c.constructorName+"."+strings.Join(names, "."), ".")}
		}
	case *ast.AssignExpression:
		c.inferName(value.Right, slices.Concat(names, listTargetNames(value.Left)))
	case *ast.BinaryExpression:
		c.inferName(value.Right, names)
	case *ast.ConditionalExpression:
		c.inferName(value.Consequent, names)
		c.inferName(value.Alternate, names)
	}
}

func listTargetNames(target ast.Expression) []string {
	switch target := target.(type) {
	case *ast.BracketExpression:
		if key, ok := target.Member.(*ast.StringLiteral); ok {
			return append(listTargetNames(target.Left), key.Value.String())
		}
		return append(listTargetNames(target.Left), "<computed>")
	case *ast.DotExpression:
		if target.Identifier.Name == "prototype" {
			return listTargetNames(target.Left)
		}
		return append(listTargetNames(target.Left), target.Identifier.Name.String())
	case *ast.Identifier:
		return []string{target.Name.String()}
	}
	return nil
}

func (c *functionCollector) Scope(scope syntax.Scope, descend func()) {
	defer func(outer string) { c.constructorName = outer }(c.constructorName)
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		c.addFunction(node, node.Source)
	case *ast.ClassLiteral:
		c.nameMembers(node)
	case *ast.FunctionLiteral:
		c.addFunction(node, node.Source)
		c.constructorName = ""
		if node.Name != nil {
			if first, _ := utf8.DecodeRuneInString(node.Name.Name.String()); unicode.IsUpper(first) {
				c.constructorName = node.Name.Name.String()
			}
		}
	}
	descend()
}

func (c *functionCollector) addFunction(node ast.Node, text string) {
	function := c.contexts[node]
	function.start = node.Idx0()
	// The end index of an arrow function excludes a closing parenthesis, and the text of a method may include its key.
	function.end = function.start + file.Idx(len(text))
	if literal, ok := node.(*ast.FunctionLiteral); ok {
		function.end = literal.Idx1()
	}
	c.functions = append(c.functions, function)
}

func (c *functionCollector) nameMembers(class *ast.ClassLiteral) {
	member := functionRange{ownerName: cmp.Or(c.contexts[class].inferredName, "Object")}
	if class.Name != nil {
		member.ownerName = class.Name.Name.String()
	}
	for _, element := range class.Body {
		switch element := element.(type) {
		case *ast.FieldDefinition:
			c.contexts[element.Initializer] = member
		case *ast.MethodDefinition:
			c.contexts[element.Body] = member
		}
	}
}
