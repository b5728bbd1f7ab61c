package bench

import (
	"fmt"
	"testing"
	"testing/fstest"
)

// BenchmarkErrors runs each statement below ten frames of a function or of a method.
func BenchmarkErrors(b *testing.B) {
	const script = `class Derived extends Error { constructor(message) { super(message) } }
		function loop() { let missing; for (let i = 0; i < %d; i++) { %s } }
		function recurse(depth) { return depth ? recurse(depth - 1) : loop() }
		const service = new (class Service { recurse(depth) { return depth ? this.recurse(depth - 1) : loop() } })();
		%s(10)`
	for _, c := range []struct{ name, statement, caller string }{
		{"create in function", `new Error("message")`, "recurse"},
		{"create in method", `new Error("message")`, "service.recurse"},
		{"throw subclass", `try { throw new Derived("message") } catch (error) {}`, "recurse"},
		{"read property of undefined", `try { missing.name } catch (error) {}`, "recurse"},
		{"call undefined", `try { missing() } catch (error) {}`, "recurse"},
		{"read stack", `new Error("message").stack`, "service.recurse"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			importMain(b, fstest.MapFS{"main.mjs": {Data: fmt.Appendf(nil, script, b.N, c.statement, c.caller)}})
		})
	}
}
