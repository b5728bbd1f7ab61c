package compile

import (
	"slices"
	"strings"
)

// typeReader reads TypeScript type annotations, only as precisely as decorator metadata requires. The int parameters of
// its methods are token indexes.
type typeReader struct {
	tokenStream
	strictNulls bool
}

var (
	keywordTypes = map[string]string{
		"string": "String", "number": "Number", "boolean": "Boolean", "true": "Boolean", "false": "Boolean", "bigint": "BigInt",
		"symbol": "Symbol", "unique": "Symbol", "void": "void 0", "undefined": "void 0", "null": "void 0", "never": "void 0", "asserts": "void 0",
		"any": "Object", "unknown": "Object", "object": "Object", "this": "Object", "typeof": "Object", "keyof": "Object", "import": "Object",
		"readonly": "Array", "ReadonlyArray": "Array", "-": "Number",
	}
	// typeOperators are the tokens after which a type continues.
	typeOperators = strings.Fields(": | & . => ? - is extends keyof typeof readonly new unique asserts")
)

// isOneOf reports whether the token at i is a single character that occurs in characters.
func (t typeReader) isOneOf(i int, characters string) bool {
	return len(t.textAt(i)) == 1 && strings.ContainsAny(t.textAt(i), characters)
}

// skipToken returns the index after the token at i, or after the bracket pair that it opens.
func (t typeReader) skipToken(i int) int {
	if t.matches(i, "(") || t.matches(i, "[") || t.matches(i, "{") {
		return t.findClosingBracket(i) + 1
	}
	return i + 1
}

// findEnclosingBracket returns the index of the innermost opening bracket that encloses the token at i, or -1.
func (t typeReader) findEnclosingBracket(i int) int {
	depth := t.tokenAt(i).depth
	if depth == 0 {
		return -1
	}
	for i >= 0 && t.tokenAt(i).depth >= depth {
		i--
	}
	return i
}

// skipQualifiedName returns the index after the name, such as a.b.c, that starts at i.
func (t typeReader) skipQualifiedName(i int) int {
	for t.matches(i+1, ".") {
		i += 2
	}
	return i + 1
}

// skipTypeArguments returns the index after the balanced angle brackets at start, or start if there are none.
func (t typeReader) skipTypeArguments(start int) int {
	if !t.matches(start, "<") {
		return start
	}
	for i, open := start, 0; i < len(t.list) && t.tokenAt(i).depth >= t.tokenAt(start).depth && !t.matches(i, ";"); i = t.skipToken(i) {
		if t.matches(i, "<") {
			open++
		} else if t.matches(i, ">") {
			open--
			if open == 0 {
				return i + 1
			}
		}
	}
	return start
}

// skipType returns the index after the type that begins at start.
func (t typeReader) skipType(start int) int {
	i := max(t.skipTypeArguments(start), t.skipTypeArguments(t.skipToken(start)))
	for ; i < len(t.list) && t.tokenAt(i).depth >= t.tokenAt(start).depth; i = t.skipTypeArguments(t.skipToken(i)) {
		continues := slices.Contains(typeOperators, t.textAt(i-1)) || t.matches(i, "|") || t.matches(i, "&")
		if !continues && (t.isOneOf(i, ",;={@") || t.tokenAt(i).afterNewline && t.tokenAt(i).depth == t.tokenAt(i-1).depth) {
			break
		}
	}
	return i
}

// serializeAnnotation serializes the type after the token at colon. It returns fallback if that token is not a colon.
func (t typeReader) serializeAnnotation(colon int, fallback string) string {
	if !t.matches(colon, ":") {
		return fallback
	}
	return t.serializeType(colon+1, t.skipType(colon+1))
}

// serializeType returns an expression for the constructor that represents the type in the tokens from start to end.
func (t typeReader) serializeType(start, end int) string {
	var members []string
	first := start
	for i := start; i <= end; i = t.skipTypeArguments(t.skipToken(i)) {
		switch {
		case i < end && t.matches(i, "=>"):
			return "Function"
		case i < end && t.matches(i, "extends"):
			return "Object"
		case i == end || t.matches(i, "|") || t.matches(i, "&"):
			nullish := i == first+1 && (t.matches(first, "null") || t.matches(first, "undefined"))
			if i > first && (t.strictNulls || !nullish) {
				members = append(members, t.serializeMember(first, i))
			}
			first = i + 1
		}
	}
	members = slices.Compact(members)
	if len(members) == 0 {
		return "void 0"
	} else if len(members) > 1 {
		return "Object"
	}
	return members[0]
}

// serializeMember is serializeType for a type that is neither a union nor an intersection.
func (t typeReader) serializeMember(start, end int) string {
	text := t.textAt(start)
	switch {
	case t.matches(end-2, "[", "]") && end-start > 1, text == "[":
		return "Array"
	case t.matches(start+1, "is"):
		return "Boolean"
	case t.matches(end-1, "]"), text == "{", text == "":
		return "Object"
	case text == "(":
		return t.serializeType(start+1, t.findClosingBracket(start))
	case keywordTypes[text] != "":
		return keywordTypes[text]
	case t.tokenAt(start).kind == stringToken || text[0] == '`':
		return "String"
	case isDigit(text[0]):
		return "Number"
	case t.tokenAt(start).kind != wordToken:
		return "Object"
	}
	var name strings.Builder
	for i := start; i < t.skipQualifiedName(start); i++ {
		name.WriteString(t.textAt(i))
	}
	return "__designType(() => " + name.String() + ")"
}
