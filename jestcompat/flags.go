package jestcompat

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// flagValues holds the value of each flag that was given, by the name of its setting.
type flagValues settings.Values

func collectFlags(flags []settings.Flag) flagValues {
	return flagValues(settings.CollectValues(flags))
}

func (v flagValues) isTrue(name string) bool { return v[name] == true }

func (v flagValues) readString(name string) string {
	text, _ := v[name].(string)
	return text
}

func (v flagValues) readLists(names ...string) []string {
	var joined []string
	for _, name := range names {
		list, _ := v[name].([]string)
		joined = append(joined, list...)
	}
	return joined
}

func (l *CommandLine) readReportFlags(flags flagValues) {
	l.Help = flags.isTrue("help")
	l.Options.Console = Console{Verbose: flags.isTrue("verbose"), Silent: flags.isTrue("silent")}
	l.Reports = ReportFlags{
		Reporters: flags.readLists("reporter", "reporters"), JSON: flags.isTrue("json"),
		File: flags.readString("outputFile"), JSONFile: flags.readString("outputFile.json"), JUnitFile: flags.readString("outputFile.junit"),
	}
	if color, isGiven := flags["color"].(bool); isGiven {
		l.Reports.Color = &color
	}
	l.Options.keyOverrides = map[string]any{"verbose": flags["verbose"], "silent": flags["silent"]}
	if len(l.Reports.Reporters) > 0 {
		l.Options.keyOverrides["reporters"] = l.Reports.Reporters
	}
}

func (l *CommandLine) readExecutionFlags(flags flagValues) error {
	options := &l.Options
	l.ListTests = flags.isTrue("listTests")
	l.Compare = flags.isTrue("compare")
	l.WatchAll = flags.isTrue("watchAll") && !flags.isTrue("run")
	l.Watch = l.WatchAll || flags.isTrue("watch") && !flags.isTrue("run")
	options.Isolate = Isolation(flags.readString("isolate"))
	options.CheckIsolation = flags.isTrue("checkIsolation")
	options.NoCache = flags["cache"] == false
	if flags.isTrue("runInBand") {
		options.MaxWorkers = "1"
	}
	megabytes, isGiven := flags["maxMemory"].(int)
	if !isGiven {
		megabytes = settings.Command().FindFlag("maxMemory").Default.(int)
	}
	options.MaxMemory = int64(megabytes) << 20
	if workers, isGiven := flags["maxWorkers"].(string); isGiven {
		if _, err := config.ParseWorkers(workers); err != nil {
			return fmt.Errorf("--maxWorkers %w", err)
		}
	}
	return nil
}

func (l *CommandLine) readSelectionFlags(flags flagValues) (err error) {
	options := &l.Options
	options.Config = flags.readString("config")
	options.Root = flags.readString("root")
	options.Mode = flags.readString("mode")
	options.NamePattern = flags.readString("testNamePattern")
	options.Projects = flags.readLists("project", "selectProjects")
	options.IgnoreProjects = flags.readLists("ignoreProjects")
	options.Select.Changed = flags.isTrue("changed") || flags.isTrue("onlyChanged")
	options.Select.ChangedSince = cmp.Or(flags.readString("changedSince"), flags.readString("changed"))
	switch {
	case flags.isTrue("findRelatedTests") && len(options.Paths) == 0:
		return errors.New("--findRelatedTests takes the paths of source files")
	case flags.isTrue("findRelatedTests"):
		l.selectRelated()
	case flags.isTrue("runTestsByPath"):
		for _, path := range options.Paths {
			if _, err := os.Stat(path); err != nil {
				return fmt.Errorf("--runTestsByPath: %w", err)
			}
		}
	}
	options.Paths = slices.Concat(options.Paths, flags.readLists("testPathPatterns"))
	if shard, isGiven := flags["shard"].(string); isGiven {
		options.Shard, err = parseShard(shard)
	}
	return err
}

// selectRelated treats the positional arguments as the source files of [Selection.Related].
func (l *CommandLine) selectRelated() {
	l.Options.Select.Related = append([]string{}, l.Options.Paths...)
	l.Options.Paths = nil
}

// parseShard parses the value of --shard, which has the form index/count.
func parseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	switch {
	case indexErr != nil || countErr != nil || count < 1:
		return Shard{}, fmt.Errorf("--shard takes an index and a count, such as 2/5, not %q", text)
	case index < 1 || index > count:
		return Shard{}, fmt.Errorf("--shard %s: the index must be between 1 and %d", text, count)
	}
	return Shard{Index: index, Count: count}, nil
}

// applySubcommand applies the Vitest subcommand name, which may be "".
func (l *CommandLine) applySubcommand(name string, flags flagValues) error {
	switch name {
	case "", "run":
	case "watch", "dev":
		l.Watch = !flags.isTrue("run")
	case "related":
		l.selectRelated()
		l.Options.PassWithNoTests = flags["passWithNoTests"] != false
	case "list":
		l.ListTests = true
		if !flags.isTrue("filesOnly") {
			return errors.New("the subcommand list is not supported without --filesOnly: cloche lists test files, and not their tests")
		}
	default:
		return fmt.Errorf("the subcommand %s is not supported: %s", name, settings.VitestSubcommands().FindFlag(name).Description)
	}
	return nil
}

var lineFilterPattern = lazyregexp.New(`:\d+$`)

func isLineFilter(filter string) bool {
	return strings.Contains(filter, ":") && lineFilterPattern().MatchString(filter)
}

// checkFilters rejects Vitest's FILE:LINE, which as a filename filter would match nothing.
func (l *CommandLine) checkFilters(runner dialect.Runner) error {
	for _, filter := range l.Options.Paths {
		if runner == dialect.Vitest && isLineFilter(filter) && !vfs.Exists(vfs.Disk(), filepath.Join(l.Options.Dir, filter)) {
			return fmt.Errorf("the filter %s is not supported: cloche selects tests by name with -t, and not by line", filter)
		}
	}
	return nil
}
