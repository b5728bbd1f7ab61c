package pretty

import (
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// runInRealm calls body inside a new Jest 30 realm, with a function that evaluates an expression.
func runInRealm(t *testing.T, body func(realm *jsvalue.Realm, evaluate func(string) goja.Value)) error {
	t.Helper()
	realm := &jsvalue.Realm{VM: engine.New(), Dialect: dialect.Dialect{Runner: dialect.Jest, Major: 30}}
	evaluate := func(expression string) goja.Value {
		value, err := realm.RunString("(" + expression + ")")
		if err != nil {
			t.Errorf("cannot evaluate %s: %v", expression, err)
			return goja.Undefined()
		}
		return value
	}
	return realm.Executor.Enter(t.Context(), func() { body(realm, evaluate) })
}

// The expected values are the output of pretty-format 30.
func TestFormat(t *testing.T) {
	for _, test := range []struct{ name, value, options, expected string }{
		{"negative zero", "-0", "{}", "-0"},
		{"bigint", "12n", "{}", "12n"},
		{"symbol", `Symbol("a")`, "{}", "Symbol(a)"},
		{"string with escapes", `'a"b\\c'`, "{}", `"a\"b\\c"`},
		{"unescaped string", `'a"b'`, "{escapeString: false}", `"a"b"`},
		{"named function", "function f() {}", "{}", "[Function f]"},
		{"function without its name", "function f() {}", "{printFunctionName: false}", "[Function]"},
		{"date", "new Date(0)", "{}", "1970-01-01T00:00:00.000Z"},
		{"invalid date", "new Date(NaN)", "{}", "Date { NaN }"},
		{"escaped regular expression", "/a.b/g", "{escapeRegex: true}", `/a\.b/g`},
		{"error", `new TypeError("x")`, "{}", "[TypeError: x]"},
		{"empty collections", "[[], {}, new Map(), new Set()]", "{}", "Array [\n  Array [],\n  Object {},\n  Map {},\n  Set {},\n]"},
		{"sorted keys", `{b: 1, a: 2, [Symbol("s")]: 3}`, "{}", "Object {\n  \"a\": 2,\n  \"b\": 1,\n  Symbol(s): 3,\n}"},
		{"insertion order", "{b: 1, a: 2}", "{compareKeys: null}", "Object {\n  \"b\": 1,\n  \"a\": 2,\n}"},
		{"sparse array", "[1, , undefined]", "{}", "Array [\n  1,\n  ,\n  undefined,\n]"},
		{"map and set", `new Map([["k", new Set([1])]])`, "{}", "Map {\n  \"k\" => Set {\n    1,\n  },\n}"},
		{"class instance", "new (class Point { x = 1 })()", "{}", "Point {\n  \"x\": 1,\n}"},
		{"typed array", "new Uint8Array([1])", "{}", "Uint8Array [\n  1,\n]"},
		{"toJSON", `{toJSON: () => "json"}`, "{}", `"json"`},
		{"cycle", "(() => { const a = {}; a.self = a; return a })()", "{}", "Object {\n  \"self\": [Circular],\n}"},
		{"no basic prototype", "{a: [1]}", "{printBasicPrototype: false}", "{\n  \"a\": [\n    1,\n  ],\n}"},
		{"min", "{a: [1, 2], b: new Set([3])}", "{min: true}", `{"a": [1, 2], "b": Set {3}}`},
		{"indent", "[1]", "{indent: 4}", "Array [\n    1,\n]"},
		{"maxDepth", "{a: {b: 1}, c: [1]}", "{maxDepth: 1}", "Object {\n  \"a\": [Object],\n  \"c\": [Array],\n}"},
		{"maxWidth", "[1, 2, 3]", "{maxWidth: 2}", "Array [\n  1,\n  2,\n  …\n]"},
		{"React element", `{$$typeof: Symbol.for("react.element"), type: "a", props: {href: "/", children: "<b>"}}`, "{}", "<a\n  href=\"/\"\n>\n  &lt;b&gt;\n</a>"},
		{"serializer", `[1, "a"]`, `{plugins: [{test: v => v === 1, serialize: () => "one"}]}`, "Array [\n  one,\n  \"a\",\n]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var actual string
			err := runInRealm(t, func(realm *jsvalue.Realm, evaluate func(string) goja.Value) {
				actual = Format(realm, evaluate(test.value), DefaultOptions().WithOverrides(evaluate(test.options)))
			})
			if err != nil || actual != test.expected {
				t.Errorf("Format(%s) = %q, %v; expected %q", test.value, actual, err, test.expected)
			}
		})
	}
}

func TestFormatErrors(t *testing.T) {
	for _, test := range []struct{ name, value, options, expected string }{
		{"getter throws", `{get a() { throw new Error("from getter") }}`, "{}", "from getter"},
		{"serializer returns a number", "1", "{plugins: [{test: () => true, serialize: () => 1}]}", `Plugin must return type "string" but instead returned "number"`},
		{"infinite nesting", "(function nest() { return {get a() { return nest() }} })()", "{min: true}", "Maximum call stack size exceeded"},
	} {
		t.Run(test.name, func(t *testing.T) {
			err := runInRealm(t, func(realm *jsvalue.Realm, evaluate func(string) goja.Value) {
				Format(realm, evaluate(test.value), DefaultOptions().WithOverrides(evaluate(test.options)))
			})
			if err == nil || !strings.Contains(err.Error(), test.expected) {
				t.Errorf("error is %v, expected it to contain %q", err, test.expected)
			}
		})
	}
}

// The expected values are the output of chai.util.inspect, with width as the truncateThreshold.
func TestInspect(t *testing.T) {
	for _, test := range []struct {
		value    string
		width    int
		expected string
	}{
		{`"it's\n"`, 0, `'it\'s\n'`},
		{"0", 0, "+0"},
		{`"abcdefghijkl"`, 8, "'abcde…'"},
		{"[1, [2]]", 0, "[ 1, [ 2 ] ]"},
		{"[1, 2, 3, 4, 5, 6, 7, 8, 9]", 20, "[ 1, 2, 3, 4, …(5) ]"},
		{`{a: 1, "b-c": null}`, 0, "{ a: 1, 'b-c': null }"},
		{"new Map([[1, 2]])", 0, "Map{ 1 => 2 }"},
		{"new Set([1])", 0, "Set{ 1 }"},
		{`new TypeError("x")`, 0, "TypeError: x"},
		{"function f() {}", 0, "[Function f]"},
		{"new (class Point { x = 1 })()", 0, "Point{ x: 1 }"},
	} {
		var actual string
		err := runInRealm(t, func(realm *jsvalue.Realm, evaluate func(string) goja.Value) {
			actual = Inspect(realm, evaluate(test.value), test.width)
		})
		if err != nil || actual != test.expected {
			t.Errorf("Inspect(%s, %d) = %q, %v; expected %q", test.value, test.width, actual, err, test.expected)
		}
	}
}
