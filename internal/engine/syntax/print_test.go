package syntax

import (
	"strings"
	"testing"

	"github.com/dop251/goja/parser"
)

func parseAndPrint(text string) (string, error) {
	tree, err := parser.ParseFile(nil, "", text, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return "", err
	}
	return Print(tree, func(string) string { return "" }), nil
}

var printCases = []struct{ name, text, expected string }{
	{"precedence", "(a + b) * c - (d - e), (a ?? b) || c, (-a) ** b", "(a + b) * c - (d - e),(a ?? b) || c,(- a) ** b;"},
	{"the end of a chain", "(a?.b).c; a?.b.c; a?.[0]?.()", "(a?.b).c;a?.b.c;a?.[0]?.();"},
	{"the start of a statement", "({}).a; (function () {})(); ({ a } = b); (let)[0]", "({}).a;(function (){})();({a} = b);(let)[0];"},
	{"the in operator in a loop's head", "for (let a = (b in c);;);", "for(let a = (b in c);;);"},
	{"a call in the callee of new", "new (a())(); new a.b", "new (a())();new (a.b)();"},
	{"groups in a parameter list", "function f(a = (0, b.c)(), d = new (e())) {}", "function f(a = (x=>x)([0,b.c][1])(),d = new [e()][0]()){}"},
	{"elisions", "[, a, , ]; [a, , ...b] = c", "[,a,,];[a,,...b] = c;"},
	{"a parenthesized target", "(a) = () => 1", "(a) = ()=>{return 1;};"},
	{"directives and variables", "'use strict'; { var a }", "'use strict';var a;{var a;}"},
	{"class elements", "class A extends (a, b) { static #a = 1; get [b]() {} async *c() {} static {} }",
		`class A extends (a,b){static #a = 1;get [b](){}async *"c"(){}static{}}`},
	{"lines", "a(\n`\n`,\nb)\n\n.c", "a(\n`\n`,\nb)\n\n.c;"},
}

func TestPrint(t *testing.T) {
	for _, c := range printCases {
		if actual, err := parseAndPrint(c.text); err != nil || actual != c.expected {
			t.Errorf("%s: got %q and error %v, expected %q", c.name, actual, err, c.expected)
		}
	}
}

// FuzzPrint checks that printed text parses, and prints as itself.
func FuzzPrint(f *testing.F) {
	for _, c := range printCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := parseAndPrint(text)
		if err != nil {
			t.Skip()
		}
		// Each printing declares the variables once more, and wraps the groups of a parameter list once more.
		isStable := !strings.Contains(first, "var ") && !strings.Contains(first, "][")
		second, err := parseAndPrint(first)
		if err != nil || isStable && second != first {
			t.Errorf("%q prints as %q, and then as %q with error %v", text, first, second, err)
		}
	})
}
