package expect_test

import (
	"testing"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

var assertions = engine.NewEmbeddedScript("bench.js", `(() => {
	const record = () => ({ id: 1, name: 'a', tags: ['x', 'y'], owner: { id: 2 } });
	const a = record(), b = record();
	return {
		toBe(expect, count) { while (count--) expect(1).toBe(1); },
		toEqual(expect, count) { while (count--) expect(a).toEqual(b); },
	};
})()`)

func BenchmarkExpect(b *testing.B) {
	for _, d := range []dialect.Dialect{{Runner: dialect.Jest, Major: 30}, {Runner: dialect.Vitest, Major: 5}} {
		options := expect.Options{Dialect: d, Snapshots: snapshot.Open(snapshot.Options{})}
		run := func(name string, body func(b *testing.B, host *builtins.Host)) {
			b.Run(string(d.Runner)+"/"+name, func(b *testing.B) {
				host := &builtins.Host{VM: engine.New()}
				b.ReportAllocs()
				if err := host.Executor.Enter(b.Context(), func() { body(b, host) }); err != nil {
					b.Fatal(err)
				}
			})
		}
		run("new", func(b *testing.B, host *builtins.Host) {
			for b.Loop() {
				expect.New(host, options).Function()
			}
		})
		for _, matcher := range []string{"toBe", "toEqual"} {
			run(matcher, func(b *testing.B, host *builtins.Host) {
				host.Invoke(assertions.Load(host.VM), matcher, expect.New(host, options).Function(), host.ToValue(b.N))
			})
		}
	}
}
