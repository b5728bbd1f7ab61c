package jestcompat

import (
	"reflect"
	"slices"
	"time"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// listFlags returns the flags that override the configuration of runner: those of the command line, and then the nonzero options.
func (o *Options) listFlags(runner dialect.Runner) ([]settings.Flag, error) {
	table := settings.ForRunner(runner)
	parsed, err := parseArguments(runner, o.arguments, o.Dir)
	flags := slices.DeleteFunc(parsed.Flags, func(flag settings.Flag) bool { return flag.Table != table })
	addFlag := func(setting *settings.Setting, value any) {
		if setting != nil && value != nil {
			flags = append(flags, settings.Flag{Table: table, Setting: setting, Value: value})
		}
	}
	for name, value := range o.keyOverrides {
		addFlag(table.FindKey(name), value)
	}
	if o.NamePattern != "" {
		addFlag(table.FindKey("testNamePattern"), o.NamePattern)
	}
	for name, value := range o.getFlagValues(runner) {
		if value != nil && !reflect.ValueOf(value).IsZero() {
			addFlag(table.FindFlag(name), value)
		}
	}
	return flags, err
}

// getFlagValues returns the options that correspond to a flag, by that flag's name. A runner need not have them all.
func (o *Options) getFlagValues(runner dialect.Runner) map[string]any {
	return map[string]any{
		"allowOnly":           o.AllowOnly,
		"bail":                o.Bail,
		"ci":                  o.CI,
		"collectCoverageFrom": o.Coverage.Include,
		"coverage":            o.Coverage.Enabled,
		"coverageDirectory":   o.Coverage.Dir,
		"coverageReporters":   o.Coverage.Reporters,
		"detectOpenHandles":   o.DetectOpenHandles,
		"environment":         o.Environment,
		"exclude":             o.Settings["exclude"],
		"expand":              o.Expand,
		// Jest's flag of this name has a different meaning.
		"globals":         o.Globals && runner == dialect.Vitest,
		"maxWorkers":      o.MaxWorkers,
		"passWithNoTests": o.PassWithNoTests,
		"randomize":       o.Randomize,
		"retry":           o.Retry,
		"seed":            o.Seed,
		"testTimeout":     (o.TestTimeout + time.Millisecond - 1).Milliseconds(),
		"updateSnapshot":  o.UpdateSnapshots,
	}
}
