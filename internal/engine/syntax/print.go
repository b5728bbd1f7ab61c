package syntax

import (
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// Print returns source text that parses to an equivalent of tree, with each statement on its original line.
// Names that are not valid identifiers are replaced with valid ones.
//
// Each function and class that has source text ends with the comment that annotate returns for that text.
func Print(tree *ast.Program, annotate func(source string) string) string {
	p := &printer{source: tree.File.Source(), annotate: annotate, statementStart: -1}
	p.printBody(tree.Body, tree.DeclarationList)
	return p.output.String()
}

type printer struct {
	output   strings.Builder
	annotate func(source string) string

	source string
	// sourceOffset is how far source has been scanned for line breaks, and pendingLineCount how many more it has than output.
	sourceOffset, pendingLineCount int
	// statementStart is the offset in output at which an expression would be parsed as a statement of another kind.
	statementStart int
	// inLoopHead is set in the initializer of a for statement, where the in operator needs parentheses.
	inLoopHead bool
	// parameterDepth counts the parameter lists that enclose the current position.
	parameterDepth int
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.output.WriteString(text)
	}
}

// writeVerbatim writes a piece of the source that may contain line breaks.
func (p *printer) writeVerbatim(text string) {
	p.pendingLineCount -= strings.Count(text, "\n")
	p.write(text)
}

// advanceLine writes line breaks until output reaches the line of index. A line break must be allowed there.
func (p *printer) advanceLine(index file.Idx) {
	if offset := min(int(index)-1, len(p.source)); offset > p.sourceOffset {
		p.pendingLineCount += strings.Count(p.source[p.sourceOffset:offset], "\n")
		p.sourceOffset = offset
	}
	for ; p.pendingLineCount > 0; p.pendingLineCount-- {
		p.write("\n")
	}
}

// printBody prints the statements of a script or function. A rewrite may have added variables that no statement declares.
func (p *printer) printBody(list []ast.Statement, variables []*ast.VariableDeclaration) {
	directiveCount, _ := ReadPrologue(list)
	p.printStatements(list[:directiveCount])
	for _, declaration := range variables {
		VisitBoundNames(declaration.List, func(name *ast.Identifier) { p.write("var ", formatIdentifier(name), ";") })
	}
	p.printStatements(list[directiveCount:])
}

func (p *printer) printStatements(list []ast.Statement) {
	for _, statement := range list {
		p.printStatement(statement)
	}
}

func (p *printer) printStatement(node ast.Statement) {
	p.advanceLine(node.Idx0())
	switch node := node.(type) {
	case *ast.BlockStatement:
		p.write("{")
		p.printStatements(node.List)
		p.write("}")
	case *ast.BranchStatement:
		p.write(node.Token.String())
		if node.Label != nil {
			p.write(" ", formatIdentifier(node.Label))
		}
		p.write(";")
	case *ast.ClassDeclaration:
		p.printClass(node.Class)
	case *ast.DebuggerStatement:
		p.write("debugger;")
	case *ast.DoWhileStatement:
		p.write("do ")
		p.printStatement(node.Body)
		p.printHead("while", node.Test)
		p.write(";")
	case *ast.EmptyStatement:
		p.write(";")
	case *ast.ExpressionStatement:
		p.statementStart = p.output.Len()
		p.printExpression(node.Expression, sequenceLevel)
		p.write(";")
	case *ast.ForInStatement:
		p.printForEach("for(", node.Into, " in ", node.Source, node.Body)
	case *ast.ForOfStatement:
		opening := "for("
		if node.Await {
			opening = "for await("
		}
		p.printForEach(opening, node.Into, " of ", node.Source, node.Body)
	case *ast.ForStatement:
		p.printFor(node)
	case *ast.FunctionDeclaration:
		p.printFunction(node.Function)
	case *ast.IfStatement:
		p.printHead("if", node.Test)
		p.printStatement(node.Consequent)
		if node.Alternate != nil {
			p.write("else ")
			p.printStatement(node.Alternate)
		}
	case *ast.LabelledStatement:
		p.write(formatIdentifier(node.Label), ":")
		p.printStatement(node.Statement)
	case *ast.LexicalDeclaration:
		p.printDeclaration(node.Token.String(), node.List...)
		p.write(";")
	case *ast.ReturnStatement:
		p.write("return ")
		p.printExpression(node.Argument, sequenceLevel)
		p.write(";")
	case *ast.SwitchStatement:
		p.printSwitch(node)
	case *ast.ThrowStatement:
		p.write("throw ")
		p.printExpression(node.Argument, sequenceLevel)
		p.write(";")
	case *ast.TryStatement:
		p.printTry(node)
	case *ast.VariableStatement:
		p.printDeclaration("var", node.List...)
		p.write(";")
	case *ast.WhileStatement:
		p.printHead("while", node.Test)
		p.printStatement(node.Body)
	case *ast.WithStatement:
		p.printHead("with", node.Object)
		p.printStatement(node.Body)
	default:
		panic(fmt.Sprintf("syntax: cannot print a statement of type %T", node))
	}
}

func (p *printer) printHead(keyword string, operand ast.Expression) {
	p.write(keyword, "(")
	p.printExpression(operand, sequenceLevel)
	p.write(")")
}

func (p *printer) printDeclaration(keyword string, bindings ...*ast.Binding) {
	p.write(keyword, " ")
	printList(p, bindings, nil)
}

// printLoopHead calls printInitializer where the in operator is not allowed, and `let` starts a declaration.
func (p *printer) printLoopHead(printInitializer func()) {
	outer := p.inLoopHead
	p.inLoopHead = true
	p.statementStart = p.output.Len()
	printInitializer()
	p.inLoopHead = outer
}

func (p *printer) printFor(node *ast.ForStatement) {
	p.write("for(")
	p.printLoopHead(func() {
		switch initializer := node.Initializer.(type) {
		case *ast.ForLoopInitializerExpression:
			p.printExpression(initializer.Expression, sequenceLevel)
		case *ast.ForLoopInitializerLexicalDecl:
			p.printDeclaration(initializer.LexicalDeclaration.Token.String(), initializer.LexicalDeclaration.List...)
		case *ast.ForLoopInitializerVarDeclList:
			p.printDeclaration("var", initializer.List...)
		}
	})
	p.write(";")
	p.printExpression(node.Test, sequenceLevel)
	p.write(";")
	p.printExpression(node.Update, sequenceLevel)
	p.write(")")
	p.printStatement(node.Body)
}

func (p *printer) printForEach(opening string, into ast.ForInto, operator string, source ast.Expression, body ast.Statement) {
	p.write(opening)
	p.printLoopHead(func() {
		switch into := into.(type) {
		case *ast.ForDeclaration:
			keyword := "let"
			if into.IsConst {
				keyword = "const"
			}
			p.printDeclaration(keyword, &ast.Binding{Target: into.Target})
		case *ast.ForIntoExpression:
			p.printExpression(into.Expression, chainLevel)
		case *ast.ForIntoVar:
			p.printDeclaration("var", into.Binding)
		}
	})
	p.write(operator)
	p.printExpression(source, assignmentLevel)
	p.write(")")
	p.printStatement(body)
}

func (p *printer) printSwitch(node *ast.SwitchStatement) {
	p.printHead("switch", node.Discriminant)
	p.write("{")
	for _, clause := range node.Body {
		if clause.Test == nil {
			p.write("default")
		} else {
			p.write("case ")
			p.printExpression(clause.Test, sequenceLevel)
		}
		p.write(":")
		p.printStatements(clause.Consequent)
	}
	p.write("}")
}

func (p *printer) printTry(node *ast.TryStatement) {
	p.write("try")
	p.printStatement(node.Body)
	if clause := node.Catch; clause != nil {
		if clause.Parameter == nil {
			p.write("catch")
		} else {
			p.printHead("catch", clause.Parameter)
		}
		p.printStatement(clause.Body)
	}
	if node.Finally != nil {
		p.write("finally")
		p.printStatement(node.Finally)
	}
}

func (p *printer) printFunction(node *ast.FunctionLiteral) {
	p.writeIf(node.Async, "async ")
	p.write("function ")
	p.writeIf(node.Generator, "*")
	if node.Name != nil {
		p.write(formatIdentifier(node.Name))
	}
	p.printParameters(node.ParameterList)
	p.printFunctionBody(node.Body.List, node.DeclarationList, node.Source)
}

func (p *printer) printArrow(node *ast.ArrowFunctionLiteral) {
	p.writeIf(node.Async, "async")
	p.printParameters(node.ParameterList)
	p.write("=>")
	switch body := node.Body.(type) {
	case *ast.BlockStatement:
		p.printFunctionBody(body.List, node.DeclarationList, node.Source)
	case *ast.ExpressionBody:
		p.printFunctionBody([]ast.Statement{At(node.Start).Return(body.Expression)}, nil, node.Source)
	}
}

// printMethod prints a method or accessor of a class or an object literal.
func (p *printer) printMethod(kind ast.PropertyKind, key ast.Expression, computed bool, function *ast.FunctionLiteral) {
	p.writeIf(kind == ast.PropertyKindGet, "get ")
	p.writeIf(kind == ast.PropertyKindSet, "set ")
	p.writeIf(function.Async, "async ")
	p.writeIf(function.Generator, "*")
	p.printKey(key, computed)
	p.printParameters(function.ParameterList)
	p.printFunctionBody(function.Body.List, function.DeclarationList, function.Source)
}

func (p *printer) printKey(key ast.Expression, computed bool) {
	p.writeIf(computed, "[")
	p.printExpression(key, assignmentLevel)
	p.writeIf(computed, "]")
}

func (p *printer) printParameters(parameters *ast.ParameterList) {
	p.write("(")
	p.parameterDepth++
	printList(p, parameters.List, parameters.Rest)
	p.parameterDepth--
	p.write(")")
}

func (p *printer) printFunctionBody(list []ast.Statement, variables []*ast.VariableDeclaration, source string) {
	p.write("{")
	p.printBody(list, variables)
	p.closeBody(source)
}

func (p *printer) closeBody(source string) {
	if source != "" {
		p.write(p.annotate(source))
	}
	p.write("}")
}

func (p *printer) printClass(node *ast.ClassLiteral) {
	p.write("class ")
	if node.Name != nil {
		p.write(formatIdentifier(node.Name))
	}
	if node.SuperClass != nil {
		p.write(" extends ")
		p.printExpression(node.SuperClass, chainLevel)
	}
	p.write("{")
	for _, element := range node.Body {
		p.advanceLine(element.Idx0())
		switch element := element.(type) {
		case *ast.ClassStaticBlock:
			p.write("static")
			p.printFunctionBody(element.Block.List, element.DeclarationList, "")
		case *ast.FieldDefinition:
			p.writeIf(element.Static, "static ")
			p.printKey(element.Key, element.Computed)
			p.printInitializer(element.Initializer)
			p.write(";")
		case *ast.MethodDefinition:
			p.writeIf(element.Static, "static ")
			p.printMethod(element.Kind, element.Key, element.Computed, element.Body)
		}
	}
	p.closeBody(node.Source)
}

func (p *printer) printInitializer(initializer ast.Expression) {
	p.writeIf(initializer != nil, " = ")
	p.printExpression(initializer, assignmentLevel)
}

func (p *printer) writeIf(condition bool, text string) {
	if condition {
		p.write(text)
	}
}
