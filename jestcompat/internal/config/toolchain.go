package config

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file inspects the project's installed packages and scripts, for the behaviour that no setting specifies.

// findInstalledPackage returns the real directory and the manifest of the package that name resolves to from dir, or "" and nil.
func findInstalledPackage(dir, name string) (string, *manifest) {
	for ancestor := range vfs.Ancestors(dir) {
		packageDir := filepath.Join(ancestor, "node_modules", name)
		if installed, err := readManifest(packageDir); err == nil && installed.Version != "" {
			return resolveRealPath(packageDir), installed
		}
	}
	return "", nil
}

// FindRunnerPackage returns the real directory and the version of the project's installed Jest or Vitest, or two empty strings.
func (p *Project) FindRunnerPackage() (dir, version string) {
	for _, start := range []string{p.Dir, p.Root} {
		if dir, installed := findInstalledPackage(start, string(p.Dialect.Runner)); installed != nil {
			return dir, installed.Version
		}
	}
	return "", ""
}

// usesOxc reports whether Vite has Oxc and the configuration does not disable it.
func (r vitestReader) usesOxc() bool { return r.vite.get("oxc").readBool(true) && r.hasOxc() }

// hasOxc reports whether the Vite that Vitest loads is built on Rolldown, whose compiler is Oxc.
func (r vitestReader) hasOxc() bool {
	if vitestDir, _ := findInstalledPackage(r.root, "vitest"); vitestDir != "" {
		if _, vite := findInstalledPackage(vitestDir, "vite"); vite != nil {
			return vite.Dependencies["rolldown"] != nil
		}
	}
	return r.dialect.Has(dialect.OxcByDefault)
}

// usesVMModules reports whether Jest would run with --experimental-vm-modules: from NODE_OPTIONS, from the
// "test" script of the package that contains root, or else from every script of that package that runs Jest.
func usesVMModules(root string) bool {
	const flag = "--experimental-vm-modules"
	if strings.Contains(os.Getenv("NODE_OPTIONS"), flag) {
		return true
	}
	pkg, err := readManifest(findProjectRoot(root))
	if err != nil {
		return false
	}
	jestScriptCount, flagCount := 0, 0
	for name, value := range pkg.Scripts {
		script, _ := value.(string)
		if !strings.Contains(script, "jest") {
			continue
		}
		hasFlag := strings.Contains(script, flag)
		if name == "test" {
			return hasFlag
		}
		jestScriptCount++
		if hasFlag {
			flagCount++
		}
	}
	return flagCount > 0 && flagCount == jestScriptCount
}

// findInstalledRunner returns the version and the package.json path of the runner that resolves from root, or two empty strings.
func findInstalledRunner(root string, name dialect.Runner) (version, file string) {
	packageDirectory, installed := findInstalledPackage(root, string(name))
	if installed == nil {
		return "", ""
	}
	return installed.Version, filepath.Join(packageDirectory, manifestName)
}

func findInstalledVersion(root string, name dialect.Runner) string {
	version, _ := findInstalledRunner(root, name)
	return version
}

// findRunnerVersion returns the installed version of runner, or else the range that the nearest package.json declares.
// file is the package.json that it was read from.
func findRunnerVersion(runner dialect.Runner, root string) (version, file string) {
	if version, file := findInstalledRunner(root, runner); version != "" {
		return version, file
	}
	for dir := range vfs.Ancestors(root) {
		if pkg, err := readManifest(dir); err == nil && pkg.findDeclaredRange(runner) != "" {
			return pkg.findDeclaredRange(runner), filepath.Join(dir, manifestName)
		}
	}
	return "", ""
}
