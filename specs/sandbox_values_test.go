package specs

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"net/netip"
	"time"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/cloche/cloche/sandbox"
)

// importWithHost imports source in a new realm, with the Go values in host as the module "host" and the variable host.
func importWithHost(ctx context.Context, source string, host map[string]any) (*sandbox.Realm, *sandbox.Module) {
	GinkgoHelper()
	realm := tree{"main.mjs": `import * as host from "host"; ` + source}.newRealm(sandbox.Options{})
	realm.Provide("host", host)
	module, err := realm.Import(ctx, "./main.mjs")
	Expect(err).NotTo(HaveOccurred())
	return realm, module
}

// newExportReader returns a function that evaluates expression and converts its value to T.
func newExportReader[T any](expression string) func(context.Context) (any, error) {
	return func(ctx context.Context) (any, error) {
		_, module := importWithHost(ctx, "export const value = "+expression, nil)
		return sandbox.Get[T](ctx, module, "value")
	}
}

type (
	cartStamp struct {
		Author string `json:"author,omitempty"`
		ID     string `json:"id"`
	}
	cartLine struct {
		SKU   string `json:"sku"`
		Cents int    `json:"cents"`
	}
	cart struct {
		cartStamp
		ID       int64      `json:"id,string"`
		Lines    []cartLine `json:"lines"`
		Note     *string    `json:"note"`
		Tags     map[int]uint8
		Password string `json:"-"`
	}
)

var _ = Describe("values between Go and JavaScript", func() {
	DescribeTable("convert to native JavaScript values", func(ctx SpecContext, value any, expected string) {
		_, module := importWithHost(ctx, `import { inspect } from "node:util"; export const show = (value) => inspect(value, { breakLength: Infinity });`, nil)
		Expect(sandbox.Call[string](ctx, module, "show", value)).To(Equal(expected))
	},
		Entry("a struct", &cart{cartStamp: cartStamp{ID: "hidden"}, ID: 7, Lines: []cartLine{{"a", 1}}, Password: "secret"},
			"{ id: '7', lines: [ { sku: 'a', cents: 1 } ], note: null, Tags: {} }"),
		Entry("a map", map[string]any{"b": nil, "a": []int(nil), "__proto__": 1}, "{ ['__proto__']: 1, a: [], b: null }"),
		Entry("bytes and times", []any{[]byte{1}, time.UnixMilli(5)}, "[ Uint8Array(1) [ 1 ], 1970-01-01T00:00:00.005Z ]"),
		Entry("numbers", []any{int64(1<<53 - 1), int64(1 << 53), uint64(math.MaxUint64), big.NewInt(1), math.NaN()},
			"[ 9007199254740991, 9007199254740992n, 18446744073709551615n, 1n, NaN ]"),
		Entry("types that implement json.Marshaler or encoding.TextMarshaler", []any{netip.MustParseAddr("::1"), json.RawMessage(`{"a":1}`), json.Number("2")}, "[ '::1', { a: 1 }, 2 ]"),
	)

	DescribeTable("convert to the requested Go type", func(ctx SpecContext, get func(context.Context) (any, error), expected any) {
		Expect(get(ctx)).To(Equal(expected))
	},
		Entry("a struct", newExportReader[cart](`{ id: '9', author: 'a', lines: [{ sku: 'b', get cents() { return 2 } }], note: null, tags: { 1: 2 }, Password: 'x', more: 1 }`),
			cart{cartStamp: cartStamp{Author: "a"}, ID: 9, Lines: []cartLine{{"b", 2}}, Tags: map[int]uint8{1: 2}}),
		Entry("a Set", newExportReader[[]string](`new Set(['a'])`), []string{"a"}),
		Entry("a Map", newExportReader[map[int]bool](`new Map([[1, true]])`), map[int]bool{1: true}),
		Entry("a Buffer", newExportReader[[]byte](`Buffer.from('abc').subarray(1)`), []byte("bc")),
		Entry("a Date", newExportReader[time.Time](`new Date(5)`), time.UnixMilli(5)),
		Entry("integers", newExportReader[[3]int64](`[2n ** 62n, 2 ** 60, -0]`), [3]int64{1 << 62, 1 << 60, 0}),
		Entry("a type that implements encoding.TextUnmarshaler", newExportReader[netip.Addr](`'::1'`), netip.MustParseAddr("::1")),
		Entry("any", newExportReader[any](`{ a: [1, 'b', null], c: undefined, d: new URL('x:y') }`), map[string]any{"a": []any{1.0, "b", nil}, "d": "x:y"}),
	)

	DescribeTable("are never coerced", func(ctx SpecContext, get func(context.Context) (any, error), expected string) {
		Expect(get(ctx)).Error().To(MatchError("evaluate: TypeError: Cannot pass the export 'value' to Go: " + expected))
	},
		Entry(nil, newExportReader[cart](`{ lines: [{}, { cents: '5' }] }`), "at .lines[1].cents, want int, got a string"),
		Entry(nil, newExportReader[int](`1.5`), "want int, got 1.5"),
		Entry(nil, newExportReader[int](`NaN`), "want int, got NaN"),
		Entry(nil, newExportReader[uint8](`256`), "want uint8, got 256"),
		Entry(nil, newExportReader[bool](`undefined`), "want bool, got undefined"),
		Entry(nil, newExportReader[time.Time](`null`), "want time.Time, got null"),
		Entry(nil, newExportReader[time.Time](`new Date(NaN)`), "want time.Time, got an invalid Date"),
		Entry(nil, newExportReader[cartLine](`[]`), "want specs.cartLine, got an instance of Array"),
		Entry(nil, newExportReader[[]cartLine](`[Promise.resolve({})]`), "at [0], want specs.cartLine, got an instance of Promise"),
		Entry(nil, newExportReader[any](`globalThis.a = []; a.push(a, a)`), "the value is circular, or is nested more than 1,000 levels deep"),
	)

	It("rejects a Go value that has no JavaScript equivalent", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export const take = () => {};`, nil)
		Expect(module.Call(ctx, "take", map[string]any{"a": make(chan int)})).Error().To(MatchError(HaveSuffix("at .a, cannot convert Go type chan int to a JavaScript value")))
		cycle := map[string]any{}
		cycle["self"] = cycle
		Expect(module.Call(ctx, "take", cycle)).Error().To(MatchError(ContainSubstring("the value is circular")))
	})

	It("shares no memory with JavaScript", func(ctx SpecContext) {
		limits := map[string]int{"most": 1}
		data := []byte{1}
		_, module := importWithHost(ctx, `export const mutate = (data) => { host.limits.most = data[0] = 2; };`, map[string]any{"limits": limits})
		Expect(module.Call(ctx, "mutate", data)).Error().NotTo(HaveOccurred())
		Expect([]any{limits, data}).To(Equal([]any{map[string]int{"most": 1}, []byte{1}}))
	})

	It("converts a struct as encoding/json does, and back without loss", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export const same = (value) => value, text = JSON.stringify;`, nil)
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			line := rapid.Custom(func(t *rapid.T) cartLine {
				return cartLine{rapid.String().Draw(t, "sku"), int(rapid.Int32().Draw(t, "cents"))}
			})
			value := cart{
				cartStamp: cartStamp{Author: rapid.String().Draw(t, "author")}, ID: rapid.Int64().Draw(t, "id"), Note: rapid.Ptr(rapid.String(), true).Draw(t, "note"),
				Lines: append([]cartLine{}, rapid.SliceOf(line).Draw(t, "lines")...), Tags: rapid.MapOf(rapid.Int(), rapid.Uint8()).Draw(t, "tags"),
			}
			expected, err := json.Marshal(value)
			Expect(err).NotTo(HaveOccurred())
			Expect(sandbox.Call[string](ctx, module, "text", value)).To(MatchJSON(expected))
			Expect(sandbox.Call[cart](ctx, module, "same", value)).To(Equal(value))
		})
	})

	It("converts JavaScript functions to Go functions", func(ctx SpecContext) {
		type plugin struct {
			Name  string
			Total func(context.Context, ...cartLine) (int, error)
			Spin  func(context.Context) error
		}
		_, module := importWithHost(ctx, `export default { name: 'sum', total: async (...lines) => lines.reduce((sum, line) => sum + line.cents, 0), spin() { for (;;); } };`, nil)
		loaded, err := sandbox.Get[plugin](ctx, module, "default")
		Expect(loaded.Name, err).To(Equal("sum"))
		Expect(loaded.Total(ctx, cartLine{Cents: 2}, cartLine{Cents: 3})).To(Equal(5))
		timeoutContext, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		Expect(loaded.Spin(timeoutContext)).To(MatchError(context.DeadlineExceeded))
	})

	It("calls a method with its object as the receiver", func(ctx SpecContext) {
		_, module := importWithHost(ctx, `export default new (class { #count = 0; next() { return ++this.#count; } })();`, nil)
		counter, err := sandbox.Get[struct{ Next func() (int, error) }](ctx, module, "default")
		Expect(err).NotTo(HaveOccurred())
		Expect(counter.Next()).To(Equal(1))
	})

	It("passes a context, arguments and callbacks to a Go function", func(ctx SpecContext) {
		type key struct{}
		_, module := importWithHost(ctx, `export const run = () => [host.who(), host.sum(), host.sum(1, 2, 3), host.twice((n) => n + 1), host.raw(Symbol.iterator) === Symbol.iterator];
			export const wrong = () => host.sum(1, 'b');
			export const through = () => { const own = new RangeError(); try { host.twice(() => { throw own }) } catch (error) { return error === own } };`, map[string]any{
			"who":   func(ctx context.Context) any { return ctx.Value(key{}) },
			"sum":   func(first int, rest ...int) int { return first + len(rest) },
			"twice": func(step func(int) int) int { return step(step(0)) },
			"raw":   func(value goja.Value) goja.Value { return value },
		})
		Expect(sandbox.Call[[]any](context.WithValue(ctx, key{}, "me"), module, "run")).To(Equal([]any{"me", 0.0, 3.0, 2.0, true}))
		Expect(module.Call(ctx, "wrong")).Error().To(MatchError(HaveSuffix("TypeError: Cannot pass argument 2 to Go: want int, got a string")))
		Expect(sandbox.Call[bool](ctx, module, "through")).To(BeTrue())
	})

	It("converts an Error to a Go error", func(ctx SpecContext) {
		cause := errors.New("no")
		_, module := importWithHost(ctx, `export const wrap = (cause) => new RangeError('far', { cause });`, nil)
		Expect(sandbox.Call[error](ctx, module, "wrap", cause)).To(And(MatchError(cause), MatchError("RangeError: far: Error: no")))
	})
})
