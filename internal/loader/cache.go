package loader

import (
	"path/filepath"
	"sync/atomic"
	"time"
	"unique"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

// Cache shares work between the loaders of one file system. The zero value is
// ready to use, and safe for concurrent use.
//
// A file is read and compiled again after it has changed. Successful resolutions, package.json
// and tsconfig.json are cached until [Cache.ForgetResolutions]. Failures are never cached.
//
// Package vmmodules/loader converts a *Cache to its own type, so an exported field would become public.
type Cache struct {
	compiled    compile.Cache
	sources     syncMap[string, cachedSource]
	resolutions syncMap[resolutionKey, Resolved]
	manifests   resolve.Cache
	// locations is indexed by the URLs that resolution has returned.
	locations syncMap[string, location]
	frozen    atomic.Bool
	// backgroundQueue runs the speculative compilation of [Options.CompileAhead].
	backgroundQueue taskQueue
}

type resolutionKey struct {
	dir, specifier string
	variant        unique.Handle[string]
	// tsconfig is the importer's, if its paths apply. Files in one directory may have different ones.
	tsconfig *resolve.TSConfig
	require  bool
}

type cachedSource struct {
	text string
	// modTime is zero if the file was read too soon after a write for its timestamp to be reliable.
	modTime time.Time
}

// location is the path and directory of a file: URL. Both are empty for any other URL.
type location struct {
	path, dir string
	// format is nil unless resolution has found the file.
	format *Format
}

// Manifests returns the cached package.json and tsconfig.json files, for a [Profile] that depends on them.
func (c *Cache) Manifests() *resolve.Cache { return &c.manifests }

// SetFrozen declares whether the files are known not to change. While they are, a cached file is used without a stat call.
func (c *Cache) SetFrozen(frozen bool) { c.frozen.Store(frozen) }

// ForgetResolutions makes later requests see files that have been added, moved or reconfigured.
func (c *Cache) ForgetResolutions() {
	c.resolutions.clear()
	c.locations.clear()
	c.manifests.Clear()
}

// EvictFile drops the source and compiled code of a file that no loader is likely to request again.
func (c *Cache) EvictFile(path string) {
	c.sources.delete(path)
	c.compiled.Evict(map[string]bool{path: true})
}

// evictResolutions drops the resolutions whose result is in urls, and everything that depends on package.json or tsconfig.json.
func (c *Cache) evictResolutions(urls map[string]bool) {
	if len(urls) == 0 {
		return
	}
	for url := range urls {
		c.locations.delete(url)
	}
	c.manifests.Clear()
	c.resolutions.deleteFunc(func(key resolutionKey, resolved Resolved) bool { return urls[resolved.URL] || key.tsconfig != nil })
}

// locateURL returns the location of url. It parses only a URL that resolution has not returned.
func (c *Cache) locateURL(url string) location {
	if cached, ok := c.locations.get(url); ok {
		return cached
	}
	return parseLocation(url)
}

func parseLocation(url string) location {
	path, err := fileurl.ToPath(url)
	if err != nil {
		// An invalid file: URL is reported when it is loaded.
		return location{}
	}
	return location{path: path, dir: filepath.Dir(path)}
}

// newEntry returns an entry for url that is in no registry.
func (c *Cache) newEntry(url string) *Entry {
	file := c.locateURL(url)
	return &Entry{URL: url, Path: file.path, dir: file.dir}
}

// timestampGranularity is the longest interval within which two writes may give a file the same modification time.
const timestampGranularity = 2 * time.Second

// readFile returns the text of the file at path. It fails without reading if the file has more than maxSize bytes.
func (c *Cache) readFile(files vfs.FS, path string, maxSize int64) (string, error) {
	cached, ok := c.sources.get(path)
	if ok && c.frozen.Load() && int64(len(cached.text)) <= maxSize {
		return cached.text, nil
	}
	info, err := files.Stat(path)
	if err != nil {
		return "", err
	}
	if info.Size() > maxSize {
		return "", compile.NewSizeError(path, info.Size(), maxSize)
	}
	if ok && !cached.modTime.IsZero() && cached.modTime.Equal(info.ModTime()) && int64(len(cached.text)) == info.Size() {
		return cached.text, nil
	}
	readTime := time.Now()
	data, err := files.ReadFile(path)
	if err != nil {
		return "", err
	}
	// Reusing an equal string lets the cache of compiled code compare sources by address.
	source := cachedSource{text: cached.text}
	if source.text != string(data) {
		source.text = string(data)
	}
	if readTime.Sub(info.ModTime()) > timestampGranularity {
		source.modTime = info.ModTime()
	}
	c.sources.set(path, source)
	return source.text, nil
}
