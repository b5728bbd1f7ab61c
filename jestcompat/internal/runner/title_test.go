package runner

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/sandbox"
)

// The expected titles were recorded from Jest 30.5 and Vitest 5.1, with test.each([row])(template, fn).
func TestFormatTitle(t *testing.T) {
	realm, err := sandbox.New(sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer realm.Close()
	host := extension.For(realm).Host()
	formatTitle := func(d dialect.Dialect, template, row string) (title string) {
		c := &collector{realmContext: realmContext{host: host, dialect: d, rules: getDialectRules(d), settings: &config.Run{}}}
		err := host.Executor.Enter(t.Context(), func() {
			table := host.Invoke(host.Intrinsic("JSON"), "parse", host.ToValue("["+row+"]"))
			title = c.rules.formatTitle(&c.realmContext, template, c.parseTable([]goja.Value{table})[0])
		})
		if err != nil {
			t.Fatal(err)
		}
		return title
	}
	for _, test := range []struct{ template, row, jest, vitest string }{
		{"%s + %s", `[1, "a"]`, "1 + a", "1 + a"},
		{"%i %d %f", `[1.5, 1.5, 1.5]`, "1 1.5 1.5", "1 1.5 1.5"},
		{"%j", `[{"a": "x"}]`, `{"a":"x"}`, `{"a":"x"}`},
		{"%o", `[{"a": 1}]`, "{ a: 1 }", "{ a: 1 }"},
		{"%p", `["a"]`, `"a"`, "%p"},
		{"%# %$", `[7]`, "0 1", "0 1"},
		{"%s %s", `[1]`, "1 %s", "1 undefined"},
		{"%s", `[1, 2]`, "1", "1"},
		{"%s", `null`, "null", "null"},
		{"100%% %s", `[1]`, "100% 1", "100% 1 undefined"},
		{"$a $b.c", `{"a": "x", "b": {"c": 2}}`, "x 2", "x 2"},
		{"$b", `{"b": {"c": [1]}}`, `{"c": [Array]}`, "{ c: [ 1 ] }"},
		{"$missing", `{"a": 1}`, "$missing", "undefined"},
		{"$#", `{"a": 1}`, "0", "$#"},
		{"$0 $1", `[1, "b"]`, "$0 $1", "1 b"},
	} {
		if actual := formatTitle(dialect.Dialect{Runner: dialect.Jest, Major: 30, Minor: 5}, test.template, test.row); actual != test.jest {
			t.Errorf("Jest, %q with %s: got %q, expected %q", test.template, test.row, actual, test.jest)
		}
		if actual := formatTitle(dialect.Dialect{Runner: dialect.Vitest, Major: 5, Minor: 1}, test.template, test.row); actual != test.vitest {
			t.Errorf("Vitest, %q with %s: got %q, expected %q", test.template, test.row, actual, test.vitest)
		}
	}
}
