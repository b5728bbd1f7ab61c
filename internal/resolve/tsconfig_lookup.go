package resolve

import (
	"path/filepath"

	"github.com/cloche/cloche/internal/vfs"
)

const tsconfigName = "tsconfig.json"

// FindTSConfig returns the configuration for the source file at path, by the rule of Vite with esbuild: the nearest one, unless
// that does not include path and one of its references does. It returns nil if there is none, as for most files in node_modules.
func (c *Cache) FindTSConfig(files vfs.FS, path string) (*TSConfig, error) {
	if cached, ok := c.tsconfigBySource.Load(path); ok {
		return cached.(*TSConfig), nil
	}
	config, err := c.selectTSConfig(files, path)
	if err == nil {
		c.tsconfigBySource.Store(path, config)
	}
	return config, err
}

func (c *Cache) selectTSConfig(files vfs.FS, path string) (*TSConfig, error) {
	config, err := c.FindNearestTSConfig(files, filepath.Dir(path))
	if config == nil || config.fileSet.contains(path) {
		return config, err
	}
	for _, reference := range config.references {
		if referenced, err := c.ReadTSConfig(files, reference); err == nil && referenced.fileSet.contains(path) {
			return referenced, nil
		}
	}
	return config, nil
}

// FindIncludingTSConfig returns the configuration for the source file at path, by the rule of Oxc: the nearest
// one that includes path, preferring a reference to the configuration that lists it. It returns nil if there is none.
func (c *Cache) FindIncludingTSConfig(files vfs.FS, path string) (*TSConfig, error) {
	var previous *TSConfig
	for dir := range vfs.Ancestors(filepath.Dir(path)) {
		config, err := c.FindNearestTSConfig(files, dir)
		if config == nil {
			return nil, err
		}
		if config == previous {
			continue
		}
		if including := c.searchReferences(files, path, map[*TSConfig]bool{}, config); including != nil {
			return including, nil
		}
		previous = config
	}
	return nil, nil
}

// searchReferences returns the first configuration that includes path: among the references of config, and then config itself.
func (c *Cache) searchReferences(files vfs.FS, path string, visited map[*TSConfig]bool, config *TSConfig) *TSConfig {
	visited[config] = true
	for _, reference := range config.references {
		referenced, err := c.ReadTSConfig(files, reference)
		if err != nil || visited[referenced] {
			continue
		}
		if including := c.searchReferences(files, path, visited, referenced); including != nil {
			return including
		}
	}
	if config.fileSet.contains(path) {
		return config
	}
	return nil
}

// FindNearestTSConfig returns the nearest tsconfig.json in dir or above it, regardless of the files that it includes, or nil.
func (c *Cache) FindNearestTSConfig(files vfs.FS, dir string) (*TSConfig, error) {
	path := c.findNearestTSConfigPath(files, dir)
	if path == "" {
		return nil, nil
	}
	return c.ReadTSConfig(files, path)
}

// findNearestTSConfigPath returns "" if there is no tsconfig.json. The search stops at a node_modules directory.
func (c *Cache) findNearestTSConfigPath(files vfs.FS, dir string) string {
	if cached, ok := c.nearestTSConfigByDir.Load(dir); ok {
		return cached.(string)
	}
	path := filepath.Join(dir, tsconfigName)
	if !vfs.Exists(files, path) {
		path = ""
		if filepath.Dir(dir) != dir && filepath.Base(dir) != "node_modules" {
			path = c.findNearestTSConfigPath(files, filepath.Dir(dir))
		}
	}
	c.nearestTSConfigByDir.Store(dir, path)
	return path
}

// ReadTSConfig returns the configuration in the file at path. Until [Cache.Clear], it returns the same pointer for the same path.
func (c *Cache) ReadTSConfig(files vfs.FS, path string) (*TSConfig, error) {
	if cached, ok := c.tsconfigByPath.Load(path); ok {
		return cached.(*TSConfig), nil
	}
	config := &TSConfig{CompilerOptions: CompilerOptions{}}
	if err := c.mergeChain(files, config, []string{path}); err != nil {
		return nil, err
	}
	stored, _ := c.tsconfigByPath.LoadOrStore(path, config)
	return stored.(*TSConfig), nil
}

// listPathCandidates returns the result of [TSConfig.expandPaths] for the configuration of the file importer.
func (c *Cache) listPathCandidates(files vfs.FS, importer, specifier string) ([]string, error) {
	config, err := c.FindTSConfig(files, importer)
	if config == nil {
		return nil, err
	}
	return config.expandPaths(specifier), nil
}
