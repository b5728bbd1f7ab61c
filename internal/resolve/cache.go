package resolve

import "sync"

// Cache holds the package.json and tsconfig.json files of one file system. It caches no errors.
// The zero value is ready to use, and safe for concurrent use.
type Cache struct {
	// packageByDir maps a directory to its *Package. It has no entry for a directory without a package.json.
	packageByDir sync.Map
	// nearestTSConfigByDir maps a directory to the path of the nearest tsconfig.json, or to "".
	nearestTSConfigByDir sync.Map
	// tsconfigByPath maps the path of a configuration file to its *TSConfig.
	tsconfigByPath sync.Map
	// tsconfigBySource maps the path of a source file to the result of [Cache.FindTSConfig].
	tsconfigBySource sync.Map
}

// Clear empties the cache, so that later calls read the files again.
func (c *Cache) Clear() {
	c.packageByDir.Clear()
	c.nearestTSConfigByDir.Clear()
	c.tsconfigByPath.Clear()
	c.tsconfigBySource.Clear()
}
