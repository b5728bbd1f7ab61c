package specs

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("Intl", func() {
	DescribeTable("formats numbers", matchesNode, expectResult,
		Entry("by default", `return [(1234.5678).toLocaleString(), (10n ** 20n).toLocaleString('de'), [1000, 2000].toLocaleString('it')]`,
			`["1,234.568","100.000.000.000.000.000.000","1000,2000"]`),
		Entry("in Indian groups", `return (123456789).toLocaleString('en-IN')`, `"12,34,56,789"`),
		Entry("as currency", `return [['en', 'JPY'], ['en', 'CHF'], ['de', 'EUR']].map(([l, currency]) => (-1234.5).toLocaleString(l, { style: 'currency', currency }))`,
			"[\"-¥1,235\",\"-CHF\u00a01,234.50\",\"-1.234,50\u00a0€\"]"),
		Entry("compactly", `return [999, 1234, 999999].map(new Intl.NumberFormat('en', { notation: 'compact' }).format)`, `["999","1.2K","1M"]`),
		Entry("with plural units", `return [1, 2, 5].map(new Intl.NumberFormat('ru', { style: 'unit', unit: 'day', unitDisplay: 'long' }).format)`, `["1 день","2 дня","5 дней"]`),
		Entry("by a rounding mode", `return [0.5, 1.5, 2.5].map(new Intl.NumberFormat('en', { maximumFractionDigits: 0, roundingMode: 'halfEven' }).format)`, `["0","2","2"]`),
		Entry("in parts", `return new Intl.NumberFormat('en', { style: 'percent' }).formatToParts(-0.5)`,
			`[{"type":"minusSign","value":"-"},{"type":"integer","value":"50"},{"type":"percentSign","value":"%"}]`),
	)

	DescribeTable("formats dates", matchesNode,
		func(call, expected string) {
			expectResult(`const date = new Date('2021-07-04T15:06:07.089Z'), timeZone = 'UTC'; return `+call, `"`+expected+`"`)
		},
		Entry("by default", `date.toLocaleString('en-US', { timeZone })`, "7/4/2021, 3:06:07 PM"),
		Entry("by fields", `date.toLocaleDateString('de-DE', { timeZone, weekday: 'long', month: 'long', day: 'numeric' })`, "Sonntag, 4. Juli"),
		Entry("with a stand-alone month name", `date.toLocaleDateString('ru', { timeZone, month: 'long' })`, "июль"),
		Entry("by style", `new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'long', timeStyle: 'short' }).format(date)`, "4 July 2021 at 15:06"),
		Entry("in a zone", `date.toLocaleTimeString('en', { timeZone: 'America/New_York', timeZoneName: 'short' })`, "11:06:07 AM EDT"),
		Entry("with an offset", `date.toLocaleTimeString('en', { timeZone: 'Asia/Kolkata', timeZoneName: 'short', hour12: false })`, "20:36:07 GMT+5:30"),
		Entry("with fractions", `date.toLocaleTimeString('fr', { timeZone, minute: '2-digit', second: '2-digit', fractionalSecondDigits: 2 })`, "06:07,08"),
	)

	DescribeTable("handles text", matchesNode, expectResult,
		Entry("collation", `return ['z', 'ä', 'B', 'a'].map((_, i, all) => all.toSorted(new Intl.Collator(['de', 'sv'][i % 2]).compare).join('')).slice(0, 2)`, `["aäBz","aBzä"]`),
		Entry("numeric collation", `return ['a10', 'a2', 'a0'].sort((a, b) => a.localeCompare(b, undefined, { numeric: true }))`, `["a0","a2","a10"]`),
		Entry("sensitivity", `return ['base', 'accent', 'case'].map((sensitivity) => ['A', 'á'].map((b) => 'a'.localeCompare(b, 'en', { sensitivity })))`, `[[0,0],[0,-1],[-1,0]]`),
		Entry("plurals", `return [1, 2, 3, 11].map((n) => new Intl.PluralRules('en', { type: 'ordinal' }).select(n))`, `["one","two","few","other"]`),
		Entry("relative times", `return [-1, 3].map((n) => new Intl.RelativeTimeFormat('en', { numeric: 'auto' }).format(n, 'days'))`, `["yesterday","in 3 days"]`),
		Entry("lists", `return [new Intl.ListFormat('en').format(['a', 'b', 'c']), new Intl.ListFormat('es').format(['a', 'isla'])]`, `["a, b, and c","a e isla"]`),
		Entry("graphemes", `return [...new Intl.Segmenter().segment('a👨‍👩‍👧e\u0301')].map((s) => s.index)`, `[0,1,9]`),
		Entry("case", `return 'I'.toLocaleLowerCase('tr')`, `"ı"`),
		Entry("locales", `const l = new Intl.Locale('ZH-tw', { hourCycle: 'h12' }); return [l.toString(), l.maximize().script]`, `["zh-TW-u-hc-h12","Hant"]`),
	)

	DescribeTable("rejects unsupported input", expectResult,
		Entry("a language", `(1).toLocaleString('th')`, `RangeError: The locale "th" is not supported by cloche's Intl`),
		Entry("a region with its own formats", `(1).toLocaleString('ar-EG')`, `RangeError: The locale "ar-EG" is not supported by cloche's Intl`),
		Entry("a calendar", `new Date().toLocaleString('en-u-ca-hebrew')`, `RangeError: The calendar "hebrew" is not supported by cloche's Intl`),
		Entry("a method", `new Intl.NumberFormat().formatRange(1, 2)`, `RangeError: The method formatRange is not supported by cloche's Intl`),
		Entry("a malformed tag", `(1).toLocaleString('en_US')`, `RangeError: Invalid language tag: en_US`),
		Entry("and omits it from supportedLocalesOf", `return Intl.DateTimeFormat.supportedLocalesOf(['th', 'de-DE', 'xx'])`, `["de-DE"]`),
		Entry("but uses the default for a language that V8 lacks too", `return (1000).toLocaleString('xx')`, `"1,000"`),
	)
})
