package scheduler

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// simulateFile returns a RunFunc for a file of testCount tests, whose last test fails if the one at leakIndex has run in its realm.
func simulateFile(testCount, leakIndex int) RunFunc {
	return func(_ context.Context, batch Batch, emit func(result.Event)) error {
		for _, task := range batch.Tasks {
			check := task.Job.IsolationCheck
			file := &result.File{}
			for index := range testCount {
				test := result.Test{Title: strconv.Itoa(index), Status: result.Passed, Attempts: 1}
				if check.TestIndexes != nil && !slices.Contains(check.TestIndexes, index) {
					test = result.Test{Title: test.Title, Status: result.Skipped}
				}
				file.Tests = append(file.Tests, test)
			}
			if check.Isolate == config.IsolateFile && file.Tests[leakIndex].Attempts > 0 {
				file.Tests[testCount-1].Status = result.Failed
			}
			if check.TraceState {
				file.StateChanges = []string{"counter went from 0 to 1"}
			}
			emit(result.Event{Kind: result.FileFinished, Task: task.ID, File: file})
		}
		return nil
	}
}

func TestIsolationCheckFindsTheResponsibleTest(t *testing.T) {
	for testCount := 2; testCount <= 10; testCount++ {
		for leakIndex := range testCount - 1 {
			var run result.Run
			if err := WithIsolationCheck(simulateFile(testCount, leakIndex))(t.Context(), *newBatch(config.Run{}), run.ApplyEvent); err != nil {
				t.Fatal(err)
			}
			expected := []result.Failure{{Message: fmt.Sprintf(
				"This test passes alone but fails after \"%d\".\nThat test leaves these changed:\n  counter went from 0 to 1", leakIndex)}}
			if actual := run.Files[0].Tests[testCount-1].Failures; !reflect.DeepEqual(actual, expected) {
				t.Errorf("%d tests: got %v, expected %v", testCount, actual, expected)
			}
		}
	}
}
