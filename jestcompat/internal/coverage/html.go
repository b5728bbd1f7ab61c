package coverage

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/cloche/cloche/internal/vfs"
)

//go:embed page.html
var pageText string

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageText)) })

// page is the data of page.html. The index page has Files, and the page of a source file has Lines.
type page struct {
	Title, Link string
	Summary     summary
	Files       []page
	Lines       []pageLine
}

// Metrics returns the column names, for the template.
func (page) Metrics() []string { return Metrics[:] }

type pageLine struct {
	Number, Hits int
	Text         string
	// State is "covered", "partial" or "missed", or empty for a line without counters.
	State string
}

// writeHTML writes an index and a page for each of files to the subdirectory dir of r.Dir.
func (r Report) writeHTML(dir string, files []*File) error {
	writePage := func(name string, content page) error {
		var out bytes.Buffer
		if err := pageTemplate().Execute(&out, content); err != nil {
			return err
		}
		return r.saveFile(path.Join(dir, name), htmlSignature(), out.Bytes())
	}
	base := findCommonDirectory(files)
	index := page{Title: "All files", Summary: summarizeFiles(files...)}
	for _, file := range files {
		text, err := os.ReadFile(file.Path)
		if err != nil {
			return err
		}
		name := vfs.RelSlash(base, file.Path)
		entry := page{Title: name, Link: (&url.URL{Path: "./" + name + ".html"}).String(), Summary: summarizeFiles(file)}
		index.Files = append(index.Files, entry)
		entry.Link = strings.Repeat("../", strings.Count(name, "/")) + "index.html"
		entry.Lines = file.annotateLines(string(text))
		if err := writePage(name+".html", entry); err != nil {
			return err
		}
	}
	return writePage("index.html", index)
}

// annotateLines returns each line of text, the source of f, with its count and state.
func (f *File) annotateLines(text string) (annotated []pageLine) {
	hits := f.countLineHits()
	hasUncovered := map[int]bool{}
	for _, counter := range f.Counters {
		for i, count := range counter.Hits {
			span := counter.Span
			if counter.Parts != nil {
				span = counter.Parts[i]
			}
			hasUncovered[span.startLine()] = hasUncovered[span.startLine()] || count == 0
		}
	}
	for text := range strings.Lines(text) {
		line := pageLine{Number: len(annotated) + 1, Text: strings.TrimRight(text, "\r\n")}
		line.Hits = hits[line.Number]
		switch {
		case line.Hits > 0 && hasUncovered[line.Number]:
			line.State = "partial"
		case line.Hits > 0:
			line.State = "covered"
		case hasUncovered[line.Number]:
			line.State = "missed"
		}
		annotated = append(annotated, line)
	}
	return annotated
}
