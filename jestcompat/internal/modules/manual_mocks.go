package modules

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/mocks"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

const mocksDirectory = "__mocks__"

// indexRootMocks maps the name of each package or built-in that has a manual mock to that file. Vitest
// searches only the __mocks__ directory in the root, and Jest searches every one under its roots.
func (p *Project) indexRootMocks() map[string]string {
	mocks := map[string]string{}
	roots := p.Modules.Roots
	if p.Dialect.IsVitest() {
		roots = []string{filepath.Join(p.Root, mocksDirectory)}
	}
	for _, root := range roots {
		// An unreadable directory is skipped.
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && path != root && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
				return filepath.SkipDir
			}
			_, name, isInMocksDirectory := strings.Cut(filepath.ToSlash(strings.TrimPrefix(path, filepath.Dir(root))), "/"+mocksDirectory+"/")
			hasModuleExtension := slices.Contains(p.Modules.Extensions, filepath.Ext(name)) || filepath.Ext(name) == ".cjs"
			name = strings.TrimSuffix(name, filepath.Ext(name))
			if isInMocksDirectory && hasModuleExtension && !entry.IsDir() && !p.Modules.Ignore.Match(filepath.ToSlash(path)) {
				mocks[name] = path
				if directory, ok := strings.CutSuffix(name, "/index"); ok && mocks[directory] == "" {
					mocks[directory] = path
				}
			}
			return nil
		})
	}
	return mocks
}

// findRootMock returns the manual mock for the package or built-in specifier, or "".
func (p *Project) findRootMock(specifier string) string {
	if resolve.IsPath(specifier) {
		return ""
	}
	return p.rootMocks()[strings.TrimPrefix(specifier, "node:")]
}

// findManualMock returns the root mock of target, or else the file of the same name in the adjacent __mocks__ directory, or "".
func (p *Project) findManualMock(target mocks.Target) string {
	path := target.Path()
	if root := p.findRootMock(target.Specifier); root != "" || path == "" {
		return root
	}
	extension := filepath.Ext(path)
	stem := filepath.Join(filepath.Dir(path), mocksDirectory, strings.TrimSuffix(filepath.Base(path), extension))
	for _, extension := range append([]string{extension}, p.Modules.Extensions...) {
		if vfs.IsFile(vfs.Disk(), stem+extension) {
			return stem + extension
		}
	}
	return ""
}
