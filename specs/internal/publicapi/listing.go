// Package publicapi lists the exported declarations of the module's public packages. Its test compares
// them with api.txt, so that every change to the API appears in a diff. To accept a change, run:
//
//	go test ./specs/internal/publicapi -update
//
// The listing comes from the syntax alone, so it needs no build and covers every platform.
package publicapi

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Kind is the category of a [Declaration].
type Kind string

// The kinds of declaration.
const (
	Constant Kind = "const"
	Variable Kind = "var"
	Function Kind = "func"
	Method   Kind = "method"
	Type     Kind = "type"
	Alias    Kind = "alias"
	// Member is a field of a struct or a method of an interface.
	Member Kind = "member"
)

// Declaration is one exported name.
type Declaration struct {
	// Package is the package's directory, relative to the root of the module.
	Package string
	Kind    Kind
	// Name is qualified with the type for a method or a member.
	Name string
	// Signature is the declaration's type without parameter names, followed by the value of a constant.
	Signature string
	// UsesInternal is true if Signature refers to an internal package.
	UsesInternal bool
}

// String returns the declaration's line in api.txt.
func (d Declaration) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s %s", d.Package, d.Kind, d.Name, d.Signature))
}

// ListDeclarations returns the exported declarations of the importable packages in module, sorted by package and name.
func ListDeclarations(module fs.FS) ([]Declaration, error) {
	var declarations []Declaration
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isPrivateDirectory(entry.Name()):
			return fs.SkipDir
		case entry.IsDir(), !strings.HasSuffix(name, ".go"), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		found, err := listFile(module, name)
		declarations = append(declarations, found...)
		return err
	})
	slices.SortFunc(declarations, func(a, b Declaration) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Signature, b.Signature))
	})
	// Files for different platforms may declare the same name.
	return slices.Compact(declarations), err
}

func isPrivateDirectory(name string) bool {
	return name == "internal" || name == "testdata" || name == "node_modules" || strings.HasPrefix(name, ".")
}

// fileLister collects the declarations of one file.
type fileLister struct {
	directory string
	// importPaths is indexed by the name under which the file imports a package.
	importPaths  map[string]string
	declarations []Declaration
}

func listFile(module fs.FS, name string) ([]Declaration, error) {
	source, err := fs.ReadFile(module, name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
	if err != nil || file.Name.Name == "main" {
		return nil, err
	}
	lister := &fileLister{directory: path.Dir(name), importPaths: map[string]string{}}
	for _, spec := range file.Imports {
		importPath := strings.Trim(spec.Path.Value, `"`)
		localName := path.Base(importPath)
		if spec.Name != nil {
			localName = spec.Name.Name
		}
		lister.importPaths[localName] = importPath
	}
	for _, declaration := range file.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			lister.addFunction(declaration)
		case *ast.GenDecl:
			lister.addGroup(declaration)
		}
	}
	return lister.declarations, nil
}

func (l *fileLister) addFunction(function *ast.FuncDecl) {
	if !function.Name.IsExported() {
		return
	}
	if function.Recv == nil {
		l.addDeclaration(Function, function.Name.Name, function.Type, formatTypeParameters(function.Type.TypeParams))
		return
	}
	if receiver := findTypeName(function.Recv.List[0].Type); token.IsExported(receiver) {
		l.addDeclaration(Method, receiver+"."+function.Name.Name, function.Type, "")
	}
}

// addGroup adds the specs of a const, var or type declaration.
func (l *fileLister) addGroup(group *ast.GenDecl) {
	// A constant without a value repeats the previous type and values, with the next iota.
	var explicit *ast.ValueSpec
	for specIndex, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			l.addType(spec)
		case *ast.ValueSpec:
			if group.Tok == token.VAR || spec.Values != nil {
				explicit = spec
			}
			for nameIndex, name := range spec.Names {
				switch {
				case !name.IsExported():
				case group.Tok == token.VAR:
					l.addDeclaration(Variable, name.Name, spec.Type, "")
				default:
					value := strings.ReplaceAll(types.ExprString(explicit.Values[nameIndex]), "iota", strconv.Itoa(specIndex))
					l.addDeclaration(Constant, name.Name, explicit.Type, "= "+value)
				}
			}
		}
	}
}

func (l *fileLister) addType(spec *ast.TypeSpec) {
	if !spec.Name.IsExported() {
		return
	}
	name := spec.Name.Name
	if spec.Assign.IsValid() {
		l.addDeclaration(Alias, name, spec.Type, "")
		return
	}
	switch definition := spec.Type.(type) {
	case *ast.StructType:
		l.addDeclaration(Type, name, ast.NewIdent("struct"), formatTypeParameters(spec.TypeParams))
		l.addMembers(name, definition.Fields)
	case *ast.InterfaceType:
		l.addDeclaration(Type, name, ast.NewIdent("interface"), formatTypeParameters(spec.TypeParams))
		l.addMembers(name, definition.Methods)
	default:
		l.addDeclaration(Type, name, definition, formatTypeParameters(spec.TypeParams))
	}
}

func (l *fileLister) addMembers(typeName string, members *ast.FieldList) {
	for _, member := range members.List {
		// An embedded type may promote exported members even if it is not exported itself.
		if member.Names == nil {
			l.addDeclaration(Member, typeName+"."+findTypeName(member.Type), member.Type, "(embedded)")
		}
		for _, name := range member.Names {
			if name.IsExported() {
				l.addDeclaration(Member, typeName+"."+name.Name, member.Type, "")
			}
		}
	}
}

// addDeclaration adds a declaration whose signature is typ, which may be nil, followed by suffix.
func (l *fileLister) addDeclaration(kind Kind, name string, typ ast.Expr, suffix string) {
	declaration := Declaration{Package: l.directory, Kind: kind, Name: name, Signature: suffix}
	if typ != nil {
		declaration.UsesInternal = l.refersToInternal(typ)
		l.normalizeType(typ)
		declaration.Signature = strings.TrimSpace(types.ExprString(typ) + " " + suffix)
	}
	l.declarations = append(l.declarations, declaration)
}

func (l *fileLister) refersToInternal(typ ast.Expr) bool {
	for node := range ast.Preorder(typ) {
		if selector, ok := node.(*ast.SelectorExpr); ok && strings.Contains(l.importPaths[types.ExprString(selector.X)], "/internal/") {
			return true
		}
	}
	return false
}

// normalizeType removes from typ what callers cannot depend on: the names of parameters, and import aliases.
func (l *fileLister) normalizeType(typ ast.Expr) {
	for node := range ast.Preorder(typ) {
		switch node := node.(type) {
		case *ast.FuncType:
			removeNames(node.Params)
			removeNames(node.Results)
		case *ast.SelectorExpr:
			if importPath, ok := l.importPaths[types.ExprString(node.X)]; ok && !strings.Contains(importPath, "/internal/") {
				node.X = ast.NewIdent(path.Base(importPath))
			}
		}
	}
}

// removeNames replaces each group of named parameters with as many unnamed ones. parameters may be nil.
func removeNames(parameters *ast.FieldList) {
	if parameters == nil {
		return
	}
	var unnamed []*ast.Field
	for _, parameter := range parameters.List {
		for range max(1, len(parameter.Names)) {
			unnamed = append(unnamed, &ast.Field{Type: parameter.Type})
		}
	}
	parameters.List = unnamed
}

func formatTypeParameters(parameters *ast.FieldList) string {
	if parameters == nil {
		return ""
	}
	var formatted []string
	for _, parameter := range parameters.List {
		for _, name := range parameter.Names {
			formatted = append(formatted, name.Name+" "+types.ExprString(parameter.Type))
		}
	}
	return "[" + strings.Join(formatted, ", ") + "]"
}

// findTypeName returns the unqualified name of a receiver type or an embedded type.
func findTypeName(typ ast.Expr) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(typ), "*"), "[")
	return name[strings.LastIndex(name, ".")+1:]
}
