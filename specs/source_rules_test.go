package specs

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const modulePath = "github.com/cloche/cloche"

// layers lists the layers of docs/architecture.md, lowest first. A package may import from its own layer and from lower ones.
// A directory includes its subdirectories, except those that are listed themselves.
var layers = []struct {
	name        string
	directories []string
}{
	{"foundations", []string{
		"internal/compile", "internal/ecma", "internal/engine", "internal/fileurl", "internal/glob", "internal/lazyregexp",
		"internal/loop", "internal/membrane", "internal/resolve", "internal/spelling", "internal/vfs", "internal/watch",
	}},
	{"module records", []string{"internal/records", "vmmodules"}},
	{"loader", []string{"internal/loader", "vmmodules/loader"}},
	{"built-ins", []string{"internal/builtins"}},
	{"realm", []string{"sandbox", "internal/extension"}},
	{"extensions", []string{"mocking", "clearcache", "wasm", "internal/listeners", "internal/mocks"}},
	{"test runner and hot reload", []string{"jestcompat", "hotreload"}},
	{"command", []string{"cmd/cloche"}},
	{"specs, benchmarks and examples", []string{"specs", "bench", "examples"}},
}

// findLayer returns the index in layers of the package in directory, which is relative to the module root.
func findLayer(directory string) (layerIndex int, ok bool) {
	for ; directory != "."; directory = path.Dir(directory) {
		for index, layer := range layers {
			if slices.Contains(layer.directories, directory) {
				return index, true
			}
		}
	}
	return 0, false
}

// listRepositoryFiles returns the paths of the files in repository, except those in node_modules and in hidden directories.
func listRepositoryFiles(repository fs.FS) (paths []string, err error) {
	err = fs.WalkDir(repository, ".", func(filePath string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || filePath == ".":
			return err
		case !entry.IsDir():
			paths = append(paths, filePath)
		case entry.Name() == "node_modules" || entry.Name()[0] == '.':
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

// listGoFiles returns the paths of the Go files in repository, for all build tags.
func listGoFiles(repository fs.FS) []string {
	GinkgoHelper()
	paths, err := listRepositoryFiles(repository)
	Expect(err).NotTo(HaveOccurred())
	paths = slices.DeleteFunc(paths, func(filePath string) bool {
		return path.Ext(filePath) != ".go" || strings.Contains(filePath, "/testdata/")
	})
	Expect(paths).NotTo(BeEmpty())
	return paths
}

func parseGoFile(repository fs.FS, fileSet *token.FileSet, filePath string, mode parser.Mode) *ast.File {
	GinkgoHelper()
	source, err := fs.ReadFile(repository, filePath)
	Expect(err).NotTo(HaveOccurred())
	file, err := parser.ParseFile(fileSet, filePath, source, mode|parser.SkipObjectResolution)
	Expect(err).NotTo(HaveOccurred())
	return file
}

// findLayerViolations describes each Go file that has no layer, and each import from a higher layer. Test files may import any layer.
func findLayerViolations(repository fs.FS) (violations []string) {
	GinkgoHelper()
	for _, filePath := range listGoFiles(repository) {
		layerIndex, ok := findLayer(path.Dir(filePath))
		if !ok {
			violations = append(violations, filePath+" has no layer")
			continue
		}
		if strings.HasSuffix(filePath, "_test.go") {
			continue
		}
		for _, declaration := range parseGoFile(repository, token.NewFileSet(), filePath, parser.ImportsOnly).Imports {
			importPath, err := strconv.Unquote(declaration.Path.Value)
			Expect(err).NotTo(HaveOccurred())
			directory, isInModule := strings.CutPrefix(importPath, modulePath+"/")
			if !isInModule {
				continue
			}
			if importedIndex, _ := findLayer(directory); importedIndex > layerIndex {
				violations = append(violations, fmt.Sprintf("%s (%s) imports %s (%s)", filePath, layers[layerIndex].name, directory, layers[importedIndex].name))
			}
		}
	}
	return violations
}

var _ = Describe("the layers", func() {
	It("include every package, and no package imports from a higher layer", func() {
		Expect(findLayerViolations(os.DirFS(".."))).To(BeEmpty())
	})

	It("are violated by a package without a layer, and by an import from a higher layer", func() {
		Expect(findLayerViolations(tree{
			"extra/a.go":               `package extra`,
			"internal/builtins/a/a.go": `package a; import (_ "fmt"; _ "` + modulePath + `/vmmodules/loader")`,
			"internal/engine/a.go":     `package engine; import _ "` + modulePath + `/internal/builtins/a"`,
		}.toFS())).To(Equal([]string{
			"extra/a.go has no layer",
			"internal/engine/a.go (foundations) imports internal/builtins/a (built-ins)",
		}))
	})
})

// findInitializerViolations returns the position of each if or switch statement whose initializer is not a := declaration.
func findInitializerViolations(repository fs.FS) (positions []string) {
	GinkgoHelper()
	fileSet := token.NewFileSet()
	for _, filePath := range listGoFiles(repository) {
		for node := range ast.Preorder(parseGoFile(repository, fileSet, filePath, 0)) {
			var initializer ast.Stmt
			switch statement := node.(type) {
			case *ast.IfStmt:
				initializer = statement.Init
			case *ast.SwitchStmt:
				initializer = statement.Init
			case *ast.TypeSwitchStmt:
				initializer = statement.Init
			}
			assignment, isAssignment := initializer.(*ast.AssignStmt)
			if initializer != nil && (!isAssignment || assignment.Tok != token.DEFINE) {
				positions = append(positions, fileSet.Position(initializer.Pos()).String())
			}
		}
	}
	return positions
}

var _ = Describe("the initializer of an if or switch statement", func() {
	It("is a := declaration everywhere, so that it hides no side effect", func() {
		Expect(findInitializerViolations(os.DirFS(".."))).To(BeEmpty())
	})

	It("is reported if it is an assignment or a call", func() {
		Expect(findInitializerViolations(tree{"a.go": `package a
func f() {
	if x := g(); x {
	} else if y = g(); y {
	}
	switch g(); {
	}
	switch n++; v.(type) {
	}
}`}.toFS())).To(Equal([]string{"a.go:4:12", "a.go:6:9", "a.go:8:9"}))
	})
})
