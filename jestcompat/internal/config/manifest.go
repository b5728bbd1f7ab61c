package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

const manifestName = "package.json"

// manifest holds the fields of a package.json that determine the runner and its tools.
type manifest struct {
	Name, Version                   string
	Scripts                         map[string]any
	Dependencies, DevDependencies   map[string]any
	Babel, Jest, Cloche, Workspaces json.RawMessage
	PostCSS                         json.RawMessage
}

// readManifest reads the package.json in dir. It returns an empty manifest if there is none.
func readManifest(dir string) (*manifest, error) {
	var parsed manifest
	fields := resolve.JSONFields{
		"name": &parsed.Name, "version": &parsed.Version, "scripts": &parsed.Scripts,
		"dependencies": &parsed.Dependencies, "devDependencies": &parsed.DevDependencies,
		"babel": &parsed.Babel, "jest": &parsed.Jest, "cloche": &parsed.Cloche, "workspaces": &parsed.Workspaces, "postcss": &parsed.PostCSS,
	}
	if _, err := resolve.ParsePackage(vfs.Disk(), dir, fields); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &parsed, nil
}

// findDeclaredRange returns the version range of runner in devDependencies or dependencies, or "".
func (m *manifest) findDeclaredRange(runner dialect.Runner) string {
	versions, _ := cmp.Or(m.DevDependencies[string(runner)], m.Dependencies[string(runner)]).(string)
	return versions
}
