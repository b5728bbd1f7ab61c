package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a pattern with the u flag", matchesNode, func() {
	It("is rejected for syntax that is valid only without it", func() {
		Expect(runSourceAndGetOutput(`const check = (create) => { try { create(); return "valid" } catch (error) { return error.name } };
			const checkAll = (sources) => [...new Set(sources.split(" ").map((source) => check(() => new RegExp(source, "u"))))].join();
			console.log(checkAll(String.raw` + "`" + `\- \_ [\#] a{ a{1 } ] (?>a) \xZ` + "`" + `), check(() => new (process.getBuiltinModule("vm").Script)("() => /\\-/u")));
			console.log(checkAll(String.raw` + "`" + `[\-{}[] \/\. a{1,2} \p{L}{2} \u{1F600} (?<n>a)\k<n>\1 \cA\0é [^]` + "`" + `))`,
		)).To(Equal([]string{"SyntaxError SyntaxError", "valid"}))
	})
})
