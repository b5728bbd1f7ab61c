package graph

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/spelling"
)

// Explanation lists the import chains that load the modules that match a query, and their cost.
type Explanation struct {
	Query string `json:"query"`
	// Matched covers the matching modules. Exclusive adds the modules that are reachable only through them.
	Matched   Cost `json:"matched"`
	Exclusive Cost `json:"exclusive"`
	// Chains has a shortest path from a root for each import of a matching module by a module that does not match.
	Chains [][]Link `json:"chains"`
}

// Cost is the total count, size in bytes and time of a set of modules.
type Cost struct {
	Modules int      `json:"modules"`
	Size    int      `json:"size"`
	Time    Duration `json:"time"`
}

func (c *Cost) addModule(module *Module) {
	c.Modules++
	c.Size += module.Size
	c.Time += module.Self
}

func (c Cost) String() string {
	return fmt.Sprintf("%s, %s, %s", spelling.FormatCount(c.Modules, "module"), formatSize(c.Size), c.Time)
}

// Link is one module of a chain. Except in the last link, Specifier, Route and Line describe its import of the next.
type Link struct {
	Name      string `json:"name"`
	Specifier string `json:"specifier,omitempty"`
	Route     string `json:"route,omitempty"`
	Line      int    `json:"line,omitempty"`
}

// Explain finds the import chains for query: a package name, a built-in, a path or a path suffix. It fails if no module matches.
func (g *Graph) Explain(query string) (*Explanation, error) {
	matched := g.matchModules(query)
	if !slices.Contains(matched, true) {
		return nil, fmt.Errorf("nothing that was loaded matches %q", query)
	}
	// The paths in parents avoid the matching modules, so that no chain depends on another.
	parents := map[int]int{}
	var unmatched []int
	g.walkBreadthFirst(func(index int) bool { return matched[index] }, func(index, from int) {
		parents[index] = from
		unmatched = append(unmatched, index)
	})
	explanation := &Explanation{Query: query}
	for index, module := range g.Modules {
		if matched[index] {
			explanation.Matched.addModule(module)
		}
		if _, reached := parents[index]; !reached {
			explanation.Exclusive.addModule(module)
		}
	}
	for _, root := range g.Roots {
		if matched[root] {
			explanation.Chains = append(explanation.Chains, []Link{{Name: g.Modules[root].Name}})
		}
	}
	for _, importer := range unmatched {
		for _, edge := range g.Modules[importer].Imports {
			if matched[edge.Module] {
				explanation.Chains = append(explanation.Chains, g.buildChain(parents, importer, edge.Module))
			}
		}
	}
	return explanation, nil
}

// matchModules reports by index which modules match query. It tries the interpretations
// of query from the most to the least specific, and uses the first that matches any module.
func (g *Graph) matchModules(query string) []bool {
	name := path.Clean(filepath.ToSlash(query))
	matched := make([]bool, len(g.Modules))
	for _, matches := range []func(*Module) bool{
		func(m *Module) bool { return m.Name == name || m.URL == query || m.path != "" && m.path == query },
		func(m *Module) bool { return m.Package == name || m.Package+"@"+m.Version == name },
		func(m *Module) bool { return m.URL == "node:"+name },
		func(m *Module) bool {
			return strings.HasSuffix("/"+m.Name, "/"+name) || strings.HasSuffix("/"+m.Name, "/"+name+path.Ext(m.Name))
		},
	} {
		for index, module := range g.Modules {
			matched[index] = matches(module)
		}
		if slices.Contains(matched, true) {
			break
		}
	}
	return matched
}

// buildChain returns the path from a root that ends with the import of the module to by the module from.
func (g *Graph) buildChain(parents map[int]int, from, to int) []Link {
	links := []Link{{Name: g.Modules[to].Name}}
	for ; from >= 0; from, to = parents[from], from {
		importer := g.Modules[from]
		edge := importer.Imports[slices.IndexFunc(importer.Imports, func(edge Import) bool { return edge.Module == to })]
		links = append(links, Link{Name: importer.Name, Specifier: edge.Specifier, Route: string(edge.Route), Line: edge.Line})
	}
	slices.Reverse(links)
	return links
}

// WriteText writes the explanation for a terminal. Unless all is set, it writes only the maxListLength shortest chains.
func (e *Explanation) WriteText(w io.Writer, all bool) error {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s\nWith what only it brings in: %s\n", quoteIfUnprintable(e.Query), e.Matched, e.Exclusive)
	chains := e.Chains
	if !all {
		chains = chains[:min(len(chains), maxListLength)]
	}
	for _, chain := range chains {
		out.WriteString("\n")
		for _, link := range chain[:len(chain)-1] {
			fmt.Fprintf(&out, "  %s:%d  %s %q\n", quoteIfUnprintable(link.Name), cmp.Or(link.Line, 1), link.Route, link.Specifier)
		}
		fmt.Fprintf(&out, "  %s\n", quoteIfUnprintable(chain[len(chain)-1].Name))
	}
	if rest := len(e.Chains) - len(chains); rest > 0 {
		fmt.Fprintf(&out, "\nand %d more; --all shows them\n", rest)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
