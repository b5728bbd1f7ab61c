package scheduler

import (
	"reflect"
	"slices"
	"testing"

	"github.com/cloche/cloche/jestcompat/internal/config"
)

// newBatch returns a batch with one project and one task for each of settings.
func newBatch(settings ...config.Run) *Batch {
	batch := &Batch{}
	for index, run := range settings {
		batch.Projects = append(batch.Projects, &config.Project{Run: run})
		batch.Tasks = append(batch.Tasks, Task{ID: index, ProjectIndex: index})
	}
	return batch
}

func listIDs(tasks []Task) (ids []int) {
	for _, task := range tasks {
		ids = append(ids, task.ID)
	}
	return ids
}

func TestSplitIntoStages(t *testing.T) {
	for _, test := range []struct {
		batch    *Batch
		expected [][]int
	}{
		{newBatch(config.Run{}, config.Run{}), [][]int{{0, 1}}},
		{newBatch(config.Run{GroupOrder: 2}, config.Run{}, config.Run{GroupOrder: 2}), [][]int{{1}, {0, 2}}},
		{newBatch(config.Run{GroupOrder: 1}, config.Run{SingleWorker: true}, config.Run{}), [][]int{{2}, {1}, {0}}},
	} {
		var actual [][]int
		for _, stage := range test.batch.splitIntoStages() {
			actual = append(actual, listIDs(stage))
		}
		if !reflect.DeepEqual(actual, test.expected) {
			t.Errorf("got %v, expected %v", actual, test.expected)
		}
	}
}

func TestGetWorkerLimit(t *testing.T) {
	for index, test := range []struct {
		batch                *Batch
		maxWorkers, expected int
	}{
		{newBatch(config.Run{}), 0, 0},
		{newBatch(config.Run{MaxWorkers: 4}, config.Run{}, config.Run{MaxWorkers: 3}), 0, 3},
		{newBatch(config.Run{MaxWorkers: 4}), 2, 2},
		{newBatch(config.Run{MaxWorkers: 4, SingleWorker: true}), 2, 1},
	} {
		test.batch.MaxWorkers = test.maxWorkers
		if actual := test.batch.getWorkerLimit(test.batch.Tasks); actual != test.expected {
			t.Errorf("row %d: got %d, expected %d", index, actual, test.expected)
		}
	}
}

func TestSelectWorkerTasks(t *testing.T) {
	t.Setenv("TZ", "UTC")
	tokyo := config.Run{TimeZone: "Asia/Tokyo"}
	for _, test := range []struct {
		batch            *Batch
		expectedIDs      []int
		expectedTimeZone string
	}{
		{newBatch(config.Run{}, config.Run{TimeZone: "UTC", GroupOrder: 1}), []int{0, 1}, "UTC"},
		{newBatch(tokyo, config.Run{}, tokyo), []int{0, 2}, "Asia/Tokyo"},
		{newBatch(config.Run{}, tokyo, config.Run{GroupOrder: 1}), []int{0}, "UTC"},
	} {
		tasks, timeZone := test.batch.selectWorkerTasks()
		if !slices.Equal(listIDs(tasks), test.expectedIDs) || timeZone != test.expectedTimeZone {
			t.Errorf("got %v in %s, expected %v in %s", listIDs(tasks), timeZone, test.expectedIDs, test.expectedTimeZone)
		}
	}
}
