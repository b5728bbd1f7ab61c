package settings

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const manualPath = "../../../docs/reference/settings.md"

const manualIntroduction = `<!-- Generated from jestcompat/internal/settings. To rewrite it: UPDATE_MANUAL=1 go test ./jestcompat/internal/settings -->

# Flags and settings

Every key, flag and subcommand of Jest 26 to 30 and Vitest 1 to 5 has one of three statuses in cloche.

| Status | Meaning |
|---|---|
| Applied | It has the same effect as under the runner. |
| No effect | It cannot change a result in cloche, for the reason given. |
| Rejected | It could change a result, so using it is an error that names it. To run without a rejected key, list its name in ~cloche.ignore~. |

A flag overrides the configuration, even with the value ~0~ or ~false~. Flags are written in camel case or with dashes. A boolean flag takes ~--no-NAME~, or a
following ~true~ or ~false~. A variadic list takes the arguments up to the next flag. An unknown flag is an error, and so is an applied flag of the other runner.
An unknown key causes a warning, or an error if it is under ~"cloche"~.

Where a configuration lists projects, a setting with the scope *run* is read from the root configuration only. A flag overrides a setting in every
project, except that with the scope *project, root flag* it overrides only the root configuration.
`

func TestManualIsCurrent(t *testing.T) {
	var manual strings.Builder
	manual.WriteString(strings.ReplaceAll(manualIntroduction, "~", "`"))
	for _, table := range listAllTables() {
		fmt.Fprintf(&manual, "\n## %s\n", table.Title)
		writeApplied(&manual, table)
		writeByReason(&manual, table, NoEffect, "No effect")
		writeByReason(&manual, table, Rejected, "Rejected")
	}
	if os.Getenv("UPDATE_MANUAL") != "" {
		if err := os.WriteFile(manualPath, []byte(manual.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readFile(t, manualPath) != manual.String() {
		t.Error("docs/reference/settings.md differs from the table; run this test with UPDATE_MANUAL=1")
	}
}

func quoteCode(texts ...string) string { return "`" + strings.Join(texts, "`, `") + "`" }

// formatNames formats a setting's key, if it has one, and its flags.
func formatNames(table *Table, setting Setting) string {
	if table == VitestSubcommands() {
		return quoteCode(setting.Name)
	}
	var names []string
	if setting.IsKey {
		names = append(names, setting.Name)
	}
	for _, flag := range setting.Flags {
		names = append(names, FormatFlag(flag))
	}
	return quoteCode(names...)
}

func writeApplied(manual *strings.Builder, table *Table) {
	columns := []string{"Applied", "Type", "Default", "Scope", "Effect"}
	isShown := []bool{true, table != VitestSubcommands(), table != VitestSubcommands(), table == Jest() || table == Vitest(), true}
	writeRow := func(cells ...string) {
		for index, cell := range cells {
			if isShown[index] {
				fmt.Fprintf(manual, "| %s ", cell)
			}
		}
		manual.WriteString("|\n")
	}
	manual.WriteString("\n")
	writeRow(columns...)
	writeRow(slices.Repeat([]string{"---"}, len(columns))...)
	for _, setting := range table.Settings {
		if setting.Status != Applied {
			continue
		}
		valueType, defaultValue := string(setting.Type), ""
		if setting.Type == Choice {
			valueType = quoteCode(setting.Choices...)
		}
		if setting.Default != nil {
			text, _ := json.Marshal(setting.Default)
			defaultValue = quoteCode(strings.NewReplacer("|", `\|`, `\u003c`, "<", `\u003e`, ">").Replace(string(text)))
		}
		scope := map[Scope]string{PerProject: "project", PerRun: "run", PerProjectRootFlag: "project, root flag"}[setting.Scope]
		writeRow(formatNames(table, setting), valueType, defaultValue, scope, setting.Description)
	}
}

// writeByReason writes the settings of one status, with a row for each reason.
func writeByReason(manual *strings.Builder, table *Table, status Status, heading string) {
	var reasons []string
	namesByReason := map[string][]string{}
	for _, setting := range table.Settings {
		if setting.Status != status {
			continue
		}
		reason := setting.Description + "."
		if !strings.HasPrefix(reason, "cloche") {
			reason = strings.ToUpper(reason[:1]) + reason[1:]
		}
		if setting.Accepted != nil {
			reason += " Accepted: " + strings.ReplaceAll(quoteCode(setting.Accepted...), "/`", "`") + "."
		}
		if namesByReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		namesByReason[reason] = append(namesByReason[reason], formatNames(table, setting))
	}
	if reasons != nil {
		fmt.Fprintf(manual, "\n| %s | Reason |\n| --- | --- |\n", heading)
	}
	for _, reason := range reasons {
		fmt.Fprintf(manual, "| %s | %s |\n", strings.Join(namesByReason[reason], ", "), reason)
	}
}
