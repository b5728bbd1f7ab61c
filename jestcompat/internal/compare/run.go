package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/jestcompat/internal/scheduler"
)

// interruptTimeout is how long the runner has to exit after an interrupt.
const interruptTimeout = 2 * time.Second

// thresholdErrorPattern matches a line in which Jest or Vitest reports a coverage threshold. Neither passes those to a reporter.
var thresholdErrorPattern = lazyregexp.New(`(?m)\b(Jest|ERROR): .*(threshold|Coverage data for|Uncovered).*`)

// Run runs the installed runner with arguments from [Installation.AdaptArguments]. It returns an error if the runner reports no results.
func (i *Installation) Run(ctx context.Context, arguments []string) (side *Side, err error) {
	outputDir, err := os.MkdirTemp("", "cloche-compare-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(outputDir)
	reporterPath := filepath.Join(outputDir, i.adapter.reporterName)
	if err := os.WriteFile(reporterPath, i.adapter.reporter, 0o600); err != nil {
		return nil, err
	}
	backups, err := backUpSnapshots(i.project.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, restoreSnapshots(backups)) }()

	arguments = slices.Concat(arguments, i.adapter.listOwnFlags(reporterPath, outputDir))
	start := time.Now()
	state, output, err := i.runProcess(ctx, arguments, filepath.Join(outputDir, "output.log"))
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", i.Name, err)
	}
	side = &Side{Name: i.Name, Duration: time.Since(start)}
	report, err := os.ReadFile(filepath.Join(outputDir, "report.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s reported no results (%s), so nothing was compared\n\n%s", i.Name, state, output)
	}
	if err == nil {
		err = json.Unmarshal(report, side)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the results of %s (%s): %w", i.Name, state, err)
	}
	for index, file := range side.Files {
		if path, exists := resolveExisting(i.project.Dir, file.Path); exists {
			side.Files[index].Path = path
		}
	}
	if !state.Success() {
		side.Errors = append(side.Errors, thresholdErrorPattern().FindAllString(output, -1)...)
	}
	// The exit code alone is not enough: in Vitest 1, only the default reporter sets it for an unhandled error.
	reportedFailure := len(side.Errors) > 0 || slices.ContainsFunc(side.Files, File.hasFailed)
	side.Success = state.Success() && !reportedFailure
	if !state.Success() && !reportedFailure {
		side.Errors = []string{state.String() + "\n" + output}
	}
	return side, nil
}

// runProcess waits for the runner to exit, and returns what it printed. That goes to
// a file at logPath, since a subprocess that outlives the runner would keep a pipe open.
func (i *Installation) runProcess(ctx context.Context, arguments []string, logPath string) (*os.ProcessState, string, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, "", err
	}
	defer log.Close()
	commandLine := slices.Concat(i.nodeCommand, []string{filepath.Join(i.packageDir, i.adapter.entryPoint)}, arguments)
	command := exec.CommandContext(ctx, commandLine[0], commandLine[1:]...)
	command.Dir = i.project.Dir
	command.Env = i.buildEnvironment(command.Environ())
	command.Stdout = log
	command.Stderr = log
	command.Cancel = func() error { return scheduler.InterruptProcessGroup(command) }
	command.WaitDelay = interruptTimeout
	scheduler.SetProcessGroup(command)
	if err := command.Run(); command.ProcessState == nil {
		return nil, "", err
	}
	scheduler.KillProcessGroup(command)
	if ctx.Err() != nil {
		return nil, "", ctx.Err()
	}
	output, err := os.ReadFile(logPath)
	return command.ProcessState, realms.TruncateText(strings.TrimSpace(string(output))), err
}
