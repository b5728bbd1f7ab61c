package gotest_test

import (
	"testing"

	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/jestcompat/gotest"
)

// This is the body of a function such as TestScripts(t *testing.T).
func ExampleRun() {
	var t *testing.T
	gotest.Run(t, jestcompat.Options{Dir: "../../examples/mocking"})
}

// TestExample runs the example, which has no testing.T of its own.
func TestExample(t *testing.T) {
	gotest.Run(t, jestcompat.Options{Dir: "../../examples/mocking"})
}
