// Package ginkgotest runs a directory of JavaScript tests as Ginkgo specs.
//
//	var _ = ginkgotest.Describe("the scripts", jestcompat.Options{Paths: []string{"scripts"}})
//
// The tests are written for Jest or Vitest, and neither needs to be installed. Each becomes
// a spec, and [jestcompat.Options.Mocks] replaces modules with Go values.
package ginkgotest
