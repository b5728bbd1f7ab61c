package compare

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

var (
	//go:embed js/jest-reporter.cjs
	jestReporter []byte
	//go:embed js/vitest-reporter.mjs
	vitestReporter []byte
)

// runnerAdapter defines how to start one runner so that it reports to a comparison and writes nothing to the project.
type runnerAdapter struct {
	table func() *settings.Table
	// entryPoint is relative to the runner's package.
	entryPoint   string
	reporterName string
	reporter     []byte
	// formatFlag returns the arguments that pass on one of the user's flags.
	formatFlag func(settings.Flag) []string
	// listOwnFlags returns the flags that follow the user's. outputDir is a temporary directory.
	listOwnFlags func(reporterPath, outputDir string) []string
}

var runnerAdapters = map[dialect.Runner]runnerAdapter{
	dialect.Jest: {
		table: settings.Jest, entryPoint: "bin/jest.js", reporterName: "reporter.cjs", reporter: jestReporter,
		formatFlag: func(flag settings.Flag) []string { return flag.Arguments }, listOwnFlags: listJestFlags,
	},
	dialect.Vitest: {
		table: settings.Vitest, entryPoint: "vitest.mjs", reporterName: "reporter.mjs", reporter: vitestReporter,
		formatFlag: formatVitestFlag, listOwnFlags: listVitestFlags,
	},
}

func listJestFlags(reporterPath, outputDir string) []string {
	// This is Jest's default, so the run reuses its existing cache. A configured directory may be in the project.
	cacheDir := filepath.Join(os.TempDir(), "jest")
	if uid := os.Getuid(); uid >= 0 {
		cacheDir += "_" + strconv.FormatInt(int64(uid), 36)
	}
	return []string{
		"--reporters=" + reporterPath, "--testResultsProcessor=", "--outputFile=" + filepath.Join(outputDir, "unused.json"),
		"--coverageReporters=none", "--coverageDirectory=" + filepath.Join(outputDir, "coverage"), "--cacheDirectory=" + cacheDir,
		"--ci", "--bail=0", "--watchAll=false",
	}
}

func formatVitestFlag(flag settings.Flag) []string {
	switch flag.Setting.Name {
	case "cache":
		// Vitest's cache is in the project, and so is always off.
		return nil
	case "coverage.enabled":
		// Vitest cannot combine --coverage with --coverage.reporter.
		return []string{fmt.Sprintf("--coverage.enabled=%v", flag.Value)}
	}
	return flag.Arguments
}

func listVitestFlags(reporterPath, outputDir string) []string {
	return []string{
		"--reporter=" + reporterPath, "--no-cache",
		"--coverage.reporter=none", "--coverage.reportsDirectory=" + filepath.Join(outputDir, "coverage"), "--coverage.thresholds.autoUpdate=false",
		"--bail=0", "--run",
	}
}
