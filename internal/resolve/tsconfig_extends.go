package resolve

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// mergeChain merges the last file of chain into config, after the files that it extends.
// chain is the sequence of "extends" that led to that file, and is used to detect cycles.
func (c *Cache) mergeChain(files vfs.FS, config *TSConfig, chain []string) error {
	path := chain[len(chain)-1]
	if slices.Index(chain, path) < len(chain)-1 {
		return fmt.Errorf("%s extends itself: %s", path, strings.Join(chain, " -> "))
	}
	var parsed tsconfigFile
	if err := ReadJSONC(files, path, &parsed); err != nil {
		return err
	}
	for _, name := range toStrings(parsed.extends) {
		base := c.resolveExtends(files, path, name)
		if base == "" {
			config.MissingBase = fmt.Errorf("%s extends %q, which cannot be found", path, name)
		} else if err := c.mergeChain(files, config, append(chain, base)); err != nil {
			return err
		}
	}
	config.applyFile(&parsed, filepath.Dir(path), filepath.Dir(chain[0]))
	config.references = nil
	for _, reference := range parsed.references {
		if name, ok := reference["path"].(string); ok {
			config.references = append(config.references, findTSConfigFile(files, vfs.Abs(filepath.Dir(path), name)))
		}
	}
	return nil
}

// resolveExtends returns the file that name refers to in the "extends" of the file at path, or "".
func (c *Cache) resolveExtends(files vfs.FS, path, name string) string {
	dir := filepath.Dir(path)
	if IsPath(name) {
		return findTSConfigFile(files, vfs.Abs(dir, name))
	}
	resolver := Resolver{
		Options: Options{Extensions: []string{".json"}},
		FS:      files, Cache: c, IsBuiltin: func(string) bool { return false },
	}
	request := Request{Specifier: name, Dir: dir, Parent: path, Require: true, Conditions: []string{"require", "node"}}
	if result, err := resolver.Resolve(request); err == nil && filepath.Ext(result.Path) == ".json" {
		return result.Path
	}
	for _, packagesDir := range resolver.LookupPaths(dir) {
		stem := filepath.Join(packagesDir, name)
		if manifest, _ := c.ReadPackage(files, stem); manifest != nil {
			stem = filepath.Join(stem, manifest.tsconfig)
		}
		// The "extends" of a linked package's file is resolved from its real path.
		if found := findTSConfigFile(files, stem); found != "" {
			realPath, _ := files.Realpath(found)
			return realPath
		}
	}
	return ""
}

// findTSConfigFile returns the first file among stem, stem + ".json" and stem/tsconfig.json, or "".
func findTSConfigFile(files vfs.FS, stem string) string {
	for _, path := range []string{stem, stem + ".json", filepath.Join(stem, tsconfigName)} {
		if vfs.IsFile(files, path) {
			return path
		}
	}
	return ""
}
