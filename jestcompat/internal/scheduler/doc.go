// Package scheduler runs a [Batch] of test files, and emits one stream of [result.Event] values for it.
//
// It has three implementations of [RunFunc], each of which builds on the one before:
//
//   - [RunInProcess] (pool.go) runs files concurrently in this process, where they share compiled code.
//   - [Supervisor.Run] (supervisor.go) sends the batch to a worker process, because some JavaScript crashes a Go
//     process or ignores an interrupt. The worker, [ServeWorker], reads one request as JSON from its standard
//     input, calls RunInProcess, and writes each event as JSON to its standard output.
//   - [WithIsolationCheck] (isolation.go) wraps either, to find the tests that depend on earlier tests.
package scheduler
