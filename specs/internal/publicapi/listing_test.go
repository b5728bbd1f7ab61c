package publicapi_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/specs/internal/publicapi"
)

var update = flag.Bool("update", false, "rewrite api.txt from the source")

const (
	listingFile   = "api.txt"
	updateCommand = "go test ./specs/internal/publicapi -update"
	listingHeader = "# The public API. To regenerate this file, run: " + updateCommand
)

func listModule(t *testing.T) []publicapi.Declaration {
	t.Helper()
	declarations, err := publicapi.ListDeclarations(os.DirFS("../../.."))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return declarations
}

func formatLines(declarations []publicapi.Declaration) (lines []string) {
	for _, declaration := range declarations {
		lines = append(lines, declaration.String())
	}
	return lines
}

func TestListingIsCurrent(t *testing.T) {
	g := NewWithT(t)
	actual := append([]string{listingHeader}, formatLines(listModule(t))...)
	if *update {
		g.Expect(os.WriteFile(listingFile, []byte(strings.Join(actual, "\n")+"\n"), 0o644)).To(Succeed())
	}
	content, err := os.ReadFile(listingFile)
	g.Expect(err).NotTo(HaveOccurred())
	expected := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' })

	var differences []string
	for _, line := range expected {
		if !slices.Contains(actual, line) {
			differences = append(differences, "- "+line)
		}
	}
	for _, line := range actual {
		if !slices.Contains(expected, line) {
			differences = append(differences, "+ "+line)
		}
	}
	if len(differences) > 0 {
		t.Errorf("The public API differs from %s:\n%s\nIf that is intended, run: %s", listingFile, strings.Join(differences, "\n"), updateCommand)
	}
}

// An opaque type may be defined as an internal one, which hides that type's methods. No other declaration may mention one.
func TestNoInternalTypeIsExposed(t *testing.T) {
	for _, declaration := range listModule(t) {
		if declaration.UsesInternal && declaration.Kind != publicapi.Type {
			t.Errorf("%s exposes an internal type", declaration)
		}
	}
}

func TestModuleAPIStaysSmall(t *testing.T) {
	const maxCount = 88
	countedKinds := []publicapi.Kind{publicapi.Function, publicapi.Method, publicapi.Type, publicapi.Alias}
	count := 0
	for _, declaration := range listModule(t) {
		if strings.HasPrefix(declaration.Package, "vmmodules") && slices.Contains(countedKinds, declaration.Kind) {
			count++
		}
	}
	t.Logf("vmmodules and vmmodules/loader export %d functions, methods and types", count)
	NewWithT(t).Expect(count).To(BeNumerically("<=", maxCount))
}

func TestListDeclarations(t *testing.T) {
	g := NewWithT(t)
	declarations, err := publicapi.ListDeclarations(fstest.MapFS{
		"p/p.go": {Data: []byte(`package p
			import (other "example.com/m/q"; "example.com/m/internal/hidden")
			type Level int
			const (Low Level = iota; middle; High)
			var ErrClosed, errPrivate error
			type Options struct { Name, label string; other.Base; Hook func(a, b int) (err error) }
			type Leak = hidden.T
			type private struct{}
			func (private) Exported() {}
			func (o *Options) Check(strict bool) {}
			func Get[T any](name string) T`)},
		"p/p_test.go":     {Data: []byte(`package p; func TestOnly() {}`)},
		"p/internal/i.go": {Data: []byte(`package i; func Internal() {}`)},
		"cmd/main.go":     {Data: []byte(`package main; func Command() {}`)},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(formatLines(declarations)).To(Equal([]string{
		"p: var ErrClosed error",
		"p: func Get func(string) T [T any]",
		"p: const High Level = 2",
		"p: alias Leak hidden.T",
		"p: type Level int",
		"p: const Low Level = 0",
		"p: type Options struct",
		"p: member Options.Base q.Base (embedded)",
		"p: method Options.Check func(bool)",
		"p: member Options.Hook func(int, int) error",
		"p: member Options.Name string",
	}))
	g.Expect(declarations).To(ContainElement(And(HaveField("Name", "Leak"), HaveField("UsesInternal", true))))

	_, err = publicapi.ListDeclarations(fstest.MapFS{"p/p.go": {Data: []byte("package p; func (")}})
	g.Expect(err).To(MatchError(ContainSubstring("p/p.go:1:")))
}
