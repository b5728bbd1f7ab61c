// Package explain formats the parts of a matcher's failure message: values and the matcher hint (explain.go), diffs of
// values (value_diff.go) and diffs of text (line_diff.go). Custom matchers call it through this.utils (utils.go).
package explain

import (
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// Formatter formats the failure messages of one realm.
type Formatter struct {
	*equality.Comparer
	// Color enables ANSI colors. Expand shows every common line of a diff.
	Color, Expand bool

	utils *goja.Object
}

// applyStyle wraps each line of text in the ANSI codes start and end, so that a reporter can indent the lines.
func (f *Formatter) applyStyle(start, end, text string) string {
	if !f.Color || text == "" {
		return text
	}
	start = "\x1b[" + start + "m"
	end = "\x1b[" + end + "m"
	return start + strings.NewReplacer(end, start, "\n", end+"\n"+start).Replace(text) + end
}

// Green applies the color of expected values.
func (f *Formatter) Green(text string) string { return f.applyStyle("32", "39", text) }

// Red applies the color of received values.
func (f *Formatter) Red(text string) string { return f.applyStyle("31", "39", text) }

// Dim applies the style of unchanged text.
func (f *Formatter) Dim(text string) string { return f.applyStyle("2", "22", text) }

// Bold applies the style of headings.
func (f *Formatter) Bold(text string) string { return f.applyStyle("1", "22", text) }

// Inverse applies the style of the changed part of a value.
func (f *Formatter) Inverse(text string) string { return f.applyStyle("7", "27", text) }

// Stringify formats value with the length limit of a failure message.
func (f *Formatter) Stringify(value goja.Value) string {
	return pretty.Stringify(f.Realm, value, pretty.MessageOptions(f.Realm))
}

var trailingSpace = lazyregexp.New(`(?m)\s+$`)

func (f *Formatter) stringifyWithVisibleSpaces(value goja.Value) string {
	return trailingSpace().ReplaceAllStringFunc(f.Stringify(value), func(space string) string { return strings.Repeat("·", len(space)) })
}

// FormatExpected formats value in green, with trailing white space made visible.
func (f *Formatter) FormatExpected(value goja.Value) string {
	return f.Green(f.stringifyWithVisibleSpaces(value))
}

// FormatReceived formats value in red, with trailing white space made visible.
func (f *Formatter) FormatReceived(value goja.Value) string {
	return f.Red(f.stringifyWithVisibleSpaces(value))
}

// FormatWithType returns the lines "<name> has type" and "<name> has value", where text is the formatted value.
func FormatWithType(name string, value goja.Value, text string) string {
	text = name + " has value: " + text
	if ecma.IsNullish(value) {
		return text
	}
	return name + " has type:  " + jsvalue.GetTypeName(value) + "\n" + text
}

// NewLabelPadder returns a function that appends a colon to a label, and pads it to the width of the longest of labels.
func NewLabelPadder(labels ...string) func(label string) string {
	width := 0
	for _, label := range labels {
		width = max(width, ecma.CountCodeUnits(label))
	}
	return func(label string) string {
		return label + ": " + strings.Repeat(" ", max(0, width-ecma.CountCodeUnits(label)))
	}
}

var numerals = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen")

// Pluralize returns a phrase such as "two assertions".
func Pluralize(noun string, count int) string {
	if count != 1 {
		noun += "s"
	}
	if count >= 0 && count < len(numerals) {
		return numerals[count] + " " + noun
	}
	return strconv.Itoa(count) + " " + noun
}

// Hint describes the matcher call that the first line of a failure message shows.
type Hint struct {
	Matcher string
	// Received, Expected and SecondArgument are the names of the arguments. An empty name is omitted.
	Received, Expected, SecondArgument string
	IsNegated                          bool
	Promise, Comment                   string
	// The colors default to red, green and green.
	ReceivedColor, ExpectedColor, SecondArgumentColor Colorizer
}

// FormatHint returns a line such as "expect(received).not.toBe(expected)".
func (f *Formatter) FormatHint(hint Hint) string {
	line, dim := "", "expect"
	addPart := func(punctuation, text string, colorizers ...Colorizer) {
		for _, colorize := range colorizers {
			if colorize != nil {
				text = colorize(text)
				break
			}
		}
		line = line + f.Dim(dim+punctuation) + text
		dim = ""
	}
	if hint.Received != "" {
		addPart("(", hint.Received, hint.ReceivedColor, f.Red)
		dim = ")"
	}
	if hint.Promise != "" {
		addPart(".", hint.Promise)
	}
	if hint.IsNegated {
		addPart(".", "not")
	}
	if strings.Contains(hint.Matcher, ".") {
		dim += hint.Matcher
	} else {
		addPart(".", hint.Matcher)
	}
	if hint.Expected == "" {
		dim += "("
	} else {
		addPart("(", hint.Expected, hint.ExpectedColor, f.Green)
		if hint.SecondArgument != "" {
			addPart(", ", hint.SecondArgument, hint.SecondArgumentColor, f.Green)
		}
	}
	dim += ")"
	if hint.Comment != "" {
		dim += " // " + hint.Comment
	}
	return line + f.Dim(dim)
}

// FormatMatcherError returns the message for a matcher that received an invalid argument. detail may be empty.
func (f *Formatter) FormatMatcherError(hint, rule, detail string) string {
	return strings.TrimSuffix(hint+"\n\n"+f.Bold("Matcher error")+": "+rule+"\n\n"+detail, "\n\n")
}

// RequireReceived throws a matcher error about the received value unless ok. rule is a phrase such as "value must be a string".
func (f *Formatter) RequireReceived(ok bool, hint Hint, rule string, value goja.Value) {
	if !ok {
		f.ThrowError("Error", f.FormatMatcherError(f.FormatHint(hint), f.Red("received")+" "+rule, FormatWithType("Received", value, f.FormatReceived(value))))
	}
}

// RequireExpected is [Formatter.RequireReceived] for the matcher's argument.
func (f *Formatter) RequireExpected(ok bool, hint Hint, rule string, value goja.Value) {
	if !ok {
		f.ThrowError("Error", f.FormatMatcherError(f.FormatHint(hint), f.Green("expected")+" "+rule, FormatWithType("Expected", value, f.FormatExpected(value))))
	}
}

// RequireNoArgument throws a matcher error unless value, the argument of a matcher that takes none, is undefined.
func (f *Formatter) RequireNoArgument(hint Hint, value goja.Value) {
	if !goja.IsUndefined(value) {
		hint.Expected = ""
		f.ThrowError("Error", f.FormatMatcherError(f.FormatHint(hint), "this matcher must not have an expected argument", FormatWithType("Expected", value, f.FormatExpected(value))))
	}
}

// Values of the rule parameter that several matchers share.
const (
	MustBeNumeric = "value must be a number or bigint"
	MustBeCount   = "value must be a non-negative integer"
)

// SuggestContainEqual is the advice of a toContain that would have passed with deep equality.
const SuggestContainEqual = "Looks like you wanted to test for object/array equality with the stricter `toContain` matcher. " +
	"You probably need to use `toContainEqual` instead."
