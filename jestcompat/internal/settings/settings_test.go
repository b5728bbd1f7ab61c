package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func listAllTables() []*Table {
	return []*Table{Command(), Cloche(), Jest(), Vitest(), VitestSubcommands(), Vite()}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestEveryRowHasAStatus(t *testing.T) {
	for _, table := range listAllTables() {
		for _, setting := range table.Settings {
			if setting.Status == 0 || setting.Description == "" {
				t.Errorf("%s: %s has no status, or no description of it", table.Title, setting.Name)
			}
		}
	}
}

func TestNoNameHasTwoRows(t *testing.T) {
	for _, table := range listAllTables() {
		for index := range table.Settings {
			setting := &table.Settings[index]
			if setting.IsKey && table.FindKey(setting.Name) != setting {
				t.Errorf("%s: the key %s has two rows", table.Title, setting.Name)
			}
			for _, flag := range setting.Flags {
				isShadowed := (table == Jest() || table == Vitest()) && Command().FindFlag(flag) != nil
				if table.FindFlag(flag) != setting || isShadowed {
					t.Errorf("%s: the flag %s has two rows", table.Title, flag)
				}
			}
		}
	}
}

// testdata/record.mjs writes testdata/runners.txt from the runners themselves.
func TestEverySettingOfTheRunnersHasARow(t *testing.T) {
	tables := map[string]*Table{"jest": Jest(), "vitest": Vitest(), "vite": Vite()}
	for line := range strings.Lines(readFile(t, "testdata/runners.txt")) {
		fields := strings.Fields(line)
		table, kind, name := tables[fields[0]], fields[1], fields[2]
		hasRow := map[string]bool{
			"key":        table.FindKey(name) != nil || table.IsGroup(name),
			"flag":       table.FindFlag(name) != nil || table.IsGroup(name) || Command().FindFlag(name) != nil,
			"subcommand": VitestSubcommands().FindFlag(name) != nil,
		}[kind]
		if !hasRow {
			t.Errorf("the %s %s of %s has no status", kind, name, table.Title)
		}
	}
}

// Package config drops every key that is not applied. This test checks that every applied key is read.
func TestEveryAppliedSettingIsRead(t *testing.T) {
	var source strings.Builder
	for _, pattern := range []string{"../config/*.go", "../../command_line.go", "../../flags.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source.WriteString(readFile(t, path))
		}
	}
	source.WriteString(`"plugins" is read by js/merge.js; "lines", "statements", "functions" and "branches" by coverage.Metrics`)
	for _, table := range listAllTables() {
		for _, setting := range table.Settings {
			lastKey := setting.Name[strings.LastIndexByte(setting.Name, '.')+1:]
			isRead := lastKey == "*" || strings.Contains(source.String(), strconv.Quote(lastKey)) || strings.Contains(source.String(), strconv.Quote(setting.Name))
			if setting.Status == Applied && !isRead {
				t.Errorf("%s: %s is applied, but nothing reads it", table.Title, setting.Name)
			}
		}
	}
}

func TestRejects(t *testing.T) {
	for _, test := range []struct {
		table    *Table
		name     string
		texts    []string
		expected bool
	}{
		{Jest(), "detectLeaks", []string{"true"}, true},
		{Jest(), "detectLeaks", []string{"false"}, false},
		{Jest(), "bail", []string{"true"}, false},
		{Jest(), "testRunner", []string{"jest-circus/runner"}, false},
		{Jest(), "testRunner", []string{`C:\app\node_modules\jest-circus\runner.js`}, false},
		{Jest(), "runner", []string{"jest-runner-eslint"}, true},
		{Vitest(), "tags", nil, false},
		{Vitest(), "deps.interopDefault", []string{"false"}, true},
		{Vitest(), "deps.interopDefault", []string{"true"}, false},
		{Vitest(), "execArgv", []string{"--no-warnings", "--max-old-space-size=8192"}, false},
		{Vitest(), "execArgv", []string{"--no-warnings", "--expose-gc"}, true},
		{Vite(), "esbuild.drop", []string{"console"}, true},
	} {
		if actual := test.table.FindKey(test.name).Rejects(test.texts...); actual != test.expected {
			t.Errorf("%s with %q: Rejects is %v, expected %v", test.name, test.texts, actual, test.expected)
		}
	}
}

func TestFindKey(t *testing.T) {
	for name, expectedRow := range map[string]string{
		"coverage.thresholds.lines":  "coverage.thresholds.lines",
		"coverage.thresholds.src/**": "coverage.thresholds.*",
		"browser.enabled":            "browser.enabled",
		"browser.viewport.width":     "browser.*",
		"sequence":                   "",
		"sequence.unknown":           "",
	} {
		actual := ""
		if setting := Vitest().FindKey(name); setting != nil {
			actual = setting.Name
		}
		if actual != expectedRow {
			t.Errorf("FindKey(%q): got the row %q, expected %q", name, actual, expectedRow)
		}
	}
}
