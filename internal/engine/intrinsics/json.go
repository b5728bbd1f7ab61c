package intrinsics

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// jsonParser is JSON.parse with V8's messages. Unlike goja's it keeps lone surrogates and bounds its depth.
type jsonParser struct {
	*realm
	text             goja.String
	contents         private.StringContents
	position, length int
	// sources holds the source text of each primitive. It is nil if there is no reviver.
	sources map[jsonSlot]jsonSource
}

type jsonSlot struct {
	holder *goja.Object
	key    string
}

type jsonSource struct{ value, text goja.Value }

const endOfText = -1

func parseJSON(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
	p := &jsonParser{realm: r, text: r.ToStringValue(call.Argument(0))}
	p.contents = private.ReadString(p.text)
	p.length = p.text.Length()
	reviver := call.Argument(1)
	var root *goja.Object
	if ecma.IsCallable(reviver) {
		root = r.NewObject()
		p.sources = map[jsonSlot]jsonSource{}
	}
	value := p.parseMember(root, "", 0)
	if p.skipSpace() != endOfText {
		p.throwAtPosition("Unexpected non-whitespace character after JSON")
	}
	if root == nil {
		return value
	}
	ecma.Define(root, "", value)
	return p.reviveProperty(reviver, root, r.ToValue(""))
}

func (p *jsonParser) peek() rune {
	switch {
	case p.position < len(p.contents.ASCII):
		return rune(p.contents.ASCII[p.position])
	case p.position < len(p.contents.Units):
		return rune(p.contents.Units[p.position])
	}
	return endOfText
}

func (p *jsonParser) accept(c rune) bool {
	if p.peek() != c {
		return false
	}
	p.position++
	return true
}

func (p *jsonParser) skipSpace() rune {
	for ; ; p.position++ {
		if c := p.peek(); c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
}

// parseMember parses the value for a key of a holder.
func (p *jsonParser) parseMember(holder *goja.Object, key string, depth int) goja.Value {
	if depth > maxNesting {
		panic(p.NewStackOverflowError())
	}
	first := p.skipSpace()
	start := p.position
	var value goja.Value
	switch {
	case first == '{':
		return p.parseObject(depth)
	case first == '[':
		return p.parseArray(depth)
	case first == '"':
		value = p.parseString()
	case first == '-', isDigit(first):
		value = p.parseNumber()
	case first == 't':
		value = p.parseLiteral("true", p.ToValue(true))
	case first == 'f':
		value = p.parseLiteral("false", p.ToValue(false))
	default:
		value = p.parseLiteral("null", goja.Null())
	}
	if p.sources != nil {
		p.sources[jsonSlot{holder, key}] = jsonSource{value, p.text.Substring(start, p.position)}
	}
	return value
}

func (p *jsonParser) parseLiteral(literal string, value goja.Value) goja.Value {
	for _, c := range literal {
		if !p.accept(c) {
			p.throwUnexpectedToken()
		}
	}
	return value
}

func (p *jsonParser) parseObject(depth int) goja.Value {
	object := p.NewObject()
	p.position++
	p.skipSpace()
	if p.accept('}') {
		return object
	}
	for expected := "Expected property name or '}' in JSON"; ; expected = "Expected double-quoted property name in JSON" {
		if p.skipSpace() != '"' {
			p.throwAtPosition(expected)
		}
		key := p.parseString()
		p.skipSpace()
		if !p.accept(':') {
			p.throwAtPosition("Expected ':' after property name in JSON")
		}
		p.defineProperty(object, key, p.parseMember(object, key.String(), depth+1))
		p.skipSpace()
		if p.accept('}') {
			return object
		}
		if !p.accept(',') {
			p.throwAtPosition("Expected ',' or '}' after property value in JSON")
		}
	}
}

func (p *jsonParser) defineProperty(object *goja.Object, key, value goja.Value) {
	if name := key.String(); !strings.ContainsRune(name, utf8.RuneError) {
		// A reviver may have frozen the object.
		_ = object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
		return
	}
	// The key may hold a lone surrogate, which a Go string cannot.
	p.CallReflect("set", object, key, value)
}

func (p *jsonParser) parseArray(depth int) goja.Value {
	p.position++
	p.skipSpace()
	if p.accept(']') {
		return p.NewArray()
	}
	// The source text of an element is recorded under its array, so with a reviver the array is created first.
	var array *goja.Object
	if p.sources != nil {
		array = p.NewArray()
	}
	var elements []any
	for index := 0; ; index++ {
		if array != nil {
			key := strconv.Itoa(index)
			ecma.Define(array, key, p.parseMember(array, key, depth+1))
		} else {
			elements = append(elements, p.parseMember(nil, "", depth+1))
		}
		p.skipSpace()
		if p.accept(']') {
			if array == nil {
				return p.NewArray(elements...)
			}
			return array
		}
		if !p.accept(',') {
			p.throwAtPosition("Expected ',' or ']' after array element in JSON")
		}
	}
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func (p *jsonParser) skipDigits(message string) {
	if !isDigit(p.peek()) {
		p.throwAtPosition(message)
	}
	for isDigit(p.peek()) {
		p.position++
	}
}

func (p *jsonParser) parseNumber() goja.Value {
	start := p.position
	p.accept('-')
	if !p.accept('0') {
		p.skipDigits("No number after minus sign in JSON")
	} else if isDigit(p.peek()) {
		p.throwAtPosition("Unexpected number in JSON")
	}
	if p.accept('.') {
		p.skipDigits("Unterminated fractional number in JSON")
	}
	if p.accept('e') || p.accept('E') {
		if !p.accept('+') {
			p.accept('-')
		}
		p.skipDigits("Exponent part is missing a number in JSON")
	}
	// The only error is a number out of range, for which the result is infinite, as it should be.
	number, _ := strconv.ParseFloat(p.text.Substring(start, p.position).String(), 64)
	return p.ToValue(number)
}

func (p *jsonParser) parseString() goja.String {
	p.position++
	var unescaped *goja.StringBuilder
	for start := p.position; ; {
		switch c := p.peek(); {
		case c == '"':
			p.position++
			if unescaped == nil {
				return p.text.Substring(start, p.position-1)
			}
			unescaped.WriteSubstring(p.text, start, p.position-1)
			return unescaped.String()
		case c == '\\':
			if unescaped == nil {
				unescaped = new(goja.StringBuilder)
			}
			unescaped.WriteSubstring(p.text, start, p.position)
			p.position++
			unescaped.WriteRune(p.parseEscape())
			start = p.position
		case c == endOfText:
			p.throwAtPosition("Unterminated string in JSON")
		case c < ' ':
			p.throwAtPosition("Bad control character in string literal in JSON")
		default:
			p.position++
		}
	}
}

func (p *jsonParser) parseEscape() rune {
	if p.accept('u') {
		var unit rune
		for range 4 {
			digit := strings.IndexRune("0123456789abcdef0123456789ABCDEF", p.peek())
			if digit < 0 {
				p.throwAtPosition("Bad Unicode escape in JSON")
			}
			unit = unit<<4 | rune(digit%16)
			p.position++
		}
		return unit
	}
	index := strings.IndexRune(`"\/bfnrt`, p.peek())
	if p.peek() == endOfText {
		p.throwUnexpectedToken()
	} else if index < 0 {
		p.throwAtPosition("Bad escaped character in JSON")
	}
	p.position++
	return rune("\"\\/\b\f\n\r\t"[index])
}

func (p *jsonParser) throwAtPosition(message string) {
	before := p.text.Substring(0, p.position).String()
	lineStart := p.position
	for lineStart > 0 && p.text.CharAt(lineStart-1) != '\n' {
		lineStart--
	}
	p.throwError("SyntaxError", "%s at position %d (line %d column %d)", message, p.position, strings.Count(before, "\n")+1, p.position-lineStart+1)
}

func (p *jsonParser) throwUnexpectedToken() {
	switch c := p.peek(); {
	case c == endOfText:
		p.throwError("SyntaxError", "Unexpected end of JSON input")
	case c == '"':
		p.throwAtPosition("Unexpected string in JSON")
	case c == '-', isDigit(c):
		p.throwAtPosition("Unexpected number in JSON")
	}
	switch whole := p.text.String(); whole {
	case "NaN", "Infinity", "undefined", "[object Object]":
		p.throwError("SyntaxError", `"%s" is not valid JSON`, whole)
	}
	const contextLength = 10
	start, end, context := 0, p.length, `"%s"`
	if p.length > 2*contextLength {
		if p.position >= contextLength {
			start, context = p.position-contextLength, "..."+context
		}
		if p.position < p.length-contextLength {
			end, context = p.position+contextLength, context+"..."
		}
	}
	p.throwError("SyntaxError", "Unexpected token '%s', %s is not valid JSON", p.text.Substring(p.position, p.position+1), fmt.Sprintf(context, p.text.Substring(start, end)))
}

// reviveProperty is https://tc39.es/ecma262/#sec-internalizejsonproperty.
func (p *jsonParser) reviveProperty(reviver goja.Value, holder *goja.Object, key goja.Value) goja.Value {
	p.enterNested()
	defer p.leaveNested()
	value := p.GetProperty(holder, key)
	context := p.NewObject()
	if object, ok := value.(*goja.Object); ok {
		for _, key := range p.listKeys(object) {
			if revived := p.reviveProperty(reviver, object, key); goja.IsUndefined(revived) {
				p.DeleteProperty(object, key)
			} else {
				p.defineRevived(object, key, revived)
			}
		}
	} else if source, ok := p.sources[jsonSlot{holder, key.String()}]; ok && source.value.SameAs(value) {
		ecma.Define(context, "source", source.text)
	}
	return p.Call(reviver, holder, key, value, context)
}

// defineRevived is CreateDataProperty, which ignores a false result but not the exception of a proxy's trap.
func (p *jsonParser) defineRevived(object *goja.Object, key, value goja.Value) {
	if ecma.KindOf(object) != ecma.KindProxy {
		p.defineProperty(object, key, value)
		return
	}
	descriptor := p.NewObject()
	ecma.Define(descriptor, "value", value)
	for _, attribute := range []string{"writable", "enumerable", "configurable"} {
		ecma.Define(descriptor, attribute, p.ToValue(true))
	}
	p.CallReflect("defineProperty", object, key, descriptor)
}

func (p *jsonParser) listKeys(object *goja.Object) (keys []goja.Value) {
	if !p.Invoke(p.Intrinsic("Array"), "isArray", object).ToBoolean() {
		return p.CollectIterable(p.Invoke(p.Intrinsic("Object"), "keys", object))
	}
	length := ecma.Get(object, "length").ToInteger()
	p.checkArrayLength(length)
	for index := range length {
		keys = append(keys, p.ToValue(strconv.FormatInt(index, 10)))
	}
	return keys
}
