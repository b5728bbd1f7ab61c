package coverage

import (
	"fmt"
	"slices"
)

// Limits has one limit for each of [Metrics]. A positive limit is a minimum percentage,
// a negative one is the maximum number of uncovered items, and zero is no limit.
type Limits [len(Metrics)]float64

// Threshold is the minimum coverage for a set of files.
type Threshold struct {
	// Name is the threshold's key in the configuration.
	Name   string
	Limits Limits
	// Paths are the files that it applies to.
	Paths []string
	// PerFile checks each file against the limits, instead of their sum.
	PerFile bool
}

// CheckThreshold returns a message for each limit of threshold that is not met.
//
// approximation is the reason why the provider's result may differ, or "". If it is set, failures use cloche's own figures.
func (m Map) CheckThreshold(threshold Threshold) (failures []string, approximation string) {
	if threshold.Limits == (Limits{}) {
		return nil, ""
	}
	var files []*File
	for _, path := range threshold.Paths {
		files = append(files, m[path])
	}
	failures = threshold.checkFiles(files, false)
	if index := slices.IndexFunc(files, func(file *File) bool { return file.Approximation != "" }); index >= 0 {
		return failures, files[index].Path + " " + files[index].Approximation
	}
	if len(failures) == 0 && len(threshold.checkFiles(files, true)) > 0 {
		return failures, "it depends on code or source positions that only the project's compiler generates, such as getters for exports"
	}
	return failures, ""
}

// checkFiles returns a message for each limit that files do not meet. If isPessimistic is set, unobserved counters count as uncovered.
func (t Threshold) checkFiles(files []*File, isPessimistic bool) (failures []string) {
	if !t.PerFile {
		return t.checkSummary("", summarizeFiles(files...), isPessimistic)
	}
	for _, file := range files {
		failures = append(failures, t.checkSummary(" of "+file.Path, summarizeFiles(file), isPessimistic)...)
	}
	return failures
}

func (t Threshold) checkSummary(subject string, total summary, isPessimistic bool) (failures []string) {
	for metric, ratio := range total {
		if isPessimistic {
			ratio.Covered -= ratio.unobserved
		}
		switch limit, name := t.Limits[metric], Metrics[metric]+subject; {
		case limit > 0 && ratio.Percent() < limit:
			failures = append(failures, fmt.Sprintf("Coverage for %s (%v%%) does not meet the %q threshold (%v%%)", name, ratio.Percent(), t.Name, limit))
		case limit < 0 && float64(ratio.Total-ratio.Covered) > -limit:
			failures = append(failures, fmt.Sprintf("Uncovered %s (%d) exceed the %q threshold (%v)", name, ratio.Total-ratio.Covered, t.Name, -limit))
		}
	}
	return failures
}
