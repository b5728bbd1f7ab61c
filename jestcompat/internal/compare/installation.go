package compare

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/config"
)

// Installation is a project's own runner, and the Node that runs it.
type Installation struct {
	// Name is the runner and its version, such as "Jest 30.2.0".
	Name string

	project *config.Project
	adapter runnerAdapter
	// packageDir is the real path of the runner's package.
	packageDir string
	// nodeCommand is the path of Node, followed by its flags.
	nodeCommand []string
}

// FindInstallation looks for Node in PATH, and for the runner in the node_modules
// of the project's directory or of one above it. The error names all that is missing.
func FindInstallation(project *config.Project) (*Installation, error) {
	adapter := runnerAdapters[project.Dialect.Runner]
	node, nodeErr := exec.LookPath("node")
	if nodeErr != nil {
		nodeErr = fmt.Errorf("--compare needs Node.js to run %s, but there is no \"node\" in PATH", adapter.table().Title)
	}
	var packageErr error
	packageDir, version := project.FindRunnerPackage()
	if packageDir == "" {
		packageErr = fmt.Errorf("--compare needs the project's own runner, but the package %q is not installed in %s or above it",
			project.Dialect.Runner, filepath.Join(project.Dir, "node_modules"))
	}
	if err := errors.Join(nodeErr, packageErr); err != nil {
		return nil, err
	}
	nodeCommand := []string{node}
	if project.Modules.VMModules {
		nodeCommand = append(nodeCommand, "--experimental-vm-modules")
	}
	return &Installation{
		Name: adapter.table().Title + " " + version, project: project, adapter: adapter, packageDir: packageDir, nodeCommand: nodeCommand,
	}, nil
}

// buildEnvironment returns inherited with the NODE_PATH that pnpm's launcher scripts add, if the runner
// is in pnpm's store. Jest finds the packages that pnpm hoists only through that variable.
func (i *Installation) buildEnvironment(inherited []string) []string {
	separator := string(filepath.Separator)
	parent, _, inStore := strings.Cut(i.packageDir, separator+".pnpm"+separator)
	if !inStore {
		return inherited
	}
	dirs := []string{filepath.Dir(i.packageDir), filepath.Join(parent, ".pnpm", "node_modules")}
	dirs = append(dirs, filepath.SplitList(os.Getenv("NODE_PATH"))...)
	return append(inherited, "NODE_PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
}
