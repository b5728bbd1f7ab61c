// Package jestcompat runs test suites that were written for Jest or Vitest, with neither installed.
//
// [Run] finds a project's configuration and tests, runs each file in a realm of its own, and returns a [Report].
// [Options] has a field for each common flag of the cloche test command, and can also add Go mocks to every realm.
// [List] returns the files that Run would run, [Watcher] finds the tests that a change affects, and [Compare]
// checks the results against the project's own runner.
//
// [WriteJSON], [WriteJUnit] and [WriteGitHub] format a report for other tools, and [MergeJSON] combines the
// reports of shards. Packages gotest and ginkgotest turn a report into Go tests.
package jestcompat
