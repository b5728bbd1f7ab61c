package specs

import . "github.com/onsi/ginkgo/v2"

var _ = Describe("a regular expression search in a long string", matchesNode, func() {
	// An instance of a subclass bypasses the engine's fast paths, so its result is the reference.
	It("has the result of the generic algorithm, independent of earlier searches", func() {
		expectResult(`
			let state = 1;
			const random = (n) => (state = state * 48271 % 2147483647) % n, pick = (list) => list[random(list.length)];
			const write = (pieces) => Array.from({ length: 700 }, () => pick(pieces)).join('');
			const ascii = ['a', 'B', '1', ' ', '\n', 'ab'], wholes = [write(ascii), write(ascii), write([...ascii, 'é', '😀', '\uD83D', '\uDE00'])];
			class Generic extends RegExp {}
			for (let i = 0; i < 2000; i++) {
				const whole = pick(wholes), text = pick([whole, whole.slice(random(150), -1 - random(50)), whole + whole]);
				const source = pick(['^a|1', '\\b(\\w)(?<rest>\\w*)', '(?<=a)b', '[^a]$', '\\d*', '(.)\\1', 'b|😀']);
				const flags = ['g', 'y', 'u', 'i', 'm', 'd'].filter(() => random(2)).join(''), from = random(text.length + 2);
				const method = pick(['exec', 'test', Symbol.match, Symbol.search]);
				const [a, b] = [RegExp, Generic].map((Class) => {
					const pattern = Object.assign(new Class(source, flags), { lastIndex: from }), found = pattern[method](text);
					return JSON.stringify([found, found?.index, found?.groups, found?.indices, pattern.lastIndex]);
				});
				if (a !== b) return [source, flags, String(method), from, a, b];
			}
			return 'same';`, `"same"`)
	})

	DescribeTable("follows the standard", expectResult,
		Entry("when a replaced exec matches another string", `
			const exec = RegExp.prototype.exec, text = ' '.repeat(600) + 'abc';
			RegExp.prototype.exec = function (subject) { return exec.call(this, subject.trim()) };
			try { return [text.match(/b/).index, text.search(/c/), /^a/.test(text)] } finally { RegExp.prototype.exec = exec }`, `[1,2,true]`),
		Entry("for surrogates in the pattern", `
			const text = ' '.repeat(600) + '😀';
			return [/\uD83D\uDE00/u, /😀/, new RegExp('\uDE00'), new RegExp('\uDE00', 'u')].map((pattern) => text.search(pattern))`, `[600,600,601,-1]`),
		Entry("for a group in a lookahead", `return /(?=.*(b))(a)/.exec(' '.repeat(600) + 'a b')`, `["a","b","a"]`),
		Entry("after compile", `
			const pattern = /a/, text = ' '.repeat(600) + 'aB';
			return [text.search(pattern), text.search(pattern.compile('b', 'i')), pattern.source]`, `[600,601,"b"]`),
		Entry("when lastIndex is read-only", `
			try { Object.freeze(/a/g).exec('a'.repeat(600)) } catch (error) { return error.name }`, `"TypeError"`),
	)

	DescribeTable("leaves no stale state", expectResult,
		Entry("for split", `const comma = /,/uy; comma.test('é'.repeat(600)); return 'é,b'.split(comma)`, `["é","b"]`),
		Entry("for a short string", `const word = /\w+/; word.test('a'.repeat(600)); return word.exec(' bc')[0]`, `"bc"`),
		Entry("for a nested search in the conversion of lastIndex", `
			const digit = /\d/g;
			digit.lastIndex = { valueOf: () => ('b'.repeat(600) + 2).search(/2/) - 600 };
			return digit.exec('a'.repeat(550) + 1).index`, `550`),
	)
})
