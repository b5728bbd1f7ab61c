package runner

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

var (
	testContextProperties = []string{"annotate", "expect", "onTestFailed", "onTestFinished", "signal", "skip", "task"}
	testTaskProperties    = []string{
		"concurrent", "context", "fails", "file", "fullName", "fullTestName", "id", "meta", "mode", "name", "repeats", "result",
		"retry", "suite", "timeout", "type",
	}
	suiteTaskProperties = append(slices.Clip(testTaskProperties), "tasks")
	fileTaskProperties  = append(slices.Clip(suiteTaskProperties), "filepath", "projectName")

	// taskStates maps a test's final status to Vitest's task.result.state.
	taskStates = map[result.Status]string{result.Passed: "pass", result.Failed: "fail", result.Skipped: "skip", result.Todo: "todo"}
)

// taskFactory creates, on first use, the objects through which Vitest exposes the run: test contexts and tasks.
type taskFactory struct {
	realmContext
	file     *fileInputs
	root     *node
	attempts *attemptSet
	recorder *recorder
}

// getTestContext returns the test context of ec. That of a suite's hooks holds only fixtures.
func (t *taskFactory) getTestContext(ec *executionContext) *goja.Object {
	if ec.object != nil {
		return ec.object
	}
	if ec.node.isSuite {
		ec.object = t.host.NewObject()
		return ec.object
	}
	ec.object = t.host.ToValue(func(goja.FunctionCall) goja.Value {
		panic(t.newError("done() callback is deprecated, use promise instead"))
	}).(*goja.Object)
	for _, name := range testContextProperties {
		t.host.DefineLazy(ec.object, name, name != "expect", func() goja.Value { return t.createContextProperty(ec, name) })
	}
	return ec.object
}

func (t *taskFactory) createContextProperty(attempt *executionContext, name string) goja.Value {
	switch name {
	case "task":
		return t.getTask(attempt.node)
	case "expect":
		return attempt.assertions.Function()
	case "signal":
		attempt.abortController = t.host.Construct(t.host.GlobalObject().Get("AbortController"))
		return attempt.abortController.Get("signal")
	case "skip":
		return t.host.NewFunction(name, 2, func(call goja.FunctionCall) goja.Value {
			if call.Argument(0).StrictEquals(t.host.ToValue(false)) {
				return goja.Undefined()
			}
			attempt.skipSignal = t.host.NewError("Error", "VITEST_PENDING", "test is skipped; abort execution")
			panic(attempt.skipSignal)
		})
	case "annotate":
		return t.host.NewFunction(name, 1, func(call goja.FunctionCall) goja.Value {
			t.file.output.writeText(call.Argument(0).String()+"\n", false)
			annotation := t.host.NewObject()
			ecma.Define(annotation, "message", call.Argument(0))
			return t.host.Invoke(t.host.Intrinsic("Promise"), "resolve", annotation)
		})
	}
	return t.newTestHookFunction(name, func() *executionContext { return attempt })
}

// newTestHookFunction returns the function onTestFinished or onTestFailed, according to name.
// It adds its hook to the result of getAttempt, and throws if that is nil.
func (c *realmContext) newTestHookFunction(name string, getAttempt func() *executionContext) goja.Value {
	return c.host.NewFunction(name, 2, func(call goja.FunctionCall) goja.Value {
		hook := c.parseHook(name, call)
		switch attempt := getAttempt(); {
		case attempt == nil:
			c.throwError("Hook %s() can only be called inside a test", name)
		case name == "onTestFailed":
			attempt.onFailed = append(attempt.onFailed, hook)
		default:
			attempt.onFinished = append(attempt.onFinished, hook)
		}
		return goja.Undefined()
	})
}

// getTask returns the task of a test or suite.
func (t *taskFactory) getTask(n *node) *goja.Object {
	if n.task != nil {
		return n.task
	}
	names := testTaskProperties
	if n.isRoot() {
		names = fileTaskProperties
	} else if n.isSuite {
		names = suiteTaskProperties
	}
	n.task = t.newLazyObject(names, func(name string) goja.Value { return t.host.ToValue(t.createTaskProperty(n, name)) })
	return n.task
}

func (t *taskFactory) createTaskProperty(n *node, name string) any {
	project := t.file.project.config
	fileName, _ := filepath.Rel(project.Root, t.file.path)
	fileName = filepath.ToSlash(fileName)
	taskType := "test"
	if n.isSuite {
		taskType = "suite"
	}
	switch name {
	case "context":
		if attempt := t.attempts.findByTest(n); attempt != nil {
			return t.getTestContext(attempt)
		}
		return goja.Undefined()
	case "file":
		return t.getTask(t.root)
	case "suite":
		if n.isRoot() || n.parent.isRoot() && !t.dialect.Has(dialect.TopLevelTasksHaveSuite) {
			return goja.Undefined()
		}
		return t.getTask(n.parent)
	case "tasks":
		tasks := make([]*goja.Object, len(n.children))
		for i, child := range n.children {
			tasks[i] = t.getTask(child)
		}
		return ecma.NewArray(t.host.Runtime, tasks)
	case "meta":
		return t.mergeObjects(n.options.meta)
	case "result":
		return t.host.NewDynamicObject(taskResult{t, n})
	case "name", "fullName":
		if n.isRoot() {
			return fileName
		}
	}
	fullTestName := n.getFullName(t.rules.titleSeparator)
	return map[string]any{
		"concurrent": n.options.concurrent, "fails": n.options.failing, "filepath": t.file.path,
		"fullName": fileName + t.rules.titleSeparator + fullTestName, "fullTestName": fullTestName,
		"id": fmt.Sprintf("%s_%s_%d", fileName, taskType, n.index), "mode": string(n.mode), "name": n.title,
		"projectName": project.Name, "repeats": n.options.repeats, "retry": n.options.retry.count,
		"timeout": n.timeout.Milliseconds(), "type": taskType,
	}[name]
}

// getResultProperty returns the current value of the property name of task.result, or nil if it has none.
func (t *taskFactory) getResultProperty(n *node, name string) goja.Value {
	var recorded result.Test
	if n.isTest() {
		recorded = t.recorder.getTestResult(n)
	}
	state := cmp.Or(taskStates[recorded.Status], "run")
	var thrownValues []goja.Value
	if attempt := t.attempts.findByTest(n); attempt != nil {
		state = getAttemptState(attempt)
		for _, err := range attempt.errors {
			if err.thrown != nil {
				thrownValues = append(thrownValues, err.thrown)
			}
		}
	}
	switch {
	case name == "state":
		return t.host.ToValue(state)
	case name == "retryCount":
		return t.host.ToValue(recorded.Attempts)
	case name == "errors" && len(thrownValues) > 0:
		return ecma.NewArray(t.host.Runtime, thrownValues)
	}
	return nil
}

// getAttemptState returns task.result.state for a test that is in progress.
func getAttemptState(attempt *executionContext) string {
	switch {
	case attempt.hasFailed():
		return "fail"
	case attempt.skipSignal != nil:
		return "skip"
	case attempt.bodyFinished:
		return "pass"
	}
	return "run"
}

// taskResult is the [goja.DynamicObject] behind task.result, which is read-only and always current.
type taskResult struct {
	factory *taskFactory
	node    *node
}

func (r taskResult) Get(name string) goja.Value { return r.factory.getResultProperty(r.node, name) }
func (taskResult) Set(string, goja.Value) bool  { return false }
func (r taskResult) Has(name string) bool       { return r.Get(name) != nil }
func (taskResult) Delete(string) bool           { return false }
func (taskResult) Keys() []string               { return []string{"state", "errors", "retryCount"} }
