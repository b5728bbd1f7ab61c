package intrinsics

import (
	"slices"
	"unicode/utf16"
	"unicode/utf8"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// For each search goja decodes the whole subject, and it searches for a sticky pattern up to the
// end. Either makes a tokenizer quadratic, so a long subject is decoded here, once for all patterns.
// Below these lengths, goja's search costs less than finding the pattern's matcher.
const (
	minSubjectLength       = 512
	minStickySubjectLength = 128
)

// decodedText is a string as the runes that regexp2 requires.
type decodedText struct {
	runes []rune
	// offsets holds the code unit offset of each rune, followed by that of the end. If this is a slice of a longer text,
	// they are relative to that text. It is nil unless surrogate pairs have been joined into runes.
	offsets []int
}

// decode reuses the memory of d. A surrogate pair becomes one rune if the pattern has the u flag.
func (d decodedText) decode(text private.StringContents, unicode bool) decodedText {
	length := len(text.ASCII) + len(text.Units)
	runes := slices.Grow(d.runes[:0], length)[:length]
	for i := range len(text.ASCII) {
		runes[i] = rune(text.ASCII[i])
	}
	for i, unit := range text.Units {
		runes[i] = rune(unit)
	}
	if !unicode {
		return decodedText{runes: runes}
	}
	joined := runes[:0]
	offsets := slices.Grow(d.offsets[:0], length+1)
	for i := 0; i < length; i++ {
		c := runes[i]
		offsets = append(offsets, i)
		if i+1 < length && isPair(c, runes[i+1]) {
			i++
			c = utf16.DecodeRune(c, runes[i])
		}
		joined = append(joined, c)
	}
	return decodedText{joined, append(offsets, length)}
}

func isPair(first, second rune) bool { return utf16.DecodeRune(first, second) != utf8.RuneError }

// getUnitOffset returns where a rune starts in the text.
func (d decodedText) getUnitOffset(index int) int {
	if d.offsets == nil {
		return index
	}
	return d.offsets[index] - d.offsets[0]
}

// findRune returns the index of the rune that includes the code unit at offset, and whether it starts there.
func (d decodedText) findRune(offset int) (index int, isStart bool) {
	if d.offsets == nil {
		return offset, true
	}
	index, isStart = slices.BinarySearch(d.offsets, d.offsets[0]+offset)
	if !isStart {
		index--
	}
	return index, isStart
}

// slice returns the part between two code units. ok is false if either splits a rune.
func (d decodedText) slice(start, end int) (part decodedText, ok bool) {
	first, startOK := d.findRune(start)
	last, endOK := d.findRune(end)
	part.runes = d.runes[first:last]
	if d.offsets != nil {
		part.offsets = d.offsets[first : last+1]
	}
	return part, startOK && endOK
}

// subjectCache holds the latest long subject and its decoded form.
type subjectCache struct {
	text goja.String
	decodedText
	// text shares the memory of parentContents, which has been decoded to parentDecoded.
	parentContents private.StringContents
	parentDecoded  decodedText
}

// decodeCached decodes text, unless it is the cached subject or a substring of it, as when a tokenizer drops what it has read.
func (s *subjectCache) decodeCached(text goja.String, unicode bool) decodedText {
	if private.IsSameString(s.text, text) {
		return s.decodedText
	}
	s.text = text
	contents := private.ReadString(text)
	start, isPart := private.FindSubstring(s.parentContents, contents)
	if isPart {
		s.decodedText, isPart = s.parentDecoded.slice(start, start+text.Length())
	}
	if !isPart {
		s.parentContents = contents
		s.parentDecoded = s.parentDecoded.decode(contents, unicode)
		s.decodedText = s.parentDecoded
	}
	return s.decodedText
}

// searchCache holds the subjects of the previous searches. A realm references it weakly, since it is several times the size of a subject.
type searchCache struct {
	// units is for patterns without the u flag, and codePoints for those with it.
	units, codePoints subjectCache
}

// decodeSubject decodes text, reusing the result of the previous search if possible.
func (r *realm) decodeSubject(text goja.String, unicode bool) decodedText {
	if text.Length() < minStickySubjectLength {
		return decodedText{}.decode(private.ReadString(text), unicode)
	}
	text = r.getStringView(text)
	cache := r.searches.Value()
	if cache == nil {
		cache = &searchCache{}
		r.searches = weak.Make(cache)
	}
	if unicode {
		return cache.codePoints.decodeCached(text, unicode)
	}
	return cache.units.decodeCached(text, unicode)
}

// longSearch is a search in a long subject, which a matcher runs instead of goja.
type longSearch struct {
	realm   *realm
	pattern regExp
	text    goja.String
}

// asLongSearch accepts a call of a RegExp method if its subject is long, and if the search would run no JavaScript code.
func (r *realm) asLongSearch(call goja.FunctionCall) (longSearch, bool) {
	text, isText := call.Argument(0).(goja.String)
	if !isText || text.Length() < minStickySubjectLength {
		return longSearch{}, false
	}
	pattern, ok := asRegExp(call.This)
	if !ok || text.Length() < minSubjectLength && !pattern.sticky() {
		return longSearch{}, false
	}
	ok = pattern.object.Prototype() == r.regExpPrototype && goja.IsNumber(pattern.object.Get("lastIndex")) && pattern.getMatcher() != nil
	return longSearch{r, pattern, text}, ok
}

// usesBuiltinExec reports whether the pattern's exec method, which the other methods must call, has not been replaced.
func (s longSearch) usesBuiltinExec() bool {
	return s.pattern.object.Get("exec") == s.realm.regExpExec
}

// findSpans returns the groups of the first match at or after from, or nil.
func (s longSearch) findSpans(from int) []span {
	if from > s.text.Length() {
		return nil
	}
	matcher := s.pattern.getMatcher()
	spans, err := matcher.findSpans(s.realm.decodeSubject(s.text, matcher.unicode), from, false)
	if err != nil {
		s.realm.throwError("RangeError", "%s", err)
	}
	return spans
}

// findAndAdvance is findSpans that also updates lastIndex.
func (s longSearch) findAndAdvance(from int) []span {
	spans := s.findSpans(from)
	if s.pattern.global() || s.pattern.sticky() {
		lastIndex := 0
		if spans != nil {
			lastIndex = spans[0].end
		}
		ecma.Must(s.pattern.object.Set("lastIndex", lastIndex))
	}
	return spans
}

// removeMatch returns the text without the first match at or after from, and whether there is one.
func (s longSearch) removeMatch(from int) (result goja.String, matched bool) {
	spans := s.findAndAdvance(from)
	if spans == nil {
		return s.text, false
	}
	rest := s.realm.substring(s.text, spans[0].end, s.text.Length())
	if spans[0].start == 0 {
		return rest, true
	}
	return s.realm.substring(s.text, 0, spans[0].start).Concat(rest), true
}

// exec returns the result of RegExp.prototype.exec.
func (s longSearch) exec(from int) goja.Value {
	spans := s.findAndAdvance(from)
	if spans == nil {
		return goja.Null()
	}
	result, groups := s.realm.newGroupArray(spans, func(group span) goja.Value { return s.realm.substring(s.text, group.start, group.end) })
	ecma.Define(result, "index", s.realm.ToValue(spans[0].start))
	ecma.Define(result, "input", s.text)
	ecma.Define(result, "groups", groups)
	return result
}
