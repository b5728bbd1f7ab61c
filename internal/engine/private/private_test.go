package private_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/internal/engine/private"
)

const (
	maxFieldCount = 25
	moduleRoot    = "../../.."
)

func TestFieldCount(t *testing.T) {
	g := NewWithT(t)
	g.Expect(len(private.ListFields())).To(BeNumerically("<=", maxFieldCount))
	g.Expect(private.ListFields()).To(HaveEach(HaveField("Purpose", Not(BeEmpty()))))
}

// The table is complete only if no other code can reach an unexported field.
func TestNoOtherPackageAccessesUnexportedFields(t *testing.T) {
	g := NewWithT(t)
	// Without package unsafe, reflection can reach an unexported field through these.
	reflection := regexp.MustCompile(`\.FieldByName\("[a-z]|\.(UnsafePointer|UnsafeAddr)\(|reflect\.NewAt\(`)
	fileCount := 0
	g.Expect(filepath.WalkDir(moduleRoot, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "node_modules" || path == filepath.Join(moduleRoot, "internal", "engine", "private") {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".go") {
			return nil
		}
		fileCount++
		source, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
		g.Expect(err).NotTo(HaveOccurred())
		for _, imported := range file.Imports {
			g.Expect(imported.Path.Value).NotTo(Equal(`"unsafe"`), path)
			if imported.Path.Value == `"github.com/dop251/goja"` || strings.Contains(imported.Path.Value, "regexp2") {
				g.Expect(reflection.FindString(string(source))).To(BeEmpty(), path)
			}
		}
		return nil
	})).To(Succeed())
	g.Expect(fileCount).To(BeNumerically(">", 100))
}

func TestGoModSelectsASupportedVersion(t *testing.T) {
	g := NewWithT(t)
	goMod, err := os.ReadFile(filepath.Join(moduleRoot, "go.mod"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(goMod)).To(ContainSubstring("github.com/dop251/goja " + strings.Fields(private.SupportedVersions)[0]))
}

func TestCheckPasses(t *testing.T) {
	g := NewWithT(t)
	g.Expect(private.Check()).To(Succeed())
	disabled := private.ListDisabledFeatures()
	// Newer versions of goja have another array layout, and fast array methods of their own.
	if err := disabled["array storage"]; err != nil {
		g.Expect(err).To(MatchError("struct arrayObject has no field propValueCount of type int"))
		delete(disabled, "array storage")
	}
	g.Expect(disabled).To(BeEmpty())
}

func TestChangedField(t *testing.T) {
	for _, field := range private.ListFields() {
		for change, redeclare := range map[string]func(*testing.T){
			"name": func(t *testing.T) { private.RedeclareField(t, field.Name, "renamed", "") },
			"type": func(t *testing.T) { private.RedeclareField(t, field.Name, "", "complex64") },
		} {
			t.Run(field.Name+"/"+change, func(t *testing.T) {
				g := NewWithT(t)
				redeclare(t)
				structName, _, _ := strings.Cut(field.Name, ".")
				g.Expect(private.ListDisabledFeatures()).To(HaveKeyWithValue(field.Feature, MatchError(HavePrefix("struct "+structName+" has no field"))))
				if field.Required {
					g.Expect(private.Check()).To(MatchError(HaveSuffix("the supported versions are " + private.SupportedVersions)))
				} else {
					g.Expect(private.Check()).To(Succeed())
				}
			})
		}
	}
}

// Each case points a declaration at another field of the same type, so only its behaviour is wrong.
func TestChangedBehaviour(t *testing.T) {
	for _, c := range []struct{ field, name, feature, message string }{
		{"Promise.handled", "extensible", "required", "the self-check of promises failed: the handled flag of a new promise is true, expected false"},
		{"vm.sp", "sb", "required", "the self-check of stacks failed"},
		{"arrayObject.propValueCount", "idxPropCount", "array storage", "the self-check of arrays failed: the storage of an array with a read-only element"},
	} {
		t.Run(c.field, func(t *testing.T) {
			private.RedeclareField(t, c.field, c.name, "")
			NewWithT(t).Expect(private.ListDisabledFeatures()).To(HaveKeyWithValue(c.feature, MatchError(HavePrefix(c.message))))
		})
	}
}
