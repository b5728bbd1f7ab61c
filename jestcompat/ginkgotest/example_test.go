package ginkgotest_test

import (
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/jestcompat/ginkgotest"
)

// The call may appear wherever ginkgo.Describe may, such as after "var _ =" at the top level.
func ExampleDescribe() {
	ginkgotest.Describe("the scripts", jestcompat.Options{Dir: "../../examples/mocking"})
}

// TestExample runs the specs that the example declares.
func TestExample(t *testing.T) {
	ExampleDescribe()
	ginkgo.RunSpecs(t, "Example")
}
