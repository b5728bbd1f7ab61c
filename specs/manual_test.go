package specs

import (
	"go/format"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// These specs run the examples of the manual. Each page is one project, replayed from top to bottom:
//
//   - A JavaScript, TypeScript or Go block starts with a comment that names its file. A repeated name overwrites the file.
//   - A console block holds commands after "$ ", each followed by its stdout and stderr. Durations are not compared.
//     The commands are cloche, go, and curl for the server of "cloche dev ... &". Output that precedes a block's
//     first command is that server's. The exit code must be 0, unless the line ends with "# exits with 1".
//   - A block that cannot run has fragment="reason" after its language.
//   - Blocks in other languages are not run here. .ci/run executes the README's first sh block.

const repositoryRoot = ".."

var _ = Describe("the manual", func() {
	allPages := readMarkdownPages("{*.md,docs/**/*.md,examples/*/*.md}")
	// The architecture page illustrates the compiler's output, which is not a program.
	examplePages := slices.DeleteFunc(slices.Clone(allPages), func(page markdownPage) bool {
		return page.path == "docs/architecture.md" || !slices.ContainsFunc(page.blocks, codeBlock.isRunnable)
	})

	It("has runnable examples in the README and in every guide", func() {
		pages := readMarkdownPages("{README.md,docs/getting-started.md,docs/guides/*.md}")
		Expect(len(pages)).To(BeNumerically(">", 2))
		for _, page := range pages {
			Expect(slices.ContainsFunc(page.blocks, codeBlock.isConsole)).To(BeTrue(), page.path)
		}
	})

	It("has no source block that is not run", func() {
		for _, page := range examplePages {
			Expect(page.findUnusedSourceBlocks()).To(BeEmpty())
		}
	})

	It("has Go blocks that gofmt does not change", func() {
		for _, page := range examplePages {
			for _, block := range page.blocks {
				if block.isSource() && block.language == "go" {
					Expect(format.Source([]byte(block.text))).To(BeEquivalentTo(block.text), block.location)
				}
			}
		}
	})

	for _, page := range examplePages {
		It("shows the output of the cloche commands in "+page.path, func() {
			replayPage(page, func(project *manualProject, command shellCommand) {
				if !command.isGo() {
					project.runShellCommand(command)
				}
			})
		})
	}

	It("shows the output of its Go programs", func() {
		programsBinary := buildManualPrograms(examplePages)
		for _, page := range examplePages {
			replayPage(page, func(project *manualProject, command shellCommand) {
				if command.isGo() {
					project.runGoCommand(command, programsBinary)
				}
			})
		}
	})

	It("links only to files and headings that exist", func() {
		anchorsByPage := map[string][]string{}
		for _, page := range allPages {
			anchorsByPage[page.path] = page.listAnchors()
		}
		for _, page := range allPages {
			for _, link := range page.listRelativeLinks() {
				file, anchor, hasAnchor := strings.Cut(link, "#")
				target := page.path
				if file != "" {
					target = path.Join(path.Dir(page.path), file)
				}
				Expect(filepath.Join(repositoryRoot, target)).To(BeAnExistingFile(), "%s links to %s", page.path, link)
				if hasAnchor {
					Expect(anchorsByPage[target]).To(ContainElement(anchor), "%s links to %s", page.path, link)
				}
			}
		}
	})

	It("has every page that a source file refers to", func() {
		pagePathPattern := regexp.MustCompile(`\sdocs/[\w/-]+\.md`)
		for name, text := range readRepositoryFiles("{bench,clearcache,cmd,hotreload,internal,jestcompat,mocking,npm,sandbox,types,vmmodules,wasm}/**/*.{go,js,mjs,ts,mts}") {
			for _, pagePath := range pagePathPattern.FindAllString(text, -1) {
				Expect(filepath.Join(repositoryRoot, strings.TrimSpace(pagePath))).To(BeAnExistingFile(), name)
			}
		}
	})

	DescribeTable("detection of source blocks that are not run", func(markdown string, expectedLocations ...string) {
		page := parseMarkdown("page.md", strings.ReplaceAll(markdown, "'''", "```"))
		Expect(page.findUnusedSourceBlocks()).To(ConsistOf(expectedLocations))
	},
		Entry("accepts a file that a command names", "'''js\n// a.js\n'''\n'''console\n$ cloche run a.js\n'''"),
		Entry("accepts a fragment with a reason", "'''js fragment=\"needs a browser\"\nalert();\n'''"),
		Entry("reports a fragment without a reason", "'''js fragment\nalert();\n'''", "page.md:1"),
		Entry("reports a block without a file name", "'''go\nf()\n'''\n'''console\n$ go run .\n'''", "page.md:1"),
		Entry("reports a file that nothing refers to", "'''ts\n// a.ts\n'''\n'''console\n$ cloche run b.ts\n'''", "page.md:1"),
		Entry("reports a file after the last command", "'''console\n$ cloche run a.js\n'''\n'''js\n// a.js\n'''", "page.md:4"),
		Entry("reports an overwritten file", "'''js\n// a.js\n'''\n'''js\n// a.js\n'''\n'''console\n$ cloche run a.js\n'''", "page.md:1"),
	)
})

// readRepositoryFiles returns the text of each file that matches the glob pattern, by its path from the repository root.
func readRepositoryFiles(pattern string) tree {
	GinkgoHelper()
	names, err := doublestar.Glob(os.DirFS(repositoryRoot), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	Expect(err).NotTo(HaveOccurred())
	files := tree{}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(repositoryRoot, name))
		Expect(err).NotTo(HaveOccurred())
		files[name] = string(text)
	}
	return files
}

// readMarkdownPages parses the files that match the glob pattern, sorted by path.
func readMarkdownPages(pattern string) []markdownPage {
	GinkgoHelper()
	var pages []markdownPage
	for name, text := range readRepositoryFiles(pattern) {
		pages = append(pages, parseMarkdown(name, text))
	}
	slices.SortFunc(pages, func(a, b markdownPage) int { return strings.Compare(a.path, b.path) })
	return pages
}
