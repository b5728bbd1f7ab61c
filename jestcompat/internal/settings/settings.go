// Package settings declares the configuration keys, flags and subcommands of
// Jest, Vitest and cloche, each with its type, default, scope and status.
//
// Command line parsing, configuration checks, --help, spelling suggestions and docs/reference/settings.md all derive from these tables.
//
// To add a setting:
//
//  1. Add its row, or change it to applied: in jest.go, vitest.go, vite.go or coverage.go, or in command.go for a flag of both dialects.
//  2. Read it in package config, or, for a flag of command.go, in jestcompat/flags.go.
//  3. Regenerate the manual with UPDATE_MANUAL=1 go test ./jestcompat/internal/settings.
package settings

import (
	"slices"
	"strings"
	"sync"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Status is what cloche does with a setting.
type Status int

// The statuses. The zero value is invalid.
const (
	// Applied settings have the same effect as under the real runner.
	Applied Status = iota + 1
	// NoEffect settings cannot change a result in cloche.
	NoEffect
	// Rejected settings could change a result and are not implemented, so using one is an error.
	Rejected
)

// Scope determines which projects a setting applies to when a configuration lists several.
type Scope int

// The scopes.
const (
	// PerProject settings are read from each project. A flag overrides them in all projects.
	PerProject Scope = iota
	// PerRun settings are read from the root configuration only.
	PerRun
	// PerProjectRootFlag settings are read from each project. A flag overrides them only in the root configuration.
	PerProjectRootFlag
)

// Setting is one row of a [Table]: a configuration key, a flag, or both.
type Setting struct {
	// Name is the dotted path of the key. A final "*" matches every key of that object that has no row.
	Name string
	Type Type
	// IsKey reports whether a configuration file may hold the setting.
	IsKey bool
	// Flags are the setting's names on a command line. A single letter is a short flag.
	Flags []string
	// IsClocheOnly marks a flag that cloche accepts in this dialect but the runner does not have, so --compare must not pass it on.
	IsClocheOnly bool
	// Choices are the values that a [Choice] accepts, or that a [Bool] accepts besides true and false.
	Choices []string
	// Default is nil if there is none, or if it depends on the version or on other settings.
	Default any
	Scope   Scope
	// Requires limits the key to the versions that have this feature. Nil means every version.
	Requires *dialect.Feature

	Status Status
	// Description is the effect of an applied setting, or the reason for any other status.
	Description string
	// Accepted lists the values of a rejected setting that match cloche's behaviour. See [Setting.Rejects].
	Accepted []string
}

// Table holds the settings of one configuration object, or a set of flags that have no configuration key.
type Table struct {
	// Title names the table in the manual and in --help.
	Title    string
	Settings []Setting

	byKey, byFlag map[string]*Setting
	// groups holds the names of the objects that have rows for their keys.
	groups map[string]bool
}

// newLazyTable returns a function that builds a table on its first call.
func newLazyTable(title string, sections ...func() []Setting) func() *Table {
	return sync.OnceValue(func() *Table {
		table := &Table{Title: title, byKey: map[string]*Setting{}, byFlag: map[string]*Setting{}, groups: map[string]bool{}}
		for _, section := range sections {
			table.Settings = append(table.Settings, section()...)
		}
		for index := range table.Settings {
			table.addToIndexes(&table.Settings[index])
		}
		return table
	})
}

func (t *Table) addToIndexes(setting *Setting) {
	for _, flag := range setting.Flags {
		t.byFlag[flag] = setting
	}
	if !setting.IsKey {
		return
	}
	t.byKey[setting.Name] = setting
	for group := trimLastKey(setting.Name); group != ""; group = trimLastKey(group) {
		t.groups[group] = true
	}
}

// The tables.
var (
	// Command holds the flags that both dialects share and that override no key.
	Command = newLazyTable("Flags of both dialects", selectionFlags, executionFlags, reportFlags)
	// Reports holds the flags of Command that configure reports.
	Reports = newLazyTable("Flags for reports", reportFlags)
	// Jest holds the keys of a Jest configuration.
	Jest = newLazyTable("Jest", jestSettings, jestCoverageSettings)
	// Vitest holds the keys under "test" in a Vite configuration.
	Vitest = newLazyTable("Vitest", vitestSettings, vitestCoverageSettings)
	// VitestSubcommands holds the subcommands that Vitest accepts as its first argument.
	VitestSubcommands = newLazyTable("Vitest's subcommands", vitestSubcommands)
	// Vite holds the other keys of a Vite configuration.
	Vite = newLazyTable("Vite", viteSettings)
	// Cloche holds the keys under "cloche" in package.json.
	Cloche = newLazyTable("cloche", clocheSettings)
)

// ForRunner returns [Jest] or [Vitest].
func ForRunner(runner dialect.Runner) *Table {
	if runner == dialect.Vitest {
		return Vitest()
	}
	return Jest()
}

// FindKey returns the row for the dotted name of a key, which may be the "*" row of an enclosing object, or nil.
func (t *Table) FindKey(name string) *Setting {
	if setting := t.byKey[name]; setting != nil || t.groups[name] {
		return setting
	}
	for group := trimLastKey(name); group != ""; group = trimLastKey(group) {
		if setting := t.byKey[group+".*"]; setting != nil {
			return setting
		}
	}
	return nil
}

// FindFlag returns the row that has a flag of this name, or nil.
func (t *Table) FindFlag(name string) *Setting {
	if setting := t.byFlag[name]; setting != nil {
		return setting
	}
	if setting := t.FindKey(name); setting != nil && setting.isWildcard() && len(setting.Flags) > 0 {
		return setting
	}
	return nil
}

// IsGroup reports whether the keys of the object with this dotted name have rows of their own.
func (t *Table) IsGroup(name string) bool { return t.groups[name] }

// ListKeys returns the keys that an object may have; group is its dotted name, or "" for the top level.
func (t *Table) ListKeys(group string) []string {
	prefix := strings.TrimPrefix(group+".", ".")
	var keys []string
	for _, setting := range t.Settings {
		if rest, ok := strings.CutPrefix(setting.Name, prefix); ok && setting.IsKey {
			key, _, _ := strings.Cut(rest, ".")
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Rejects reports whether a value of the setting is an error. texts are the
// value's elements as strings: none for an empty list, and one for a scalar.
//
// A rejected setting allows only its Accepted values, or only "false" if it lists none. An accepted value that
// ends in "*" matches by prefix, and one that ends in "/" matches a package's name or a path inside that package.
func (s *Setting) Rejects(texts ...string) bool {
	accepted := s.Accepted
	if accepted == nil {
		accepted = []string{"false"}
	}
	return s.Status == Rejected && slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(accepted, func(pattern string) bool { return matchValue(pattern, text) })
	})
}

func matchValue(pattern, text string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
		return strings.HasPrefix(text, prefix)
	}
	if strings.HasSuffix(pattern, "/") {
		return strings.Contains("/"+strings.ReplaceAll(text, `\`, "/")+"/", "/"+pattern)
	}
	return pattern == text
}

func (s *Setting) isWildcard() bool { return strings.HasSuffix(s.Name, ".*") }

// trimLastKey returns a dotted name without its last key.
func trimLastKey(name string) string { return name[:max(0, strings.LastIndexByte(name, '.'))] }
