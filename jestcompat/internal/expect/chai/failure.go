package chai

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// FailureMessage is the message template and the values of an AssertionError.
type FailureMessage struct {
	// Negated is used if the assertion is negated, and Positive otherwise. In both, #{this}, #{exp} and #{act} are
	// placeholders for the subject, Expected and Actual.
	Positive, Negated string
	// Expected may be nil, and Actual defaults to the subject.
	Expected, Actual goja.Value
	// NoDiff prevents reporters from showing a diff of Expected and Actual.
	NoDiff bool
}

// NewToNotMessage returns the message "expected #{this} to <predicate>", which is negated with "to not".
func NewToNotMessage(predicate string) FailureMessage {
	return FailureMessage{Positive: "expected #{this} to " + predicate, Negated: "expected #{this} to not " + predicate}
}

// NewNotToMessage is like [NewToNotMessage], but is negated with "not to".
func NewNotToMessage(predicate string) FailureMessage {
	return FailureMessage{Positive: "expected #{this} to " + predicate, Negated: "expected #{this} not to " + predicate}
}

// WithValues returns a copy of the message with Expected and Actual set. Either may be nil.
func (m FailureMessage) WithValues(expected, actual goja.Value) FailureMessage {
	m.Expected = expected
	m.Actual = actual
	return m
}

// IsSatisfied reports whether the assertion passes, where pass is the result without negation.
func (a *Assertion) IsSatisfied(pass bool) bool { return pass != a.HasFlag(Negate) }

// Assert throws an AssertionError unless pass satisfies the assertion.
func (a *Assertion) Assert(pass bool, failureMessage FailureMessage) {
	if !a.IsSatisfied(pass) {
		a.ThrowAssertionError(failureMessage)
	}
}

// ThrowAssertionError throws the AssertionError that failureMessage describes.
func (a *Assertion) ThrowAssertionError(failureMessage FailureMessage) {
	properties := a.NewRecord("actual", a.getActual(failureMessage), "expected", a.getExpected(failureMessage),
		"showDiff", !failureMessage.NoDiff && (failureMessage.Expected != nil || failureMessage.Actual != nil))
	panic(a.NewAssertionError(a.RenderMessage(failureMessage), properties))
}

func (a *Assertion) getActual(failureMessage FailureMessage) goja.Value {
	return cmp.Or(failureMessage.Actual, a.Subject)
}

func (*Assertion) getExpected(failureMessage FailureMessage) goja.Value {
	return cmp.Or(failureMessage.Expected, goja.Undefined())
}

var placeholder = lazyregexp.New(`#\{(this|act|exp)\}`)

// RenderMessage returns the text of failureMessage, with its placeholders replaced.
func (a *Assertion) RenderMessage(failureMessage FailureMessage) string {
	text := failureMessage.Positive
	if a.HasFlag(Negate) {
		text = failureMessage.Negated
	}
	values := map[string]goja.Value{"#{this}": a.Subject, "#{act}": a.getActual(failureMessage), "#{exp}": a.getExpected(failureMessage)}
	return a.PrefixMessage(placeholder().ReplaceAllStringFunc(text, func(name string) string { return a.InspectOrSummarize(values[name]) }))
}

// PrefixMessage returns message preceded by the assertion's custom message, if it has one.
func (a *Assertion) PrefixMessage(message string) string {
	if a.Message == "" {
		return message
	}
	return a.Message + ": " + message
}

// Fail throws an AssertionError, whether or not the assertion is negated.
func (a *Assertion) Fail(message string) {
	panic(a.NewAssertionError(a.PrefixMessage(message), goja.Undefined()))
}

// NewAssertionError returns an AssertionError with message and a copy of properties, which may be undefined.
func (l *Library) NewAssertionError(message string, properties goja.Value) *goja.Object {
	return l.Construct(scripts.Load(l.VM, "js/assertion-error.js", engine.Imports{}), l.NewString(message), properties)
}

// configObject returns chai.config.
func (l *Library) configObject() *goja.Object {
	if l.config == nil {
		l.config = l.NewRecord("includeStack", false, "showDiff", true, "truncateThreshold", pretty.DefaultTruncateThreshold, "useProxy", true,
			"proxyExcludedKeys", ecma.NewArray(l.Runtime, probedNames), "deepEqual", goja.Null())
	}
	return l.config
}

func (l *Library) truncateThreshold() int {
	return int(ecma.Get(l.configObject(), "truncateThreshold").ToInteger())
}

// Inspect formats value for a failure message, within chai.config.truncateThreshold.
func (l *Library) Inspect(value goja.Value) string {
	return pretty.Inspect(l.Realm, value, l.truncateThreshold())
}

// InspectOrSummarize is like [Library.Inspect], but summarizes an object that still exceeds the threshold.
func (l *Library) InspectOrSummarize(value goja.Value) string {
	return pretty.InspectOrSummarize(l.Realm, value, l.truncateThreshold())
}
