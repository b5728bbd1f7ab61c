package intrinsics

import (
	"slices"
	"unicode/utf8"
	"weak"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// goja copies every substring of a text that is not ASCII, so a lexer that slices off each token is quadratic.
// When a long text is sliced repeatedly, the slices are ropes over shared memory, which the realm reads in place
// for as long as they are in its cache. Any other reader flattens the rope, and so makes the copy that goja would have made.
const (
	// minSharedLength is the length below which a substring is copied.
	minSharedLength = 512
	// sliceCacheSize is the number of strings that a realm caches.
	sliceCacheSize = 8
)

// stringBuffer is the memory that slices share.
type stringBuffer struct {
	text goja.String
	// The units from asciiStart to asciiEnd are ASCII, and the next one is not.
	asciiStart, asciiEnd int
	// copied is the latest long substring that could not share text, and starts at copiedStart.
	copied      *stringBuffer
	copiedStart int
}

func newStringBuffer(text goja.String) *stringBuffer {
	return &stringBuffer{text: text, asciiEnd: -1}
}

// canServe reports whether the range is in the buffer, and so long that sharing would retain at most twice its size.
func (b *stringBuffer) canServe(start, end int) bool {
	return b != nil && start >= 0 && end <= b.text.Length() && 2*(end-start) >= b.text.Length()
}

// isASCII reports whether a range is ASCII, in amortized constant time while start advances.
func (b *stringBuffer) isASCII(start, end int) bool {
	if start < b.asciiStart || start > b.asciiEnd {
		b.asciiStart = start
		b.asciiEnd = start
		for length := b.text.Length(); b.asciiEnd < length && b.text.CharAt(b.asciiEnd) < utf8.RuneSelf; {
			b.asciiEnd++
		}
	}
	return end <= b.asciiEnd
}

// stringSlice records that the characters of text start at offset in buffer, and that view reads them without copying.
type stringSlice struct {
	text, view goja.String
	buffer     *stringBuffer
	offset     int
}

// sliceCache lists the most recently used slice first. A realm holds it weakly, so that it retains no string.
type sliceCache [sliceCacheSize]stringSlice

// find returns the record of text, which is valid until the cache is next used, or nil.
func (c *sliceCache) find(text goja.String) *stringSlice {
	if c == nil {
		return nil
	}
	index := slices.IndexFunc(c[:], func(slice stringSlice) bool { return private.IsSameString(slice.text, text) })
	if index < 0 {
		return nil
	}
	if index > 0 {
		found := c[index]
		copy(c[1:], c[:index])
		c[0] = found
	}
	return &c[0]
}

func (c *sliceCache) add(slice stringSlice) {
	copy(c[1:], c[:])
	c[0] = slice
}

// addBuffer caches the text of buffer, unless goja can slice that without copying.
func (c *sliceCache) addBuffer(buffer *stringBuffer) {
	if !private.IsFlatASCII(buffer.text) {
		c.add(stringSlice{text: buffer.text, view: buffer.text, buffer: buffer})
	}
}

// share returns a long range of buffer, and copies it only if neither the buffer nor its latest copy can serve it.
func (c *sliceCache) share(buffer *stringBuffer, start, end int) goja.String {
	if !private.IsFlat(buffer.text) {
		buffer.text = buffer.text.Substring(0, buffer.text.Length())
	}
	if private.IsFlatASCII(buffer.text) {
		return buffer.text.Substring(start, end)
	}
	if end-start == buffer.text.Length() {
		return buffer.text
	}
	if buffer.canServe(start, end) && !buffer.isASCII(start, end) {
		rope, view := private.ShareSubstring(buffer.text, start, end)
		c.add(stringSlice{text: rope, view: view, buffer: buffer, offset: start})
		return rope
	}
	if offset := buffer.copiedStart; buffer.copied.canServe(start-offset, end-offset) {
		return c.share(buffer.copied, start-offset, end-offset)
	}
	return c.copyRange(buffer, start, end)
}

func (c *sliceCache) copyRange(buffer *stringBuffer, start, end int) goja.String {
	buffer.copied = newStringBuffer(buffer.text.Substring(start, end))
	buffer.copiedStart = start
	c.addBuffer(buffer.copied)
	return buffer.copied.text
}

// substring returns the range of text, for 0 <= start <= end <= its length.
func (r *realm) substring(text goja.String, start, end int) goja.String {
	if end-start == text.Length() {
		return text
	}
	if end-start < minSharedLength || private.IsFlatASCII(text) || !private.CanShareSubstrings() {
		return r.getStringView(text).Substring(start, end)
	}
	cache := r.slices.Value()
	if cache == nil {
		cache = &sliceCache{}
		r.slices = weak.Make(cache)
	}
	if slice := cache.find(text); slice != nil {
		return cache.share(slice.buffer, slice.offset+start, slice.offset+end)
	}
	// Most texts are sliced only once, and a flat result is the fastest to read.
	buffer := newStringBuffer(text)
	cache.addBuffer(buffer)
	return cache.copyRange(buffer, start, end)
}

// getStringView returns a string from which the characters of text can be read without flattening a shared slice.
// The result must not reach JavaScript; see [private.ShareSubstring].
func (r *realm) getStringView(text goja.String) goja.String {
	if private.IsFlat(text) || text.Length() < minSharedLength {
		return text
	}
	if slice := r.slices.Value().find(text); slice != nil {
		return slice.view
	}
	return text
}
