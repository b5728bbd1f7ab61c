// Package graph implements cloche graph, which shows why each module is loaded and how long that takes.
//
// A [Recorder] builds a [Graph] from a loader's events. The graph can be written as a tree, as JSON or
// as an HTML page, and [Graph.Explain] finds the import chains that lead to a module.
package graph

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/cloche/cloche/internal/loader"
)

// Graph holds the modules that a program loaded. docs/reference/instrumentation.md describes its JSON encoding.
type Graph struct {
	// Modules is in the order of first request. All references to a module are indexes into it.
	Modules []*Module `json:"modules"`
	// Roots are the preloaded modules and the entry.
	Roots []int `json:"roots"`
	// Cycles lists the strongly connected components that contain a cycle.
	Cycles [][]int  `json:"cycles"`
	Total  Duration `json:"total"`
}

// Module is a node of the graph.
type Module struct {
	// Name is a path relative to the working directory, or a URL.
	Name   string        `json:"name"`
	URL    string        `json:"url"`
	Format loader.Format `json:"format"`
	// Package and Version are set for a file in node_modules.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`
	Size    int    `json:"size"`
	Error   string `json:"error,omitempty"`

	// Self is the sum of Steps. Total adds the module's descendants in the tree that Parent defines.
	Self  Duration                 `json:"self"`
	Total Duration                 `json:"total"`
	Steps map[loader.Step]Duration `json:"steps"`
	Spans []Span                   `json:"spans"`

	Imports []Import `json:"imports"`
	// Missing lists the specifiers that did not resolve.
	Missing []string `json:"missing,omitempty"`
	// Parent is the importer on a shortest path from a root, or -1 for a root.
	Parent int `json:"parent"`

	path, packageDir string
	children         []int
}

// Import is an edge of the graph.
type Import struct {
	Module    int          `json:"module"`
	Specifier string       `json:"specifier"`
	Route     loader.Route `json:"route"`
	Line      int          `json:"line,omitempty"`
}

// Span is one step on the timeline. Only a module's first resolution has a span.
type Span struct {
	Step     loader.Step `json:"step"`
	Start    Duration    `json:"start"`
	Duration Duration    `json:"duration"`
}

// Duration is a [time.Duration] that is encoded and printed in milliseconds.
type Duration time.Duration

func (d Duration) toMilliseconds() float64 { return float64(time.Duration(d).Microseconds()) / 1000 }

func (d Duration) String() string { return fmt.Sprintf("%.2f ms", d.toMilliseconds()) }

// MarshalJSON implements [json.Marshaler].
func (d Duration) MarshalJSON() ([]byte, error) { return json.Marshal(d.toMilliseconds()) }
