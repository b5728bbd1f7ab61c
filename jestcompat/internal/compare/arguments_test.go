package compare

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

func TestAdaptArguments(t *testing.T) {
	workingDir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(workingDir, fstest.MapFS{"app/src/a.js": {}, "shared.js": {}}); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		runner              dialect.Runner
		arguments, expected string
	}{
		{dialect.Jest, "cart -t adds --coverage", "cart -t adds --coverage"},
		{dialect.Jest, "--bail 3 cart --watchAll=false", "cart"},
		{dialect.Jest, "--reporters default jest-junit -i --json --outputFile a.json", "-i"},
		{dialect.Jest, "app -c shared.js", "--config=../shared.js"},
		{dialect.Jest, "app/src/a.js --rootDir app -t app", "src/a.js --rootDir=. -t app"},
		{dialect.Jest, "-iu", ErrUpdateSnapshots.Error()},
		{dialect.Vitest, "run --coverage --coverage.reporter text --no-cache", "run --coverage.enabled=true"},
		{dialect.Vitest, "--no-coverage --forceExit --update=none", "--coverage.enabled=false"},
		{dialect.Vitest, "--update=new", ErrUpdateSnapshots.Error()},
	} {
		installation := &Installation{project: &config.Project{Dir: filepath.Join(workingDir, "app"), Dialect: dialect.Dialect{Runner: test.runner}}, adapter: runnerAdapters[test.runner]}
		adapted, err := installation.AdaptArguments(strings.Fields(test.arguments), workingDir)
		actual := strings.Join(adapted, " ")
		if err != nil {
			actual = err.Error()
		}
		if actual != test.expected {
			t.Errorf("%s %s: got %q, expected %q", test.runner, test.arguments, actual, test.expected)
		}
	}
}
