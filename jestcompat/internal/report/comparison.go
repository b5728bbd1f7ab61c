package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/spelling"
	"github.com/cloche/cloche/jestcompat/internal/compare"
)

// PrintComparison prints differences, and then the totals and the duration of each side.
func (c *Console) PrintComparison(runner, cloche *compare.Side, differences []compare.Difference) {
	var text strings.Builder
	for _, difference := range differences {
		fmt.Fprintf(&text, "\n%s\n", c.applyStyle(red, "● "+c.formatSubject(difference)))
		c.writeOutcome(&text, runner.Name, difference.Runner)
		c.writeOutcome(&text, cloche.Name, difference.Cloche)
	}
	text.WriteString("\n")
	for _, side := range []*compare.Side{runner, cloche} {
		fmt.Fprintf(&text, "%s %s\n", c.applyStyle(bold, fmt.Sprintf("%-*s", len(runner.Name)+1, side.Name+":")), formatTotals(side))
	}
	if len(differences) == 0 {
		fmt.Fprintln(&text, c.applyStyle(green, "No differences"))
	} else {
		fmt.Fprintln(&text, c.applyStyle(red, spelling.FormatCount(len(differences), "difference")))
	}
	c.writeOutput(text.String())
}

func (c *Console) formatSubject(difference compare.Difference) string {
	if difference.Path == "" {
		return "The whole run"
	}
	subject := toSingleLine(strings.Join(slices.Concat([]string{makeRelative(c.Dir, difference.Path)}, difference.Titles), " > "))
	if difference.Project != "" {
		return "[" + toSingleLine(difference.Project) + "] " + subject
	}
	return subject
}

func (c *Console) writeOutcome(text *strings.Builder, sideName string, outcome compare.Outcome) {
	fmt.Fprintf(text, "  %s %s\n", c.applyStyle(bold, sideName+":"), toSingleLine(outcome.Summary))
	if len(outcome.Errors) > 0 {
		fmt.Fprintln(text, c.formatBlock(strings.TrimRight(strings.Join(outcome.Errors, "\n\n"), "\n")))
	}
}

func formatTotals(side *compare.Side) string {
	verb := "failed"
	if side.Success {
		verb = "passed"
	}
	totals := []string{spelling.FormatCount(len(side.Files), "file")}
	if failures := side.CountLoadFailures(); failures > 0 {
		totals[0] += fmt.Sprintf(" (%d failed to load)", failures)
	}
	counts := side.CountTests()
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		totals = append(totals, spelling.FormatCount(counts[status], string(status)+" test"))
	}
	return fmt.Sprintf("%s in %s: %s", verb, formatDuration(side.Duration), strings.Join(totals, ", "))
}
