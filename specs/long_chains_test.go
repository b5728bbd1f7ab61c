package specs

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

var _ = Describe("a long chain", matchesNode, func() {
	It("of operators has the same value and side effects as one statement for each operator", func() {
		operand := rapid.SampledFrom([]string{"0", "1", "0.1", "'a'", "null", "true", "read(0)", "read(2)", "read('3')", "read()"})
		levels := rapid.SampledFrom([][]string{{"+", "-"}, {"*", "/", "%"}, {"|"}, {"<", ">="}, {"===", "!="}, {"&&"}, {"||"}, {"??"}})
		chain := rapid.Custom(func(t *rapid.T) string {
			operator := rapid.SampledFrom(levels.Draw(t, "operators"))
			expression := operand.Draw(t, "first")
			statements := "let value = " + expression + ";"
			for range rapid.IntRange(1, 100).Draw(t, "length") {
				link := " " + operator.Draw(t, "operator") + " " + operand.Draw(t, "operand")
				expression += link
				statements += "value = value" + link + ";"
			}
			return fmt.Sprintf("[() => %s, () => { %s return value; }]", expression, statements)
		})
		var pairs []string
		for seed := range 200 {
			pairs = append(pairs, chain.Example(seed))
		}
		expectResult(`
			const reads = [], read = (value) => (reads.push(value), value);
			const observe = (run) => { const value = run(); return [typeof value, value, ...reads.splice(0)].join(); };
			return [`+strings.Join(pairs, ",\n")+`].filter(([a, b]) => observe(a) !== observe(b)).map(String)`, `[]`)
	})

	It("of constant conditions compiles", func() {
		expectResult("return true"+strings.Repeat(" && true", 200)+" && 1", `1`)
	})

	It("of optional links keeps its receivers, and skips all that follows a nullish one", func() {
		expectResult(`
			let remaining, count = 0;
			const object = { get next() { return remaining-- > 0 ? object : null; }, call() { return this; } };
			return [0, 1, 17, 49, 50].map((limit) => {
				remaining = limit;
				return object`+strings.Repeat("?.next?.call?.(count++).call()", 50)+` === object;
			}).concat(count)`, `[false,false,false,false,true,117]`)
	})

	It("reports the position of an operand that throws", func() {
		lines := runSourceAndGetOutput("const x = 1;\ntry { x" + strings.Repeat("\n+ x", 100) + "\n+ missing + x } catch (error) { console.log(error.stack); }")
		Expect(lines[1]).To(HaveSuffix("main.mjs:103:3"))
	})
})
