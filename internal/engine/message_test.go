package engine_test

import (
	"testing"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/intrinsics"
)

// The expected messages are Node's.
func TestMessagesAreTranslatedToV8s(t *testing.T) {
	const superMessage = "Must call super constructor in derived class before accessing 'this' or returning from derived constructor"
	for _, c := range []struct{ script, expected string }{
		{`new (class extends Object { constructor() { this.x } })`, superMessage},
		{`new (class extends Object { constructor() {} })`, superMessage},
		{`[].reduce(() => {})`, "Reduce of empty array with no initial value"},
		{`BigInt(1.5)`, "The number 1.5 cannot be converted to a BigInt because it is not an integer"},
		{`(1).toFixed(101)`, "toFixed() digits argument must be between 0 and 100"},
		{`decodeURIComponent("%")`, "URI malformed"},
		{`new DataView(new ArrayBuffer(1)).getInt8(1)`, "Offset is outside the bounds of the DataView"},
	} {
		t.Run(c.script, func(t *testing.T) {
			vm := engine.New()
			intrinsics.Install(vm)
			expectEqual(t, "the message", evaluateScript(t, vm, "try { "+c.script+" } catch (error) { error.message }"), c.expected)
		})
	}
}
