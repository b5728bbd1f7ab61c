package graph

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
)

// Recorder builds a [Graph] from the events of a loader.
type Recorder struct {
	loader        *loader.Loader
	dir           string
	graph         Graph
	startTime     time.Time
	indexByURL    map[string]int
	edges         map[edgeKey]bool
	stopListening func()
}

// edgeKey holds the indexes of an importer, or -1, and of the module that it imports.
type edgeKey struct{ from, to int }

// StartRecording subscribes to the events of l. Module names are relative to dir.
func StartRecording(l *loader.Loader, dir string) *Recorder {
	r := &Recorder{loader: l, dir: dir, startTime: time.Now(), indexByURL: map[string]int{}, edges: map[edgeKey]bool{}}
	r.graph = Graph{Modules: []*Module{}, Roots: []int{}}
	r.stopListening = l.Events().Listen(r.recordEvent)
	return r
}

func (r *Recorder) recordEvent(event loader.Event) {
	if event.Step == loader.StepResolve && (event.Err != nil || event.Route == loader.RouteResolve) {
		// This resolution loads no module, so its time counts for the importer.
		if index, ok := r.indexByURL[event.ParentURL]; ok {
			importer := r.graph.Modules[index]
			importer.Steps[event.Step] += Duration(event.Self)
			if event.Route != loader.RouteResolve {
				importer.Missing = append(importer.Missing, event.Specifier)
			}
		}
		return
	}
	index := r.getOrAddModule(event.URL)
	module := r.graph.Modules[index]
	module.Steps[event.Step] += Duration(event.Self)
	module.Format = cmp.Or(event.Format, module.Format)
	module.Size = cmp.Or(event.Size, module.Size)
	if event.Err != nil {
		module.Error = event.Err.Error()
	}
	if event.Step != loader.StepResolve || len(module.Spans) == 0 {
		module.Spans = append(module.Spans, Span{Step: event.Step, Start: Duration(event.Start.Sub(r.startTime)), Duration: Duration(event.Duration)})
	}
	if event.Step == loader.StepResolve {
		r.addEdge(event, index)
	}
}

// getOrAddModule returns the index of the module at url.
func (r *Recorder) getOrAddModule(url string) int {
	index, ok := r.indexByURL[url]
	if !ok {
		index = len(r.graph.Modules)
		r.indexByURL[url] = index
		r.graph.Modules = append(r.graph.Modules, &Module{URL: url, Steps: map[loader.Step]Duration{}, Imports: []Import{}, Parent: -1})
	}
	return index
}

func (r *Recorder) addEdge(event loader.Event, to int) {
	from, ok := r.indexByURL[event.ParentURL]
	if !ok {
		// The request comes from Go, or from code outside any module, as with createRequire.
		from = -1
	}
	if r.edges[edgeKey{from, to}] {
		return
	}
	r.edges[edgeKey{from, to}] = true
	if from < 0 {
		r.graph.Roots = append(r.graph.Roots, to)
		return
	}
	importer := r.graph.Modules[from]
	importer.Imports = append(importer.Imports, Import{Module: to, Specifier: event.Specifier, Route: event.Route, Line: event.Line})
}

// Finish unsubscribes from the loader, and returns the completed graph.
func (r *Recorder) Finish() *Graph {
	r.stopListening()
	g := &r.graph
	for _, module := range g.Modules {
		r.setNameAndPackage(module)
		for _, duration := range module.Steps {
			module.Self += duration
		}
		g.Total += module.Self
	}
	g.buildTree()
	g.Cycles = g.findCycles()
	return g
}

func (r *Recorder) setNameAndPackage(module *Module) {
	module.Name = module.URL
	path, err := fileurl.ToPath(module.URL)
	if err != nil {
		const maxNameLength = 80
		if name := []rune(module.URL); len(name) > maxNameLength {
			module.Name = string(name[:maxNameLength]) + "…"
		}
		return
	}
	module.path = path
	if relative, err := filepath.Rel(r.dir, path); err == nil {
		// The name keeps the URL's query and fragment, which distinguish instances of one file.
		module.Name = filepath.ToSlash(relative) + module.URL[min(len(fileurl.FromPath(path)), len(module.URL)):]
	}
	if p := r.loader.Packages().Find(path); p != nil && p.Installed {
		module.Package = p.Name
		module.Version = p.Version
		module.packageDir = p.Dir
	}
}
