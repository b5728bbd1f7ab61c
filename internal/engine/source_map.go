package engine

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"weak"

	"github.com/go-sourcemap/sourcemap"

	"github.com/cloche/cloche/internal/fileurl"
)

// maxSourceMapSize bounds a map, and an original that is read for a code frame.
const maxSourceMapSize = 256 << 20

// SourceMapFiles is the file system from which a VM reads source maps, and the original files that those do not embed.
type SourceMapFiles interface {
	Stat(path string) (fs.FileInfo, error)
	ReadFile(path string) ([]byte, error)
}

// sourceMapLoader loads the source maps of the sources that appear in a VM's stack traces.
// VMs that share a source may have different file grants, so each reads the map itself.
type sourceMapLoader struct {
	files SourceMapFiles
	links map[string]*sourceMapLink
}

// sourceMapLink loads the map of one source on demand. It is safe for concurrent use.
type sourceMapLink struct {
	source weak.Pointer[Source]
	// load returns nil if the map cannot be read or parsed.
	load func() *sourceMap
	// names maps the path of each original file that a position has resolved to, to the file's name in the map.
	names sync.Map
}

// getLink returns the link to the map of source, or nil if it names none. It reads no file.
func (m *sourceMapLoader) getLink(source *Source) *sourceMapLink {
	source.mapURLOnce.Do(func() { source.mapURL = findSourceMappingURL(cmp.Or(source.Original, source.Text)) })
	// A script with a line or column offset is embedded in other text, to which its map does not apply.
	if source.mapURL == "" || source.LineOffset != 0 || source.ColumnOffset != 0 {
		delete(m.links, source.Name)
		return nil
	}
	pointer := weak.Make(source)
	if link := m.links[source.Name]; link != nil && link.source == pointer {
		return link
	}
	if m.links == nil {
		m.links = map[string]*sourceMapLink{}
	}
	m.links[source.Name] = &sourceMapLink{source: pointer, load: sync.OnceValue(func() *sourceMap { return m.loadMap(source) })}
	return m.links[source.Name]
}

// findSourceMappingURL returns the sourceMappingURL in the trailing comments of text, or "".
func findSourceMappingURL(text string) string {
	for text != "" {
		text = strings.TrimRight(text, " \t\r\n")
		start := strings.LastIndexByte(text, '\n') + 1
		line := strings.TrimSpace(text[start:])
		for _, opening := range []string{"//# sourceMappingURL=", "//@ sourceMappingURL="} {
			// A quote means that this is inside a string.
			if _, reference, found := strings.Cut(line, opening); found && !strings.ContainsAny(reference, "\"'`") {
				return reference
			}
		}
		if !strings.HasPrefix(line, "//") {
			break
		}
		text = text[:start]
	}
	return ""
}

func (m *sourceMapLoader) loadMap(source *Source) *sourceMap {
	var text []byte
	path := source.Name
	reference := source.mapURL
	if inline, ok := strings.CutPrefix(reference, "data:"); ok {
		header, data, _ := strings.Cut(inline, ",")
		// Data that cannot be decoded is rejected by the JSON parser.
		text, _ = fileurl.DecodeDataURL(header, data)
	} else {
		reference, _, _ = strings.Cut(reference, "?")
		path = resolveSourceURL(reference, source.Name)
		text = m.readFile(path)
	}
	if known := source.parsedMap.Load(); known != nil && bytes.Equal(known.text, text) {
		return known
	}
	parsed := parseSourceMap(text, path)
	if parsed != nil {
		source.parsedMap.Store(parsed)
	}
	return parsed
}

// readFile returns a regular file's text without its byte order mark, or nil.
func (m *sourceMapLoader) readFile(path string) []byte {
	if m.files == nil || !filepath.IsAbs(path) {
		return nil
	}
	if info, err := m.files.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceMapSize {
		return nil
	}
	text, _ := m.files.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff"))
}

// findOriginalText returns the text of file, if a source map has resolved a position to it, and otherwise "".
func (m *sourceMapLoader) findOriginalText(file string) string {
	for _, link := range m.links {
		name, reached := link.names.Load(file)
		if !reached {
			continue
		}
		if text := link.load().consumer.SourceContent(name.(string)); text != "" {
			return text
		}
		return string(m.readFile(file))
	}
	return ""
}

// resolveSourceURL returns the path of the URL reference, relative to the file from. It returns a URL whose scheme is not file unchanged.
func resolveSourceURL(reference, from string) string {
	if path, err := fileurl.ToPath(reference); err == nil {
		return path
	}
	if strings.Contains(reference, "://") {
		return reference
	}
	path := filepath.FromSlash(string(fileurl.PercentDecode(reference)))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(from), path)
}

// sourceMap is a parsed source map. It is safe for concurrent use.
type sourceMap struct {
	text     []byte
	path     string
	consumer *sourcemap.Consumer
}

func parseSourceMap(text []byte, path string) (parsed *sourceMap) {
	defer recoverFromMalformedMap()
	if consumer, err := sourcemap.Parse("", text); err == nil {
		return &sourceMap{text: text, path: path, consumer: consumer}
	}
	return nil
}

// findOriginalPosition maps position to the original file. It returns position if the map has no entry for it.
func (l *sourceMapLink) findOriginalPosition(position Position) (original Position) {
	m := l.load()
	original = position
	if m == nil {
		return original
	}
	defer recoverFromMalformedMap()
	if name, _, line, column, ok := m.consumer.Source(position.Line, position.Column-1); ok && name != "" {
		original = Position{File: resolveSourceURL(name, m.path), Line: line, Column: column + 1}
		l.names.Store(original.File, name)
	}
	return original
}

// recoverFromMalformedMap is deferred around calls of package sourcemap, which panics for a section without a map or a source index out of range.
func recoverFromMalformedMap() { _ = recover() }
