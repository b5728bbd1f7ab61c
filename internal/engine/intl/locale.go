package intl

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/language"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// tag is a Unicode locale identifier, in canonical case.
type tag struct {
	language, script, region string
	// variants and extensions keep their leading hyphens; extensions are those other than -u-.
	variants, extensions string
	keywords             map[string]string
}

var defaultLocale = tag{language: "en", region: "US"}

var (
	tagSyntax = lazyregexp.New(`^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?((?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*)` +
		`((?:-[a-tv-wyz\d](?:-[a-z\d]{2,8})+)*)(?:-u((?:-[a-z\d]{2,8})+))?((?:-[a-tv-wyz\d](?:-[a-z\d]{2,8})+)*(?:-x(?:-[a-z\d]{1,8})+)?)$`)
	languageAliases = map[string]string{"in": "id", "iw": "he", "ji": "yi", "mo": "ro", "tl": "fil"}
)

func parseTag(vm *engine.VM, text string) tag {
	match := tagSyntax().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		panic(newRangeError(vm, "Invalid language tag: %s", text))
	}
	t := tag{
		language: cmp.Or(languageAliases[match[1]], match[1]), script: match[2], region: strings.ToUpper(match[3]),
		variants: match[4], extensions: match[5] + match[7], keywords: map[string]string{},
	}
	if t.script != "" {
		t.script = strings.ToUpper(t.script[:1]) + t.script[1:]
	}
	key := ""
	for subtag := range strings.SplitSeq(match[6], "-") {
		if len(subtag) == 2 {
			key = subtag
			t.keywords[subtag] = "true"
		} else if key != "" {
			t.keywords[key] = strings.TrimPrefix(t.keywords[key]+"-"+subtag, "true-")
		}
	}
	return t
}

func joinSubtags(subtags ...string) string {
	return strings.Join(slices.DeleteFunc(subtags, func(subtag string) bool { return subtag == "" }), "-")
}

func (t tag) baseName() string { return joinSubtags(t.language, t.script, t.region) + t.variants }

func (t tag) String() string {
	text := t.baseName()
	if len(t.keywords) > 0 {
		text += "-u"
	}
	for _, key := range slices.Sorted(maps.Keys(t.keywords)) {
		text += strings.TrimSuffix("-"+key+"-"+t.keywords[key], "-true")
	}
	return text + t.extensions
}

// formatWithKeywords returns the tag as resolvedOptions reports it: without variants and extensions, and with only the keywords in keys.
func (t tag) formatWithKeywords(keys ...string) string {
	t.variants = ""
	t.extensions = ""
	t.keywords = maps.Clone(t.keywords)
	maps.DeleteFunc(t.keywords, func(key, _ string) bool { return !slices.Contains(keys, key) })
	return t.String()
}

func formatUniqueTags(tags []tag) (list []string) {
	for _, t := range tags {
		if name := t.String(); !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

func (t tag) toLanguageTag() language.Tag {
	return language.Make(joinSubtags(t.language, t.script, t.region))
}

// addLikelySubtags adds the likely script and region.
func (t tag) addLikelySubtags() tag {
	likely := t.toLanguageTag()
	base, _ := likely.Base()
	script, confidence := likely.Script()
	region, _ := likely.Region()
	if t.language == "und" {
		t.language = base.String()
	}
	if confidence != language.No && t.isKnown() {
		t.script = cmp.Or(t.script, script.String())
		t.region = cmp.Or(t.region, region.String())
	}
	return t
}

func (t tag) removeLikelySubtags() tag {
	full := t.addLikelySubtags()
	for _, subtags := range [][2]string{{}, {"", full.region}, {full.script, ""}} {
		t = full
		t.script = subtags[0]
		t.region = subtags[1]
		if t.addLikelySubtags().baseName() == full.baseName() {
			return t
		}
	}
	return full
}

func (t tag) isKnown() bool { return slices.Contains(loadIndex().Known, t.language) }

// findTableName returns the name of the tables for the tag, or "" if CLDR has data for the tag but the tables do not include it.
func (t tag) findTableName() string {
	index := loadIndex()
	if t.language == "no" {
		t.language = "nb"
	}
	name := joinSubtags(t.language, t.region)
	likely := tag{language: t.language}.addLikelySubtags()
	switch script := t.addLikelySubtags().script; {
	case slices.Contains(index.Tabulated, name) && (t.script == "" || t.script == tag{language: t.language, region: t.region}.addLikelySubtags().script):
		return name
	case script == "Hant" && t.language == "zh" && t.region == "":
		return "zh-TW"
	case name == "ar-EG":
		// Egypt is the likely region of Arabic, but uses different digits.
		return ""
	case script != likely.script, t.region != likely.region && slices.Contains(index.Known, name), !slices.Contains(index.Tabulated, t.language):
		return ""
	}
	return t.language
}

// parseLocales is https://tc39.es/ecma402/#sec-canonicalizelocalelist.
func parseLocales(vm *engine.VM, locales goja.Value) (tags []tag) {
	switch {
	case goja.IsUndefined(locales):
		return nil
	case goja.IsNull(locales):
		panic(vm.NewTypeError("Incorrect locale information provided"))
	case goja.IsString(locales), goja.IsString(ecma.Get(locales, "baseName")):
		return []tag{parseTag(vm, locales.String())}
	}
	const maxLocaleCount = 1000
	for i := range min(ecma.Get(locales, "length").ToInteger(), maxLocaleCount) {
		element := ecma.Get(locales, strconv.FormatInt(i, 10))
		if _, isObject := element.(*goja.Object); !isObject && !goja.IsString(element) {
			panic(vm.NewTypeError("Language ID should be string or object."))
		}
		tags = append(tags, parseTag(vm, element.String()))
	}
	return tags
}

// resolveLocale returns the first of the locales whose language CLDR knows, or the default.
func resolveLocale(vm *engine.VM, locales goja.Value) tag {
	for _, t := range parseLocales(vm, locales) {
		if t.isKnown() {
			return t
		}
	}
	return defaultLocale
}

// resolveTable is resolveLocale for the services that need tables.
func resolveTable(vm *engine.VM, locales goja.Value) (locale tag, table string) {
	locale = resolveLocale(vm, locales)
	table = locale.findTableName()
	if table == "" {
		throwUnsupported(vm, `The locale "`+locale.baseName()+`"`)
	}
	return locale, table
}

// localeKeywords pairs the options and properties of Intl.Locale with their keywords.
var localeKeywords = [][2]string{
	{"calendar", "ca"}, {"caseFirst", "kf"}, {"collation", "co"}, {"firstDayOfWeek", "fw"},
	{"hourCycle", "hc"}, {"numberingSystem", "nu"}, {"numeric", "kn"},
}

// describeLocale returns the properties of new Intl.Locale(text, options).
func describeLocale(vm *engine.VM, call goja.FunctionCall) goja.Value {
	t := parseTag(vm, call.Argument(0).String())
	o := newOptionReader(vm, "Locale", call.Argument(1))
	t.language = cmp.Or(o.readString("language"), t.language)
	t.script = cmp.Or(o.readString("script"), t.script)
	t.region = cmp.Or(o.readString("region"), t.region)
	for _, keyword := range localeKeywords {
		if value := o.readString(keyword[0]); value != "" {
			t.keywords[keyword[1]] = value
		}
	}
	t = parseTag(vm, t.String())
	record := newRecord(vm, "name", t.String(), "baseName", t.baseName(), "language", t.language, "script", t.script, "region", t.region,
		"variants", strings.TrimPrefix(t.variants, "-"), "maximized", t.addLikelySubtags().String(), "minimized", t.removeLikelySubtags().String())
	for _, keyword := range localeKeywords {
		if value, ok := t.keywords[keyword[1]]; ok {
			ecma.Define(record, keyword[0], vm.ToValue(value))
		}
	}
	ecma.Define(record, "numeric", vm.ToValue(t.keywords["kn"] == "true"))
	return record
}
