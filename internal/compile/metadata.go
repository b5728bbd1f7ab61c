package compile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// metadataHelpers is appended to a file that has decorator metadata. It determines at run time whether a name is a class,
// an enum or only a type, where TypeScript uses its type checker.
const metadataHelpers = `
function __design(values) {
  return (target, key) => { for (const name in values) Reflect.metadata?.("design:" + name, values[name])(target, key); };
}
function __designType(read) {
  let value;
  try { value = read(); } catch (error) { if (/before initialization/.test(error.message)) return; }
  if (typeof value === "function") return value;
  const members = value && value[Symbol.toStringTag] === undefined ? Object.entries(value) : [];
  if (members.length && members.every(([name, member]) => value[member] == name)) return Number;
  return members.length && members.every(([, member]) => typeof member === "string") ? String : Object;
}`

// afterMemberName are the tokens after which the preceding word is a member name rather than a modifier.
const afterMemberName = "(<:=;?!,)}"

var modifiers = strings.Fields("abstract accessor async declare default export get override private protected public readonly set static *")

// metadataCollector finds the decorated declarations in the tokens of a TypeScript source.
type metadataCollector struct {
	typeReader
	// metadata maps a token index to the properties of the metadata decorator that is inserted before that token.
	metadata map[int]string
	// signatures maps the index of the opening parenthesis of each parameter list that needs metadata to the index of the
	// token before which the decorator is inserted.
	signatures map[int]int
}

// addMetadata implements emitDecoratorMetadata, which esbuild does not support. It appends to the decorators of each
// declaration one that records the declared types. Line numbers are preserved. It ignores the `@` signs at the offsets in
// jsxSigns.
func addMetadata(text string, strictNulls bool, jsxSigns map[int]bool) string {
	collector := &metadataCollector{typeReader{tokenize(text), strictNulls}, map[int]string{}, map[int]int{}}
	for i := range collector.list {
		if collector.matches(i, "@") && !jsxSigns[collector.tokenAt(i).start] {
			if end := collector.skipDecorator(i); !collector.matches(end, "@") {
				collector.recordTarget(end)
			}
		}
	}
	for open, before := range collector.signatures {
		collector.metadata[before] = collector.serializeSignature(open)
	}
	if len(collector.metadata) == 0 {
		return text
	}
	var result strings.Builder
	copied := 0
	for _, before := range slices.Sorted(maps.Keys(collector.metadata)) {
		end := collector.tokenAt(before - 1).end
		result.WriteString(text[copied:end] + " @__design({" + collector.metadata[before] + "}) ")
		copied = end
	}
	return result.String() + text[copied:] + metadataHelpers
}

// findJSXSigns returns the offsets of the `@` signs in JSX text, which the lexer cannot distinguish from code. It inserts
// a decorator before each sign, and checks which of those esbuild compiles to an identifier.
func findJSXSigns(text string, esbuildOptions api.TransformOptions) map[int]bool {
	if esbuildOptions.Loader != api.LoaderTSX {
		return nil
	}
	const marker = "__decoratorAt"
	signs := map[int]bool{}
	var edits []textEdit
	for _, token := range tokenize(text).list {
		if text[token.start] == '@' {
			signs[token.start] = true
			edits = append(edits, textEdit{token.start, token.start, "@" + marker + strconv.Itoa(token.start) + " "})
		}
	}
	if len(edits) == 0 {
		return nil
	}
	output := tokenize(string(api.Transform(applyEdits(text, edits), esbuildOptions).Code))
	for i := range output.list {
		if digits, ok := strings.CutPrefix(output.textAt(i), marker); ok {
			offset, _ := strconv.Atoi(digits)
			delete(signs, offset)
		}
	}
	return signs
}

// skipDecorator returns the index after the decorator whose `@` is at index i.
func (c *metadataCollector) skipDecorator(i int) int {
	i++
	if !c.matches(i, "(") {
		i = c.skipTypeArguments(c.skipQualifiedName(i))
	}
	for c.matches(i, "(") {
		i = c.findClosingBracket(i) + 1
		if c.matches(i, ".") {
			i = c.skipQualifiedName(i + 1)
		}
	}
	return i
}

// recordTarget records the declaration at index start, which follows a list of decorators. Parameter decorators are
// applied first, so a later record of the same signature replaces an earlier one.
func (c *metadataCollector) recordTarget(start int) {
	i := start
	for slices.Contains(modifiers, c.textAt(i)) && !c.isOneOf(i+1, afterMemberName) {
		i++
	}
	if c.matches(i, "class") && !c.isOneOf(i+1, afterMemberName) {
		if open := c.findConstructor(i); open >= 0 {
			c.signatures[open] = start
		}
		return
	}
	if open := c.findEnclosingBracket(start); c.matches(open, "(") {
		c.signatures[open] = start
		return
	}
	i = c.skipToken(i)
	if c.matches(i, "?") || c.matches(i, "!") {
		i++
	}
	i = c.skipTypeArguments(i)
	if c.matches(i, "(") {
		c.signatures[i] = start
	} else {
		c.metadata[start] = "type: " + c.serializeAnnotation(i, "Object")
	}
}

// findConstructor returns the index of the opening parenthesis of the constructor of the class whose keyword is at index class, or -1.
func (c *metadataCollector) findConstructor(class int) int {
	body := class
	for body < len(c.list) && !c.matches(body, "{") {
		body = c.skipTypeArguments(c.skipToken(body))
	}
	for i, end := body+1, c.findClosingBracket(body); i < end; i = c.skipToken(i) {
		if c.isKeyword(i, "constructor") && c.matches(i+1, "(") && c.matches(c.skipToken(i+1), "{") {
			return i + 1
		}
	}
	return -1
}

// serializeSignature returns the metadata properties of the constructor, method or accessor whose parameter list starts at index open.
func (c *metadataCollector) serializeSignature(open int) string {
	var parameters []string
	end := c.findClosingBracket(open)
	for i := open + 1; i < end; i++ {
		for c.matches(i, "@") {
			i = c.skipDecorator(i)
		}
		first := i
		for i < end && !c.isOneOf(i, ":,=") {
			i = c.skipToken(i)
		}
		switch {
		case c.matches(first, "...") && c.matches(i, ":") && c.matches(c.skipType(i+1)-2, "[", "]"):
			parameters = append(parameters, c.serializeType(i+1, c.skipType(i+1)-2))
		case !c.matches(first, "this"):
			parameters = append(parameters, c.serializeAnnotation(i, "Object"))
		}
		for i < end && !c.matches(i, ",") {
			i = c.skipTypeArguments(c.skipToken(i))
		}
	}
	list := "paramtypes: [" + strings.Join(parameters, ", ") + "]"
	name := open - 1
	for c.matches(open-1, ">") && name > 0 && c.skipTypeArguments(name+1) != open || c.matches(name, ">") {
		name--
	}
	switch {
	case c.matches(name, "constructor"):
		return list
	case c.matches(name-1, "get"):
		return "type: " + c.serializeAnnotation(end+1, "Object") + ", " + list
	case c.matches(name-1, "set") && len(parameters) == 1:
		return "type: " + parameters[0] + ", " + list
	case c.matches(name-1, "async"):
		return "type: Function, " + list + ", returntype: " + c.serializeAnnotation(end+1, "Promise")
	}
	return "type: Function, " + list + ", returntype: " + c.serializeAnnotation(end+1, "void 0")
}
