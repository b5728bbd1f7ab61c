package compile

import (
	"slices"
	"sync"
)

// Cache shares compiled modules between realms. The zero value is an empty cache, and is safe for concurrent use.
//
// It keeps one entry for each value of [Options], so a file's new text replaces its old text and the superseded code can
// be garbage collected. An entry is reused only for the same text, and is compiled once even if several goroutines request
// it concurrently.
type Cache struct {
	mutex sync.Mutex
	// byName is keyed by Options.Name. A name nearly always has one entry, and comparing options is much faster than hashing them.
	byName map[string][]*cacheEntry
}

type cacheEntry struct {
	text    string
	options Options
	compile func() (*CompiledModule, error)
}

// Compile returns the cached result of [Compile] for text and options, compiling on a miss. Errors are cached too.
func (c *Cache) Compile(text string, options Options) (*CompiledModule, error) {
	return c.getOrCreateEntry(text, &options).compile()
}

func (c *Cache) getOrCreateEntry(text string, options *Options) *cacheEntry {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entries := c.byName[options.Name]
	if index := slices.IndexFunc(entries, func(entry *cacheEntry) bool { return entry.options == *options }); index >= 0 {
		if entries[index].text == text {
			return entries[index]
		}
		entries = slices.Delete(entries, index, index+1)
	}
	entry := &cacheEntry{text: text, options: *options}
	entry.compile = sync.OnceValues(func() (*CompiledModule, error) { return Compile(entry.text, entry.options) })
	if c.byName == nil {
		c.byName = map[string][]*cacheEntry{}
	}
	c.byName[options.Name] = append(entries, entry)
	return entry
}

// Evict removes every entry whose Options.Name is in names.
func (c *Cache) Evict(names map[string]bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for name := range names {
		delete(c.byName, name)
	}
}
