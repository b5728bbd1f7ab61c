package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/cloche/cloche/jestcompat"
)

const (
	keyInterrupt = '\x03'
	keyEOF       = '\x04'
	keyEscape    = '\x1b'
	keyDelete    = '\x7f'

	// interruptingKeys start another run or quit, so they interrupt the run in progress.
	interruptingKeys = "aofptcq\r\n" + string(keyInterrupt) + string(keyEOF)

	clearScreen = "\x1b[2J\x1b[3J\x1b[H"
)

// watchSession is the state of cloche test --watch.
type watchSession struct {
	// options and filePattern hold the filters, which the user changes with keys.
	options     jestcompat.Options
	filePattern string
	output      *testOutput
	// runsAll makes each change run all tests, and not only the affected ones.
	runsAll bool
	// onlyFailed restricts runs to failedFiles.
	onlyFailed    bool
	failedFiles   map[string]bool
	lastSelection jestcompat.Selection

	watcher  *jestcompat.Watcher
	terminal io.Writer
	keys     chan rune
	changes  chan []string
	// pendingKey is the key that interrupted a run and has not been handled yet, or 0.
	pendingKey rune
}

// watchTests runs the tests, and reruns them on file changes and key presses until the user quits or ctx is done.
func watchTests(ctx context.Context, line *jestcompat.CommandLine, output *testOutput) error {
	watcher, err := jestcompat.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	s := &watchSession{
		options: line.Options, output: output, runsAll: line.WatchAll, failedFiles: map[string]bool{},
		watcher: watcher, terminal: line.Options.Console.Output, keys: make(chan rune), changes: make(chan []string),
	}
	previousState, err := term.MakeRaw(int(os.Stdin.Fd()))
	// If stdin is not a terminal, keys are read as they are.
	if err == nil {
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), previousState) }()
		if line.Options.Console.Columns > 0 {
			s.terminal = crlfWriter{s.terminal}
			s.options.Console.Output = s.terminal
		}
	}
	go s.readKeys()
	go func() {
		for changed, ok := watcher.Next(ctx); ok; changed, ok = watcher.Next(ctx) {
			s.changes <- changed
		}
	}()
	s.runSelection(ctx, s.options.Select, false)
	for keepWatching := true; keepWatching; {
		keepWatching = s.handleNextEvent(ctx)
	}
	return nil
}

// crlfWriter converts LF to CRLF, for a terminal in raw mode.
type crlfWriter struct{ io.Writer }

func (w crlfWriter) Write(text []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
	return len(text), err
}

// readKeys sends each key on stdin to s.keys. After the end of the input, only file changes start runs.
func (s *watchSession) readKeys() {
	input := bufio.NewReader(os.Stdin)
	for key, _, err := input.ReadRune(); err == nil; key, _, err = input.ReadRune() {
		if key == keyEscape && input.Buffered() > 0 {
			// Discard the escape sequence of an arrow key or a function key.
			_, _ = input.Discard(input.Buffered())
		} else {
			s.keys <- key
		}
	}
}

// handleNextEvent waits for a key or a file change, and handles it. It reports whether to keep watching.
func (s *watchSession) handleNextEvent(ctx context.Context) bool {
	if key := s.pendingKey; key != 0 {
		s.pendingKey = 0
		return s.handleKey(ctx, key)
	}
	select {
	case <-ctx.Done():
		return false
	case key := <-s.keys:
		return s.handleKey(ctx, key)
	case changed := <-s.changes:
		selection := s.getFilteredSelection()
		if changed != nil {
			options := s.options
			options.Select = selection
			// After an error, such as an invalid configuration, the run below reports it.
			affected, err := s.watcher.FindAffectedTests(ctx, options, changed)
			if err == nil && len(affected) == 0 {
				return true
			}
			if err == nil && !s.runsAll {
				selection = jestcompat.Selection{Files: affected}
			}
		}
		s.runSelection(ctx, selection, false)
		return true
	}
}

// getFilteredSelection returns the selection for the current filters.
func (s *watchSession) getFilteredSelection() jestcompat.Selection {
	selection := s.options.Select
	if s.onlyFailed {
		selection = jestcompat.Selection{Files: slices.AppendSeq([]string{}, maps.Keys(s.failedFiles))}
	}
	selection.Pattern = s.filePattern
	return selection
}

// handleKey runs the command for key. It reports whether to keep watching.
func (s *watchSession) handleKey(ctx context.Context, key rune) bool {
	switch key {
	case 'q', keyInterrupt, keyEOF:
		return false
	case 'a', 'o':
		s.clearFilters()
		s.onlyFailed = false
		s.options.Select = jestcompat.Selection{Changed: key == 'o'}
	case 'c':
		s.clearFilters()
	case 'f':
		s.onlyFailed = !s.onlyFailed
	case 'p', 't':
		return s.promptForPattern(ctx, key)
	case 'u':
		s.runSelection(ctx, s.lastSelection, true)
		return true
	case 'w':
		s.printUsage()
		return true
	case '\r', '\n':
	default:
		return true
	}
	s.runSelection(ctx, s.getFilteredSelection(), false)
	return true
}

// clearFilters removes the patterns. It keeps the path arguments that are directories, since these may select a project.
func (s *watchSession) clearFilters() {
	s.filePattern = ""
	s.options.NamePattern = ""
	s.options.Paths = slices.DeleteFunc(s.options.Paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

// promptForPattern reads a pattern for file names (filterKey 'p') or test names ('t'), and runs the matching tests.
// It reports whether to keep watching.
func (s *watchSession) promptForPattern(ctx context.Context, filterKey rune) bool {
	fmt.Fprintf(s.terminal, "\nFilter by %s. Press Enter to run, or Esc to go back.\n pattern › ", map[rune]string{'p': "file name", 't': "test name"}[filterKey])
	var pattern []rune
	for {
		var key rune
		select {
		case <-ctx.Done():
			return false
		case key = <-s.keys:
		}
		switch {
		case key == keyInterrupt || key == keyEOF:
			return false
		case key == keyEscape:
			fmt.Fprintln(s.terminal)
			s.printUsage()
			return true
		case key == '\r' || key == '\n':
			fmt.Fprintln(s.terminal)
			s.options.Select = jestcompat.Selection{}
			if filterKey == 't' {
				s.options.NamePattern = string(pattern)
			} else {
				s.filePattern = string(pattern)
			}
			s.runSelection(ctx, s.getFilteredSelection(), false)
			return true
		case (key == keyDelete || key == '\b') && len(pattern) > 0:
			pattern = pattern[:len(pattern)-1]
			fmt.Fprint(s.terminal, "\b \b")
		case unicode.IsPrint(key):
			pattern = append(pattern, key)
			fmt.Fprint(s.terminal, string(key))
		}
	}
}

// runSelection runs the tests in selection. A key that starts another command interrupts the run, and becomes s.pendingKey.
func (s *watchSession) runSelection(ctx context.Context, selection jestcompat.Selection, updateSnapshots bool) {
	options := s.options
	options.Select = selection
	options.UpdateSnapshots = options.UpdateSnapshots || updateSnapshots
	s.lastSelection = selection
	if options.Console.Columns > 0 {
		fmt.Fprint(s.terminal, clearScreen)
	}
	runCtx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	var report *jestcompat.Report
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		report, err = s.watcher.Run(runCtx, options)
	}()
	for finished := false; !finished && s.pendingKey == 0; {
		select {
		case <-done:
			finished = true
		case key := <-s.keys:
			if strings.ContainsRune(interruptingKeys, key) {
				s.pendingKey = key
				interrupt()
				<-done
			}
		}
	}
	if report != nil {
		s.recordFailures(report)
		output := *s.output
		output.console = options.Console
		err = errors.Join(err, output.writeReports(report))
	}
	if s.pendingKey == 0 && ctx.Err() == nil {
		if err != nil {
			fmt.Fprintln(s.terminal, "cloche:", err)
		}
		s.printUsage()
	}
}

// recordFailures updates s.failedFiles from report. A file is removed only if all of its tests have run, or if it was deleted.
func (s *watchSession) recordFailures(report *jestcompat.Report) {
	for _, file := range report.Files {
		if file.Status() == jestcompat.Failed {
			s.failedFiles[file.Path] = true
		} else if !report.Interrupted && s.options.NamePattern == "" {
			delete(s.failedFiles, file.Path)
		}
	}
	maps.DeleteFunc(s.failedFiles, func(path string, _ bool) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	// With no failed file, this mode would ignore every later change.
	s.onlyFailed = s.onlyFailed && len(s.failedFiles) > 0
}

func (s *watchSession) printUsage() {
	var filters []string
	addFilter := func(applies bool, format string, argument any) {
		if applies {
			filters = append(filters, fmt.Sprintf(format, argument))
		}
	}
	addFilter(s.filePattern != "", "file names match /%s/", s.filePattern)
	addFilter(s.options.NamePattern != "", "test names match /%s/", s.options.NamePattern)
	addFilter(s.onlyFailed, "only %s", "failed files")
	addFilter(s.options.Select.Changed, "only %s", "changed files")
	if len(filters) > 0 {
		fmt.Fprintf(s.terminal, "\nActive filters: %s\n", strings.Join(filters, ", "))
	}
	if len(s.failedFiles) > 0 {
		fmt.Fprintf(s.terminal, "\nStill failing: %s\n", summarizePaths(slices.Sorted(maps.Keys(s.failedFiles))))
	}
	fmt.Fprint(s.terminal, `
Watching for changes. Press
 › a to run all tests               › p to filter by a file name pattern
 › f to run only failed tests       › t to filter by a test name pattern
 › o to run tests of changed files  › c to clear filters
 › u to update snapshots            › Enter to run again, or q to quit
`)
}
