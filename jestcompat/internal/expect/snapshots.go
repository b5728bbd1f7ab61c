package expect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

// snapshotCall is a snapshot assertion, in either dialect.
type snapshotCall struct {
	test  *Test
	value goja.Value
	// properties, if not nil, are the property matchers. They are matched first, and then replace the corresponding
	// properties of value in the snapshot.
	properties goja.Value
	// name is the test's full name, including the hint.
	name    string
	inline  *snapshot.Inline
	rawPath string
}

// snapshotResult is the outcome of a snapshotCall.
type snapshotResult struct {
	snapshot.Result
	// text is the serialized value. It is empty if rejected is set, which means that the property matchers failed.
	text     string
	rejected bool
}

func (e *Expect) serializeSnapshot(value goja.Value) string {
	options := pretty.SnapshotOptions()
	if e.Has(dialect.SnapshotsEscapeAndPrintPrototypes) {
		options.EscapeString = true
		options.PrintBasicPrototype = true
	}
	if len(e.options.SnapshotFormat) > 0 {
		options = options.WithOverrides(e.ToValue(e.options.SnapshotFormat))
	}
	options.Serializers = e.serializers
	return pretty.Format(e.Realm, value, options)
}

// getSnapshotName joins a test's name and a hint, which may be undefined.
func (e *Expect) getSnapshotName(t *Test, hint goja.Value) string {
	switch {
	case !hint.ToBoolean() || t.info.Name == "":
		return t.info.Name
	case e.IsJest():
		return t.info.Name + ": " + hint.String()
	}
	return t.info.Name + " > " + hint.String()
}

// newInlineSnapshot describes a call of an inline snapshot matcher. site is nil if that call is still on the stack.
func (e *Expect) newInlineSnapshot(matcher string, stored goja.Value, site *engine.Position) *snapshot.Inline {
	inline := &snapshot.Inline{Matcher: matcher, Locate: func() snapshot.CallSite {
		if site == nil {
			site = new(e.captureInlineCallSite(matcher))
		}
		return snapshot.CallSite{Position: *site, SourceText: e.Sources.Text(site.File)}
	}}
	if goja.IsString(stored) {
		inline.Stored = new(ecma.ToWTF8Text(stored))
	}
	return inline
}

// StopSnapshots makes every later snapshot assertion pass without being stored, as after Jest has saved a file's snapshots.
func (e *Expect) StopSnapshots() { e.snapshotsStopped = true }

// BeginOutsideTests prepares for code that belongs to no test: the top level of a file, or the hooks of a suite. Jest
// names the snapshots of that code after lastTestName. If isDuplicate, another realm of the file makes the same snapshot
// assertions, so those of this realm pass without being stored.
func (e *Expect) BeginOutsideTests(lastTestName string, isDuplicate bool) {
	if e.IsJest() {
		e.outsideTest.info.Name = lastTestName
		e.isDuplicateRun = isDuplicate
	}
}

func (e *Expect) matchSnapshot(call snapshotCall) snapshotResult {
	if e.snapshotsStopped || e.isDuplicateRun && call.test == e.outsideTest {
		return snapshotResult{Result: snapshot.Result{Pass: true}}
	}
	request := snapshot.Request{
		Test: call.test.info.ID, Name: call.name, Inline: call.inline, RawPath: call.rawPath,
		ReadOnly: call.test.info.Failing && e.IsJest(),
	}
	if call.properties != nil {
		request.Rejected = !e.EqualInMode(call.value, call.properties, equality.Mode{Rules: equality.Iterables | equality.Subset})
	}
	switch {
	case request.Rejected:
	case call.properties != nil:
		request.Text = e.serializeSnapshot(e.mergeProperties(call.value, call.properties, 0))
	case call.rawPath != "" && goja.IsString(call.value):
		request.Text = ecma.ToWTF8Text(call.value)
	default:
		request.Text = e.serializeSnapshot(call.value)
	}
	result, err := e.options.Snapshots.Match(request)
	if err != nil {
		e.ThrowError("Error", err.Error())
	}
	return snapshotResult{Result: result, text: request.Text, rejected: request.Rejected}
}

// mergeProperties returns a copy of value in which the property matchers replace the properties that they matched.
func (e *Expect) mergeProperties(value, properties goja.Value, depth int) goja.Value {
	e.CheckDepth(depth)
	target := ecma.AsObject(value)
	source := ecma.AsObject(properties)
	if target == nil || source == nil {
		return value
	}
	list := ecma.IsArray(target)
	merged := e.NewObject()
	if list {
		merged = e.NewArray()
	}
	e.CopyProperties(merged, target)
	for _, key := range e.ListStringKeys(source) {
		own := e.GetByKey(target, key)
		part := e.GetByKey(source, key)
		if e.shouldMerge(own, part, list) {
			part = e.mergeProperties(own, part, depth+1)
		}
		e.DefineByKey(merged, key, part)
	}
	return merged
}

// shouldMerge reports whether part, a property matcher, is merged recursively into own rather than replacing it. It
// reproduces a quirk of both runners that stored snapshots depend on: in an array, the fields of an asymmetric matcher are
// merged into an object.
func (e *Expect) shouldMerge(own, part goja.Value, inList bool) bool {
	switch {
	case ecma.AsObject(part) == nil || ecma.AsObject(own) == nil:
		return false
	case ecma.IsArray(part), !ecma.Get(part, "$$typeof").ToBoolean():
		return e.IsJest() || ecma.IsArray(part) || ecma.ClassTag(part) == "Object"
	case !inList || ecma.IsArray(own):
		return false
	case e.IsJest():
		return !strings.HasPrefix(ecma.ConstructorName(part), "Any")
	}
	return ecma.ClassTag(own) == "Object"
}

// getSnapshotState returns the object through which custom matchers, such as those built on jest-snapshot, access snapshots.
func (e *Expect) getSnapshotState() goja.Value {
	return e.getOrCreateExport("snapshotState", func() goja.Value {
		options := e.options.Snapshots.Options()
		update := map[snapshot.Update]string{snapshot.UpdateNew: "new", snapshot.UpdateNone: "none", snapshot.UpdateAll: "all"}[options.Update]
		state := e.NewRecord("snapshotPath", options.Path, "_snapshotPath", options.Path, "snapshotUpdateState", update, "_updateSnapshot", update,
			"expand", e.Expand, "added", 0, "matched", 0, "unmatched", 0, "updated", 0, "_counters", e.Construct(e.Intrinsic("Map")))
		e.DefineMethod(state, "match", 1, func(call goja.FunctionCall) goja.Value {
			request := call.Argument(0)
			assertion := snapshotCall{test: e.getCurrentTest(), value: ecma.Get(request, "received"), name: ecma.Get(request, "testName").String()}
			if ecma.Get(request, "isInline").ToBoolean() {
				assertion.inline = e.newInlineSnapshot("a custom matcher", ecma.Get(request, "inlineSnapshot"), nil)
			}
			outcome := e.matchSnapshot(assertion)
			result := e.NewRecord("actual", outcome.text, "count", outcome.Count, "key", outcome.Key, "pass", outcome.Pass)
			if outcome.Found {
				ecma.Define(result, "expected", e.NewString(outcome.Expected))
			}
			return result
		})
		return state
	})
}
