package report

import (
	"fmt"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// summaryCount is one number in a line of the summary, such as "2 failed".
type summaryCount struct {
	count int
	label string
	color style
}

// PrintSummary prints the failures that belong to no file, and the totals of run.
func (c *Console) PrintSummary(run *result.Run) {
	var text strings.Builder
	for _, failure := range run.Failures {
		c.writeFailures(&text, "The run failed: "+failure.During, failure)
	}
	if run.Interrupted {
		fmt.Fprintf(&text, "\n%s\n", c.applyStyle(red, "Interrupted"))
		for _, activity := range run.Running {
			fmt.Fprintf(&text, "  while running %s\n", c.formatActivity(activity))
		}
	}
	text.WriteString("\n")
	writeLine := func(heading string, total int, counts ...summaryCount) {
		var parts []string
		for _, entry := range counts {
			if entry.count > 0 {
				parts = append(parts, c.applyStyle(entry.color, fmt.Sprintf("%d %s", entry.count, entry.label)))
			}
		}
		fmt.Fprintf(&text, "%s %s\n", c.applyStyle(bold, fmt.Sprintf("%-10s", heading)), strings.Join(append(parts, fmt.Sprintf("%d total", total)), ", "))
	}
	writeLine("Files:", len(run.Files)+run.UnfinishedCount, summaryCount{run.CountFiles(result.Failed), "failed", red},
		summaryCount{run.CountFiles(result.Skipped), "skipped", yellow}, summaryCount{run.UnfinishedCount, "not finished", yellow},
		summaryCount{run.CountFiles(result.Passed), "passed", green})
	writeLine("Tests:", countTests(run), summaryCount{run.CountTests(result.Failed), "failed", red}, summaryCount{run.CountTests(result.Skipped), "skipped", yellow},
		summaryCount{run.CountTests(result.Todo), "todo", yellow}, summaryCount{run.CountTests(result.Passed), "passed", green})
	if snapshots := sumSnapshots(run.Files...); snapshots.Total+snapshots.Unchecked > 0 {
		obsolete := "obsolete"
		if snapshots.DidUpdate {
			obsolete = "removed"
		}
		writeLine("Snapshots:", snapshots.Total, summaryCount{snapshots.Unmatched, "failed", red}, summaryCount{snapshots.Unchecked, obsolete, yellow},
			summaryCount{snapshots.Updated, "updated", green}, summaryCount{snapshots.Added, "written", green}, summaryCount{snapshots.Matched, "passed", green})
	}
	if run.Seed != nil {
		fmt.Fprintf(&text, "%s %d\n", c.applyStyle(bold, "Seed:     "), *run.Seed)
	}
	fmt.Fprintf(&text, "%s %s\n", c.applyStyle(bold, "Time:     "), formatDuration(run.Duration))
	c.writeOutput(text.String())
}

func countTests(run *result.Run) (total int) {
	for _, file := range run.Files {
		total += len(file.Tests)
	}
	return total
}
