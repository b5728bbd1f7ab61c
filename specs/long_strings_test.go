package specs

import . "github.com/onsi/ginkgo/v2"

const seededRandom = `
let state = 1;
const random = (n) => (state = state * 48271 % 2147483647) % n, pick = (list) => list[random(list.length)];`

// A method call on a String object bypasses the engine's fast paths, so its result is the reference.
var _ = DescribeTable("repeated slices of a long string", matchesNode, expectOutput(seededRandom+`
const generate = (pieces, count) => Array.from({ length: count }, () => pick(pieces)).join('');
const ascii = ['a', 'B', '1', ' ', '\n'], mixed = [...ascii, 'é', '\uFEFF', '😀', '\uD83D', '\uDE00'];
const texts = [
	generate(mixed, 3000), generate(ascii, 3000) + 'é', 'é' + generate(ascii, 3000),
	generate(ascii, 1500) + '😀' + generate(ascii, 1500), JSON.stringify(generate(mixed, 2000)), generate(ascii, 1500) + generate(ascii, 1500),
];`),
	Entry("equal copies, whichever operation reads them first", `
		const readers = [
			(s) => s, (s) => s.length, (s) => s.charCodeAt(3), (s) => s.codePointAt(1), (s) => s.at(-2), (s) => s.charAt(0), (s) => s[2],
			(s) => s.indexOf('B1', 5), (s) => s.lastIndexOf('é'), (s) => s.includes('😀'), (s) => s.startsWith('a'), (s) => s.endsWith('é'),
			(s) => '<' + s + '>', (s) => s.concat(1, s), (s) => s.slice(2, 9), (s) => s.toUpperCase(), (s) => JSON.stringify(s),
			(s, copy) => new Set([copy]).has(s), (s, copy) => ({ [copy]: true })[s], (s, copy) => [s < copy, s === copy, Object.is(copy, s)].join(),
			(s) => /^\w+|\s/.exec(s)?.input, (s) => s.match(/(\d)(.)/u)?.slice(1).join(), (s) => s.search(/1 /), (s) => /^./su.exec(s)?.[0],
			(s) => /a(.)/.test(s) && RegExp.$1 + RegExp.input, (s) => s.replace(/^[^]/, ''), (s) => s.split('\n')[0],
		];
		const slicers = [
			(s, n) => s.slice(n), (s, n) => s.slice(0, -n - 1), (s, n) => s.substring(s.length - 1, n), (s, n) => s.substr(n, s.length - 2 * n),
			(s, n) => s.slice(n >> 3).trimStart(), (s) => s.trimEnd(), (s) => s.trim(), (s, n) => s.slice(n * 20),
		];
		let mismatchCount = 0;
		for (let round = 0; round < 60; round++) {
			const whole = pick(texts), live = [{ text: whole, copy: whole }];
			for (let step = 0; step < 60; step++) {
				const parent = random(4) ? live.at(-1) : pick(live), slicer = pick(slicers), n = random(80), reader = pick(readers);
				const text = slicer(parent.text, n), copy = slicer(Object(parent.copy), n);
				if (!Object.is(reader(text, copy), reader(copy, copy))) mismatchCount++;
				live.push({ text, copy });
			}
			mismatchCount += live.filter(({ text, copy }) => text !== copy).length;
		}
		log(mismatchCount);`,
		`0`),
	Entry("accept any index", `
		const indexes = [undefined, null, NaN, -Infinity, Infinity, -0.5, 1.9, -1, -700, 700, 1e4, 2 ** 64, '2', { valueOf: () => 3 }];
		let mismatchCount = 0;
		for (const method of ['slice', 'substr', 'substring']) for (const first of indexes) for (const second of indexes) {
			const text = texts[0].slice(1).slice(1);
			if (text[method](first, second) !== Object(texts[0].slice(2))[method](first, second)) mismatchCount++;
		}
		log(mismatchCount, '\u3000'.repeat(600).trim().length);`,
		`0 0`),
	Entry("produce the same tokens in a lexer as a global search", `
		for (const whole of texts) for (const flags of ['s', 'su']) {
			const token = new RegExp('^(?:\\w+|.)', flags), tokens = [];
			for (let rest = whole; rest != ''; rest = rest.slice(tokens.at(-1).length)) {
				tokens.push(token.exec(rest)[0]);
				if (rest[0] !== tokens.at(-1)[0] || rest[3] !== rest.at(3)) log('wrong character');
			}
			if (tokens.join('|') !== whole.match(new RegExp('\\w+|.', flags + 'g')).join('|')) log('wrong tokens');
		}
		log('done');`,
		`done`),
	Entry("are searched as by a subclass of RegExp", `
		class Generic extends RegExp {}
		let mismatchCount = 0;
		for (const whole of texts) for (let text = whole; text.length > 600; text = text.slice(random(30), text.length - random(9))) {
			const source = pick(['^.', '^\\w*', '\\d(.)', '(?<=a)B', '.$', '😀|é']), flags = ['u', 'y', 'd', 's'].filter(() => random(2)).join('');
			const lastIndex = random(40), method = pick(['exec', Symbol.search, Symbol.replace]);
			const [actual, expected] = [RegExp, Generic].map((Class) => {
				const pattern = Object.assign(new Class(source, flags), { lastIndex }), found = pattern[method](text, '');
				return JSON.stringify([found, found?.index, found?.indices, found?.input, pattern.lastIndex]);
			});
			if (actual !== expected) mismatchCount++;
		}
		log(mismatchCount);`,
		`0`),
	Entry("are consumed through replace and RegExp.rightContext", `
		let text = texts[0], consumed = '';
		while (text.length > 600) {
			text = text.replace(/^[^]{3}/, '');
			consumed += RegExp.lastMatch;
			/^[^]{2}/u.test(text);
			consumed += RegExp.lastMatch;
			text = RegExp.rightContext;
		}
		log(consumed + text === texts[0]);`,
		`true`),
	Entry("do not change how a sliced array is indexed", `
		let list = [0, function () { return this === list; }, 2];
		list = list.slice(1);
		log(list[0](), list[1]++, delete list[0], list);`,
		`true 2 true [ <1 empty item>, 3 ]`),
)

var _ = DescribeTable("appending to a string", matchesNode, expectResult,
	Entry("converts each substitution to a string before it evaluates the next", `
		const order = [], part = (name) => (order.push('read ' + name), { toString: () => (order.push(name), name), valueOf: () => 0 });
		const holder = { get text() { return part('b'); }, set text(value) { order.push(value); } };
		holder.text = `+quoteTemplate("${part('a')}${holder.text}${part('c')}")+`;
		order.push(((text, last) => `+quoteTemplate("<${text}${last()}>")+`)(part('d'), () => part('e')));
		return order.join()`, `"read a,a,read b,b,read c,c,abc,read d,d,read e,e,<de>"`),
	Entry("returns a string for any accumulator", `
		const append = (text, _) => `+quoteTemplate("${text}")+`;
		return [1, 2n, null, undefined, [3], '\uD83D'].map((text) => [append(text), text = `+quoteTemplate("${text}${1}")+`]).join()`,
		`"1,11,2,21,null,null1,undefined,undefined1,3,31,\ud83d,\ud83d1"`),
	Entry("throws for a symbol before it evaluates the next substitution", `
		let text = Symbol(), count = 0;
		try { text = `+quoteTemplate("${text}${count++}")+`; } catch (error) { return [error.name, count]; }`, `["TypeError",0]`),
	Entry("keeps the source text of the function", "return String((a, b) => `${a}-${b}` === '')", `"`+"(a, b) => `${a}-${b}` === ''"+`"`),
	Entry("with concat converts the receiver and the arguments in order", `
		const order = [], part = (name) => ({ toString: () => (order.push(name), name), valueOf: () => 0 });
		const text = ''.concat.call(part('a'), '\uD83D'.padStart(600), '\uDE00', part('b'), null);
		return [order, text.length, text.slice(-7)]`, `[["a","b"],607,"😀bnull"]`),
	Entry("compares only the empty string as equal to it", `
		return ['', 'a', 0, 1, null, undefined, false, NaN, 0n, [], Object('')].map((value) => +(value === '') + +!('' !== value)).join('')`, `"20000000000"`),
)

// quoteTemplate returns a JavaScript template literal, whose delimiters a raw Go string cannot hold.
func quoteTemplate(body string) string { return "`" + body + "`" }
