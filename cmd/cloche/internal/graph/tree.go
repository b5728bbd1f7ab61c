package graph

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cloche/cloche/internal/spelling"
)

// maxListLength is the number of items after which a list is truncated, unless --all is set.
const maxListLength = 10

// TreeOptions control the detail of [Graph.WriteTree].
type TreeOptions struct {
	// All writes a line for each file of a package, and truncates no list.
	All bool
	// Depth is the number of levels to write below the roots. Zero means all.
	Depth int
}

// WriteTree writes each module once, below its Parent, with siblings in decreasing order of total time. It then lists the cycles.
func (g *Graph) WriteTree(w io.Writer, options TreeOptions) error {
	t := treeWriter{g, options, bufio.NewWriter(w)}
	fmt.Fprintf(t.out, "%10s %10s\n", "total", "self")
	for _, root := range g.Roots {
		t.writeModule(g.Modules[root], "", "", 0)
	}
	var totalCost Cost
	for _, module := range g.Modules {
		totalCost.addModule(module)
	}
	fmt.Fprintf(t.out, "\n%s\n", totalCost)
	for _, cycle := range g.Cycles {
		t.writeCycle(cycle)
	}
	return t.out.Flush()
}

type treeWriter struct {
	*Graph
	TreeOptions
	out *bufio.Writer
}

// writeModule writes the subtree of module. prefix precedes its own line, and indent the lines of its descendants.
func (t treeWriter) writeModule(module *Module, prefix, indent string, depth int) {
	var line Cost
	var notes []string
	children := t.foldPackage(module, &line, &notes)
	label := quoteIfUnprintable(module.Name)
	if line.Modules > 1 || module.Package != "" && !t.All {
		label = fmt.Sprintf("%s (%s)", quoteIfUnprintable(strings.TrimSuffix(module.Package+"@"+module.Version, "@")), spelling.FormatCount(line.Modules, "file"))
	}
	fmt.Fprintf(t.out, "%10s %10s  %s%s\n", module.Total, line.Time, prefix, strings.Join(slices.Insert(notes, 0, label), "  "))
	if t.Depth > 0 && depth == t.Depth {
		return
	}
	slices.SortStableFunc(children, func(a, b *Module) int { return cmp.Compare(b.Total, a.Total) })
	for i, child := range children {
		if i < len(children)-1 {
			t.writeModule(child, indent+"├─ ", indent+"│  ", depth+1)
		} else {
			t.writeModule(child, indent+"└─ ", indent+"   ", depth+1)
		}
	}
}

// foldPackage adds module and its descendants in the same package to line and notes, and returns the remaining children.
func (t treeWriter) foldPackage(module *Module, line *Cost, notes *[]string) (children []*Module) {
	line.addModule(module)
	if module.Error != "" {
		*notes = append(*notes, "[failed]")
	}
	for _, specifier := range module.Missing {
		*notes = append(*notes, fmt.Sprintf("[cannot find %q]", specifier))
	}
	for _, index := range module.children {
		if child := t.Modules[index]; !t.All && child.Package != "" && child.packageDir == module.packageDir {
			children = append(children, t.foldPackage(child, line, notes)...)
		} else {
			children = append(children, child)
		}
	}
	return children
}

func (t treeWriter) writeCycle(cycle []int) {
	var names []string
	for _, index := range cycle {
		names = append(names, quoteIfUnprintable(t.Modules[index].Name))
	}
	if rest := len(names) - maxListLength; rest > 0 && !t.All {
		names = append(names[:maxListLength], fmt.Sprintf("and %d more", rest))
	}
	fmt.Fprintf(t.out, "Cycle: %s\n", strings.Join(names, ", "))
}

// quoteIfUnprintable quotes a name that contains control characters, which a terminal would interpret.
func quoteIfUnprintable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(name)
	}
	return name
}

func formatSize(bytes int) string { return fmt.Sprintf("%.1f kB", float64(bytes)/1000) }
