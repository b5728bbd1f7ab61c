package config

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// lastGroup is a [Run.GroupOrder] greater than any that a project can set.
const lastGroup = math.MaxInt32

// readWorkers reads the settings that decide which files of a Vitest project run concurrently.
func (r vitestReader) readWorkers(run *Run) {
	pool := "forks"
	if r.dialect.Has(dialect.ThreadsPoolByDefault) {
		pool = "threads"
	}
	pool = r.test.get("pool").readString(pool)
	run.Threads = pool == "threads" || pool == "vmThreads"
	if r.dialect.Has(dialect.GroupOrder) {
		run.GroupOrder = r.test.get("sequence", "groupOrder").readCount()
	}
	if r.dialect.Has(dialect.PoolOptions) {
		r.readPoolOptions(run, pool)
		return
	}
	isOwnLimit := !r.test.isOverridden("maxWorkers") || r.dialect.Has(dialect.MaxWorkersFlagInProjects)
	if !r.test.get("fileParallelism").isTruthy() {
		run.MaxWorkers = 1
		isOwnLimit = true
	}
	run.MaxWorkers = cmp.Or(r.readWorkerVariable("VITEST_MAX_WORKERS"), run.MaxWorkers)
	// Vitest runs a project last if it is limited to one worker and sets no groupOrder.
	isolated := r.test.get("isolate").isTruthy() && (pool == "forks" || pool == "threads")
	if isOwnLimit && run.MaxWorkers == 1 && run.GroupOrder == 0 && isolated {
		run.GroupOrder = lastGroup
	}
}

// readPoolOptions reads the entry of poolOptions for the project's pool. The other entries have no effect.
func (r vitestReader) readPoolOptions(run *Run, pool string) {
	options := r.test.get("poolOptions", pool)
	single := options.get("singleFork")
	limit := options.get("maxForks")
	variable := "VITEST_MAX_FORKS"
	if run.Threads {
		single = options.get("singleThread")
		limit = options.get("maxThreads")
		variable = "VITEST_MAX_THREADS"
	}
	run.SingleWorker = single.isTruthy()
	run.MaxWorkers = cmp.Or(r.readWorkerVariable(variable), readWorkerCount(limit), run.MaxWorkers)
	if run.SingleWorker || !r.test.get("fileParallelism").isTruthy() {
		run.MaxWorkers = 1
	}
}

// readWorkerVariable returns the number of workers in an environment variable, or zero if it is unset or empty.
func (r vitestReader) readWorkerVariable(name string) int {
	value := os.Getenv(name)
	if value == "" {
		return 0
	}
	variable := r.test
	variable.name = "the environment variable " + name
	variable.value = r.test.host.ToValue(value)
	return readWorkerCount(variable)
}

// readWorkerCount returns the number of workers in a setting, or zero if it is unset or zero.
func readWorkerCount(setting configValue) int {
	if !setting.isTruthy() {
		return 0
	}
	count, err := ParseWorkers(setting.value.String())
	if err != nil {
		setting.addInvalidError("%v", err)
	}
	return count
}

// inheritWorkers applies the worker limit of the configuration that lists the project.
func (p *Project) inheritWorkers(parent *Project) {
	if p.Run.MaxWorkers == 0 || !p.Dialect.Has(dialect.ProjectWorkerLimit) {
		p.Run.MaxWorkers = parent.Run.MaxWorkers
	}
}

// ParseWorkers parses a number of workers, or a percentage of the cores. The result is rounded down, and is at least 1.
func ParseWorkers(text string) (int, error) {
	digits, percentage := strings.CutSuffix(text, "%")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(number) || number <= 0 {
		return 0, fmt.Errorf("must be a positive number or a percentage, not %q", text)
	}
	if percentage {
		number = number * float64(runtime.GOMAXPROCS(0)) / 100
	}
	return max(1, int(min(number, math.MaxInt32))), nil
}
