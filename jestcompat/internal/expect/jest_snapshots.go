package expect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/explain"
)

// newJestSnapshotMatcher returns a snapshot matcher of the received value or, if throwing, of the error that it throws.
func newJestSnapshotMatcher(inline, throwing bool) jestMatcher {
	return func(c matcherCall) string {
		call := snapshotCall{test: c.getSnapshotOwner(), value: c.received}
		// text is the hint, or the inline snapshot.
		text := c.args.At(0)
		hint := c.newHint()
		hint.Expected = ""
		if !throwing && len(c.args) > 0 && (len(c.args) > 1 || !goja.IsString(text)) {
			call.properties = text
			text = c.args.At(1)
			hint.Expected = "properties"
			c.requireArgument(ecma.AsObject(call.properties) != nil, hint, "Expected properties", "must be an object", call.properties)
		}
		argumentName := "hint"
		nameHint := text
		if inline {
			c.requireArgument(goja.IsString(text) || goja.IsUndefined(text), hint, "Inline snapshot", "must be a string", text)
			argumentName = "snapshot"
			nameHint = goja.Undefined()
			call.inline = c.newInlineSnapshot(c.name, text, c.site)
		}
		if goja.IsString(text) && call.properties != nil {
			hint.SecondArgument = argumentName
		} else if goja.IsString(text) {
			hint.Expected = argumentName
		}
		if c.isNegated {
			c.ThrowError("Error", c.FormatMatcherError(c.FormatHint(hint), "Snapshot matchers cannot be used with "+c.Bold("not"), ""))
		}
		if throwing {
			call.value = c.getThrownMessage(hint)
		}
		c.RequireReceived(call.properties == nil || ecma.AsObject(c.received) != nil, hint, "value must be an object when the matcher has properties", c.received)
		call.name = c.getSnapshotName(call.test, nameHint)
		outcome := c.matchSnapshot(call)
		if outcome.Pass {
			return ""
		}
		return c.FormatHint(hint) + "\n\nSnapshot name: `" + outcome.Key + "`\n\n" + c.formatSnapshotMismatch(call, outcome)
	}
}

func (e *Expect) getSnapshotOwner() *Test {
	if e.options.GetOriginTest != nil {
		if t := e.options.GetOriginTest(); t != nil {
			return t
		}
	}
	return e.getCurrentTest()
}

func (c matcherCall) requireArgument(ok bool, hint explain.Hint, name, rule string, value goja.Value) {
	if !ok {
		c.ThrowError("Error", c.FormatMatcherError(c.FormatHint(hint), name+" "+rule, explain.FormatWithType(name, value, c.FormatExpected(value))))
	}
}

// getThrownMessage returns the message of the error that the received function throws. Since Jest 30 it includes the
// messages of the error's causes.
func (c matcherCall) getThrownMessage(hint explain.Hint) goja.Value {
	err := c.received
	if c.promise == "" {
		err = c.catchThrown(hint)
	}
	if err == nil || goja.IsUndefined(err) {
		c.ThrowError("Error", c.FormatHint(hint)+"\n\n"+didNotThrow)
	}
	text := ecma.Get(err, "message")
	for depth := 0; c.Has(dialect.ErrorSnapshotsIncludeCauses) && !ecma.IsPrimitive(err); depth++ {
		c.CheckDepth(depth)
		err = ecma.Get(err, "cause")
		if !c.IsError(err) && !goja.IsString(err) {
			break
		}
		text = c.NewString(ecma.ToWTF8Text(text) + "\nCause: " + ecma.ToWTF8Text(c.getMessage(err)))
	}
	return text
}

func (c matcherCall) formatSnapshotMismatch(call snapshotCall, outcome snapshotResult) string {
	options := c.NewDiffOptions("Snapshot", "Received")
	options.IncludeCounts = true
	options.Placeholder = "↵"
	stored, text := outcome.Expected, outcome.text
	switch {
	case outcome.rejected:
		options.A.Annotation, options.B.Annotation = "Expected properties", "Received value"
		expected, received := c.ReplaceAsymmetricMatches(call.properties, call.value)
		received, _ = c.TrimToSubset(received, expected)
		stored = c.serializeSnapshot(expected)
		text = c.serializeSnapshot(received)
	case !outcome.Found:
		separator := " "
		if strings.Contains(text, "\n") {
			separator = "\n"
		}
		return "New snapshot was " + c.Bold("not written") + ". The update flag must be explicitly passed to write a new snapshot.\n\n" +
			"This is likely because this test is run in a continuous integration (CI) environment in which snapshots are not written by default.\n\n" +
			"Received:" + separator + c.Red(text)
	case !strings.Contains(stored+text, "\n") && !c.AreLineDiffable(call.value, call.value):
		stored, text = explain.HighlightChange(stored, text, c.Inverse)
		return "Snapshot: " + c.Green(stored) + "\nReceived: " + c.Red(text)
	case goja.IsString(call.value) && isQuoted(stored) && isQuoted(text):
		return explain.DiffLines(explain.DiffText{Displayed: stored[1 : len(stored)-1]}, explain.DiffText{Displayed: text[1 : len(text)-1]}, options)
	}
	left := explain.DiffText{Displayed: stored, Compared: removeLeadingSpaces(stored)}
	right := explain.DiffText{Displayed: text, Compared: removeLeadingSpaces(text)}
	if left.Compared == right.Compared || goja.IsString(call.value) {
		left.Compared, right.Compared = "", ""
	}
	return explain.DiffLines(left, right, options)
}

func isQuoted(text string) bool { return len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' }

var leadingSpaces = lazyregexp.New(`(?m)^ +`)

func removeLeadingSpaces(text string) string { return leadingSpaces().ReplaceAllString(text, "") }
