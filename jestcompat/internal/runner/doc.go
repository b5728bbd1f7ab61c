// Package runner runs one test file as Jest or Vitest would, and a project's global setup.
//
// A [Project] holds what the files of a project share, and a [File] is one run of one file. A File
// outlives its realms. It starts one session after another, each with a new realm, until every test has a
// status: usually one session, one for each test under --isolate=test, and one more after each [FatalFailure].
//
// A session (session.go) connects the parts below and calls them in order. Each part owns its fields, and
// the others use only its methods. What they pass to each other is plain data: nodes, steps and execution contexts.
//
//   - The testRealm (realm.go) is the realm with the services that tests use: modules, expect, spies and timers.
//   - The stepRunner (step_runner.go) runs all JavaScript, in steps with a timeout. The watchdog (watchdog.go)
//     interrupts a step that does not yield, from another goroutine.
//   - The fileLoader (load.go) loads the setup files and the test file. They call the testAPI (api.go), whose
//     describe, test and hook functions let the collector (collector.go) build a tree of nodes (tree.go).
//   - The executor (executor.go) walks that tree, and runs hooks, tests and retries. It calls each
//     function through the dialect's invoker (invoke.go).
//   - The errorRouter (error_router.go) attributes uncaught errors to a test, a hook or the file.
//   - The taskFactory (task.go) and the fixtureRunner (fixtures.go) implement Vitest's test context, and the
//     stateTracer (trace.go) finds leaked state for --check-isolation.
//
// The parts change the file's result only by emitting a [result.Event] to its recorder (recorder.go).
// Differences between the dialects are rows of dialectRules (rules.go), and those between versions are
// features of package dialect.
package runner
