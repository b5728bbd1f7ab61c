// Package gotest runs a directory of JavaScript tests under go test.
//
//	func TestScripts(t *testing.T) {
//		gotest.Run(t, jestcompat.Options{Paths: []string{"scripts"}})
//	}
//
// The tests are written for Jest or Vitest, and neither needs to be installed. Each becomes
// a subtest, and [jestcompat.Options.Mocks] replaces modules with Go values.
package gotest
