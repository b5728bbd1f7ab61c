package result

import (
	"encoding/json"
	"reflect"
	"strconv"
	"testing"
)

func TestFileApply(t *testing.T) {
	first, second := Failure{Message: "first"}, Failure{Message: "second"}
	collected := func(tests ...Test) Event { return Event{Kind: TestsCollected, Tests: tests} }
	loading := RunPosition{Phase: Loading, Name: "loading"}
	for _, test := range []struct {
		name     string
		events   []Event
		expected File
	}{
		{
			"attempts add up",
			[]Event{
				collected(Test{Title: "a"}, Test{Title: "b"}),
				{Kind: AttemptFinished, TestIndex: 1, Duration: 2}, {Kind: AttemptFinished, TestIndex: 1, Duration: 3},
				{Kind: TestFinished, TestIndex: 1, Status: Passed},
			},
			File{Tests: []Test{{Title: "a"}, {Title: "b", Status: Passed, Attempts: 2, Duration: 5}}},
		},
		{
			"a late failure fails a test that has passed",
			[]Event{collected(Test{Status: Passed}), {Kind: TestFailedLate, Failures: []Failure{first}}, {Kind: TestFailedLate, Failures: []Failure{second}}},
			File{Tests: []Test{{Status: Failed, Failures: []Failure{first, second}}}},
		},
		{
			"a failure of the file is named after its position, and kept once",
			[]Event{
				{Kind: FileFailed, Position: loading, Failures: []Failure{first, {During: "hook", Message: "first"}}},
				{Kind: FileFailed, Position: loading, Failures: []Failure{first}},
			},
			File{Failures: []Failure{{During: "loading", Message: "first"}, {During: "hook", Message: "first"}}},
		},
		{
			"a fatal failure replaces the result of a test",
			[]Event{
				collected(Test{Attempts: 2, Failures: []Failure{first}}),
				{Kind: FatalFailure, Position: RunPosition{Phase: Testing}, Failures: []Failure{second}},
			},
			File{Tests: []Test{{Status: Failed, Attempts: 1, Failures: []Failure{second}}}},
		},
		{
			"a fatal failure in an afterAll hook fails the file",
			[]Event{{Kind: FatalFailure, Position: RunPosition{Phase: AfterAll, Name: "afterAll"}, Failures: []Failure{first}}},
			File{Failures: []Failure{{During: "afterAll", Message: "first"}}},
		},
		{
			"a fatal failure in a beforeAll hook or an uncollected test is ignored",
			[]Event{
				{Kind: FatalFailure, Position: RunPosition{Phase: BeforeAll}, Failures: []Failure{first}},
				{Kind: FatalFailure, Position: RunPosition{Phase: Testing}, Failures: []Failure{first}},
			},
			File{},
		},
		{
			"equal handles are listed once",
			[]Event{{Kind: HandlesLeftOpen, Failures: []Failure{first, first, second}}},
			File{OpenHandles: []Failure{first, second}},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var file File
			for _, event := range test.events {
				file.ApplyEvent(sendAsJSON(t, event))
			}
			if !reflect.DeepEqual(file, test.expected) {
				t.Errorf("got %+v, expected %+v", file, test.expected)
			}
		})
	}
}

// sendAsJSON returns event as the supervisor would receive it from a worker.
func sendAsJSON(t *testing.T, event Event) (received Event) {
	t.Helper()
	encoded, err := json.Marshal(event)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(encoded, &received); err != nil {
		t.Fatal(err)
	}
	return received
}

func TestOpenHandlesAreLimited(t *testing.T) {
	var file File
	for index := range 2 * maxOpenHandles {
		file.ApplyEvent(Event{Kind: HandlesLeftOpen, Failures: []Failure{{Message: strconv.Itoa(index)}}})
	}
	if len(file.OpenHandles) != maxOpenHandles {
		t.Errorf("got %d handles, expected %d", len(file.OpenHandles), maxOpenHandles)
	}
}
