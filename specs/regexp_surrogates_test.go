package specs

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("a pattern without the u flag", func() {
	It("matches each surrogate as a separate code unit", func() {
		createJestFile(`test("t", () => {
			const pair = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;
			expect(["a😓b".replace(pair, "_"), pair.source]).toEqual(["a_b", "[\\uD800-\\uDBFF][\\uDC00-\\uDFFF]"]);
			expect("a😓".match(new RegExp("[\\uD800-\\uDBFF](?![\\uDC00-\\uDFFF])"))).toBeNull();
			expect("a😀".match(/[😀🌀]/g)).toEqual(["\uD83D", "\uDE00"]);
			expect("🌀 😀 🎉".match(/😀|🌀/g)).toEqual(["🌀", "😀"]);
			expect("\uE000\uE001😀".match(/[^\uD800-\uDBFF]|[\uD83D][\uDE00]/g)).toEqual(["\uE000", "\uE001", "😀"]);
		})`).runSuite().expectAllPassed(1)
	})
})
