package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// Difference is a test, a file or the whole run, with what each side reported for it.
type Difference struct {
	// Path is empty for the whole run.
	Path, Project string
	// Titles are nil for a file and for the whole run.
	Titles         []string
	Runner, Cloche Outcome
}

// Outcome is one side of a [Difference].
type Outcome struct {
	// Summary is one line, such as a status.
	Summary string
	Errors  []string
}

// FindDifferences lists the differences in order of path, and then that of the whole run if there is one.
func FindDifferences(runner, cloche *Side) []Difference {
	var differences []Difference
	for _, files := range pairFiles(runner.Files, cloche.Files) {
		differences = append(differences, compareFiles(files)...)
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Project, b.Project))
	})
	isUnexplained := runner.Success != cloche.Success && len(differences) == 0
	if isUnexplained || (len(runner.Errors) > 0) != (len(cloche.Errors) > 0) {
		differences = append(differences, Difference{Runner: describeRun(runner), Cloche: describeRun(cloche)})
	}
	return differences
}

// pair holds the same item of both sides. A side that lacks it has nil.
type pair[T any] struct{ runner, cloche *T }

// pairByKeys pairs the nth item that has a key on one side with the nth that has it on the
// other. Each later function of getKeys applies to the items that the earlier ones left unpaired.
func pairByKeys[T any](runner, cloche []T, getKeys ...func(T) string) (pairs []pair[T]) {
	for _, getKey := range getKeys {
		candidates := map[string][]int{}
		for index, item := range cloche {
			key := getKey(item)
			candidates[key] = append(candidates[key], index)
		}
		var unpairedRunner, unpairedCloche []T
		paired := make([]bool, len(cloche))
		for _, item := range runner {
			key := getKey(item)
			if len(candidates[key]) == 0 {
				unpairedRunner = append(unpairedRunner, item)
				continue
			}
			index := candidates[key][0]
			candidates[key] = candidates[key][1:]
			paired[index] = true
			pairs = append(pairs, pair[T]{&item, &cloche[index]})
		}
		for index, item := range cloche {
			if !paired[index] {
				unpairedCloche = append(unpairedCloche, item)
			}
		}
		runner = unpairedRunner
		cloche = unpairedCloche
	}
	for _, item := range runner {
		pairs = append(pairs, pair[T]{runner: &item})
	}
	for _, item := range cloche {
		pairs = append(pairs, pair[T]{cloche: &item})
	}
	return pairs
}

// pairFiles pairs files by path and project. Unnamed projects are indistinguishable,
// and Vitest generates names for them, so among those the files with equal results are paired first.
func pairFiles(runner, cloche []File) []pair[File] {
	named := map[string]bool{}
	for _, file := range cloche {
		named[file.Project] = true
	}
	getIdentity := func(file File) string {
		if named[file.Project] {
			return file.Path + "\x00" + file.Project
		}
		return file.Path + "\x00"
	}
	getResults := func(file File) string {
		var key strings.Builder
		fmt.Fprintln(&key, getIdentity(file), len(file.Errors) > 0)
		for _, test := range file.Tests {
			fmt.Fprintln(&key, getTitleKey(test), test.Status)
		}
		return key.String()
	}
	return pairByKeys(runner, cloche, getResults, getIdentity, func(file File) string { return file.Path })
}

func getTitleKey(test Test) string { return fmt.Sprintf("%q", test.Titles) }

// variableTextPattern matches the parts of a title that may differ between two runs of one test: the digits of
// a time or of a random value, and the layout of a function.
var variableTextPattern = lazyregexp.New(`[\d\s]+`)

func getStableTitle(titles []string) string {
	return variableTextPattern().ReplaceAllString(strings.Join(titles, "\x00"), "")
}

func compareFiles(files pair[File]) []Difference {
	present := cmp.Or(files.runner, files.cloche)
	fileDifference := Difference{Path: present.Path, Project: present.Project, Runner: describeFile(files.runner), Cloche: describeFile(files.cloche)}
	if files.runner == nil || files.cloche == nil || files.runner.hasLoadFailure() != files.cloche.hasLoadFailure() {
		return []Difference{fileDifference}
	}
	var differences []Difference
	if (len(files.runner.Errors) > 0) != (len(files.cloche.Errors) > 0) {
		differences = append(differences, fileDifference)
	}
	getKeys := []func(Test) string{getTitleKey, func(test Test) string { return getStableTitle(test.Titles) }}
	// With equal counts, the unpaired tests are most likely the same ones, with differently formatted titles.
	if len(files.runner.Tests) == len(files.cloche.Tests) {
		getKeys = append(getKeys, func(Test) string { return "" })
	}
	for _, tests := range pairByKeys(files.runner.Tests, files.cloche.Tests, getKeys...) {
		titles := cmp.Or(tests.runner, tests.cloche).Titles
		difference := Difference{
			Path: fileDifference.Path, Project: fileDifference.Project, Titles: titles,
			Runner: describeTest(tests.runner, titles), Cloche: describeTest(tests.cloche, titles),
		}
		if difference.Runner.Summary != difference.Cloche.Summary {
			differences = append(differences, difference)
		}
	}
	return differences
}

// describeTest returns the status of test, which may be nil, and its own titles if they differ from titles.
func describeTest(test *Test, titles []string) Outcome {
	switch {
	case test == nil:
		return Outcome{Summary: "has no such test"}
	case getStableTitle(test.Titles) != getStableTitle(titles):
		return Outcome{fmt.Sprintf("%s, with the title %q", test.Status, strings.Join(test.Titles, " > ")), test.Errors}
	}
	return Outcome{string(test.Status), test.Errors}
}

func describeFile(file *File) Outcome {
	switch {
	case file == nil:
		return Outcome{Summary: "did not run the file"}
	case file.hasLoadFailure():
		return Outcome{"failed to load the file", file.Errors}
	case len(file.Errors) > 0:
		return Outcome{"failed outside the file's tests", file.Errors}
	case len(file.Tests) == 1:
		return Outcome{Summary: "reported 1 test, and no error outside it"}
	}
	return Outcome{Summary: fmt.Sprintf("reported %d tests, and no error outside them", len(file.Tests))}
}

func describeRun(side *Side) Outcome {
	switch {
	case side.Success:
		return Outcome{Summary: "passed"}
	case len(side.Errors) > 0:
		return Outcome{"failed outside the test files", side.Errors}
	}
	return Outcome{Summary: "failed in its test files only"}
}
