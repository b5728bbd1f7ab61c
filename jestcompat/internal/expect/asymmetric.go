package expect

import (
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// asymmetricKind defines a class of asymmetric matchers, such as expect.any. Only match is a required function.
type asymmetricKind struct {
	// className is the constructor's name. label and inverseLabel are the results of toString. A kind without an
	// inverseLabel is not available on expect.not.
	className, label, inverseLabel string
	// getExpectedType returns the type of the values that can match.
	getExpectedType func(m asymmetricMatcher) string
	// initSample validates the factory's arguments and returns the sample, which defaults to the first argument.
	initSample func(m asymmetricMatcher, arguments jsvalue.Arguments) goja.Value
	// accepts is a precondition: if it returns false, neither the matcher nor its inverse matches other.
	accepts func(m asymmetricMatcher, other goja.Value) bool
	match   func(m asymmetricMatcher, other goja.Value) bool
	// describe returns the text with which the matcher is printed.
	describe func(m asymmetricMatcher) string
	// isAvailable reports whether the realm's dialect has this kind. If it is nil, every dialect does.
	isAvailable func(r *jsvalue.Realm) bool
}

// asymmetricMatcher is an instance of a kind.
type asymmetricMatcher struct {
	*equality.Comparer
	kind   *asymmetricKind
	object *goja.Object
	// mode is how the matcher compares nested values.
	mode equality.Mode
}

// sample returns the value that the matcher was created with.
func (m asymmetricMatcher) sample() goja.Value { return ecma.Get(m.object, "sample") }

// isInverse reports whether the matcher came from expect.not.
func (m asymmetricMatcher) isInverse() bool { return ecma.Get(m.object, "inverse").ToBoolean() }

// label returns the matcher's name.
func (m asymmetricMatcher) label() string {
	if m.isInverse() {
		return m.kind.inverseLabel
	}
	return m.kind.label
}

var asymmetricPrototypesSlot = engine.NewRealmSlot[map[*asymmetricKind]*goja.Object]()

func (k *asymmetricKind) getPrototype(c *equality.Comparer) *goja.Object {
	prototypes := asymmetricPrototypesSlot.GetOrCreate(c.VM, func() map[*asymmetricKind]*goja.Object { return map[*asymmetricKind]*goja.Object{} })
	if prototypes[k] == nil {
		prototypes[k] = k.newPrototype(c)
	}
	return prototypes[k]
}

// newFactory returns the JavaScript function, such as expect.any, that creates matchers of this kind.
func (k *asymmetricKind) newFactory(c *equality.Comparer, name string, inverse bool) goja.Value {
	return c.NewFunction(name, 1, func(call goja.FunctionCall) goja.Value {
		m := asymmetricMatcher{Comparer: c, kind: k, object: c.CreateObject(k.getPrototype(c))}
		ecma.Define(m.object, "$$typeof", c.SymbolFor("jest.asymmetricMatcher"))
		sample := call.Argument(0)
		if k.initSample != nil {
			sample = k.initSample(m, call.Arguments)
		}
		ecma.Define(m.object, "sample", sample)
		ecma.Define(m.object, "inverse", c.ToValue(inverse))
		return m.object
	})
}

func (k *asymmetricKind) newPrototype(c *equality.Comparer) *goja.Object {
	prototype := c.NewObject()
	addMethod := func(name string, body func(m asymmetricMatcher, call goja.FunctionCall) any) {
		ecma.DefineHidden(prototype, name, c.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
			return c.ToValue(body(asymmetricMatcher{Comparer: c, kind: k, object: call.This.ToObject(c.Runtime)}, call))
		}))
	}
	class := c.NewFunction(k.className, 1, func(goja.FunctionCall) goja.Value { panic(c.NewTypeError("Illegal constructor")) })
	ecma.DefineHidden(class, "prototype", prototype)
	ecma.DefineHidden(prototype, "constructor", class)
	addMethod("toString", func(m asymmetricMatcher, _ goja.FunctionCall) any { return m.label() })
	addMethod("asymmetricMatch", func(m asymmetricMatcher, call goja.FunctionCall) any {
		m.mode.Testers = c.Testers
		if ecma.IsArray(call.Argument(1)) {
			m.mode = c.ParseTesterList(call.Argument(1))
		}
		other := call.Argument(0)
		return (k.accepts == nil || k.accepts(m, other)) && k.match(m, other) != m.isInverse()
	})
	if k.getExpectedType != nil {
		addMethod("getExpectedType", func(m asymmetricMatcher, _ goja.FunctionCall) any { return k.getExpectedType(m) })
	}
	if k.describe != nil {
		addMethod("toAsymmetricMatcher", func(m asymmetricMatcher, _ goja.FunctionCall) any { return k.describe(m) })
	}
	return prototype
}

// returnTypeName returns a getExpectedType function that always returns name.
func returnTypeName(name string) func(asymmetricMatcher) string {
	return func(asymmetricMatcher) string { return name }
}

// asymmetricKinds holds the built-in kinds, by the name of their factory on expect.
var asymmetricKinds = map[string]*asymmetricKind{
	"any": {
		className: "Any", label: "Any", match: matchAny,
		initSample: func(m asymmetricMatcher, a jsvalue.Arguments) goja.Value {
			m.throwUnless(!goja.IsUndefined(a.At(0)), "TypeError",
				"any() expects to be passed a constructor function. Please pass one or use anything() to match any object.")
			return a.At(0)
		},
		getExpectedType: func(m asymmetricMatcher) string {
			if m.isBasicClass() {
				return strings.ToLower(m.sampleClassName())
			}
			return m.sampleClassName()
		},
		describe: func(m asymmetricMatcher) string { return "Any<" + m.sampleClassName() + ">" },
	},
	"anything": {
		className: "Anything", label: "Anything", describe: asymmetricMatcher.label,
		match: func(_ asymmetricMatcher, other goja.Value) bool { return !ecma.IsNullish(other) },
	},
	"arrayContaining": {
		className: "ArrayContaining", label: "ArrayContaining", inverseLabel: "ArrayNotContaining", getExpectedType: returnTypeName("array"), match: matchArrayContaining,
	},
	"arrayOf": {
		className: "ArrayOf", label: "ArrayOf", inverseLabel: "NotArrayOf", getExpectedType: returnTypeName("array"),
		isAvailable: func(r *jsvalue.Realm) bool { return r.Has(dialect.ArrayOfMatcher) },
		match: func(m asymmetricMatcher, other goja.Value) bool {
			return ecma.IsArray(other) &&
				!slices.ContainsFunc(ecma.ListElements(other), func(item goja.Value) bool { return !m.EqualInMode(m.sample(), item, m.mode) })
		},
	},
	"objectContaining": {
		className: "ObjectContaining", label: "ObjectContaining", inverseLabel: "ObjectNotContaining", getExpectedType: returnTypeName("object"), match: matchObjectContaining,
		accepts: func(m asymmetricMatcher, other goja.Value) bool {
			m.requireSample(ecma.TypeOf(m.sample()) == "object", "an object")
			return !m.Has(dialect.ObjectContainingRequiresObject) || ecma.TypeOf(other) == "object" && !ecma.IsArray(other)
		},
	},
	"stringContaining": {
		className: "StringContaining", label: "StringContaining", inverseLabel: "StringNotContaining", getExpectedType: returnTypeName("string"),
		initSample: func(m asymmetricMatcher, a jsvalue.Arguments) goja.Value {
			m.throwUnless(ecma.ClassTag(a.At(0)) == "String", "Error", "Expected is not a string")
			return a.At(0)
		},
		match: func(m asymmetricMatcher, other goja.Value) bool {
			return ecma.ClassTag(other) == "String" && m.IncludesSubstring(other, m.sample())
		},
	},
	"stringMatching": {
		className: "StringMatching", label: "StringMatching", inverseLabel: "StringNotMatching", getExpectedType: returnTypeName("string"),
		initSample: func(m asymmetricMatcher, a jsvalue.Arguments) goja.Value {
			tag := ecma.ClassTag(a.At(0))
			m.throwUnless(tag == "String" || tag == "RegExp", "Error", "Expected is not a String or a RegExp")
			return m.Construct(m.Intrinsic("RegExp"), a.At(0))
		},
		match: func(m asymmetricMatcher, other goja.Value) bool {
			return ecma.ClassTag(other) == "String" && m.Invoke(m.sample(), "test", other).ToBoolean()
		},
	},
	"closeTo": {
		className: "CloseTo", label: "NumberCloseTo", inverseLabel: "NumberNotCloseTo", getExpectedType: returnTypeName("number"),
		initSample: func(m asymmetricMatcher, a jsvalue.Arguments) goja.Value {
			precision := m.OrDefault(a.At(1), defaultPrecision)
			m.throwUnless(ecma.ClassTag(a.At(0)) == "Number", "Error", "Expected is not a Number")
			m.throwUnless(ecma.ClassTag(precision) == "Number", "Error", "Precision is not a Number")
			ecma.Define(m.object, "precision", precision)
			return a.At(0)
		},
		accepts: func(_ asymmetricMatcher, other goja.Value) bool { return ecma.ClassTag(other) == "Number" },
		match: func(m asymmetricMatcher, other goja.Value) bool {
			difference, tolerance := measureDistance(m.sample(), other, ecma.Get(m.object, "precision"))
			return difference < tolerance
		},
		describe: func(m asymmetricMatcher) string {
			digits := ecma.Get(m.object, "precision").String() + " digit"
			if digits != "1 digit" {
				digits += "s"
			}
			return m.label() + " " + m.sample().String() + " (" + digits + ")"
		},
	},
	"schemaMatching": {
		className: "SchemaMatching", label: "SchemaMatching", inverseLabel: "SchemaNotMatching", getExpectedType: returnTypeName("object"), describe: asymmetricMatcher.label,
		isAvailable: func(r *jsvalue.Realm) bool { return r.Has(dialect.SchemaMatcher) },
		initSample: func(m asymmetricMatcher, a jsvalue.Arguments) goja.Value {
			m.throwUnless(ecma.HasMethod(ecma.Get(a.At(0), "~standard"), "validate"), "TypeError", "SchemaMatching expected to receive a Standard Schema.")
			return a.At(0)
		},
		match: func(m asymmetricMatcher, other goja.Value) bool {
			result := m.Invoke(ecma.Get(m.sample(), "~standard"), "validate", other)
			m.throwUnless(!ecma.IsThenable(result), "TypeError", "Async schema validation is not supported in asymmetric matchers.")
			return ecma.GetLength(m.GetByName(result, "issues")) == 0
		},
	},
}

// defaultPrecision is the default number of decimal digits that toBeCloseTo and expect.closeTo compare.
const defaultPrecision = 2

// measureDistance returns the absolute difference of a and b, and the tolerance for precision decimal digits.
func measureDistance(a, b, precision goja.Value) (difference, tolerance float64) {
	tolerance = math.Pow(10, -precision.ToFloat()) / 2
	if goja.IsInfinity(a) && a.SameAs(b) {
		return 0, tolerance
	}
	return math.Abs(a.ToFloat() - b.ToFloat()), tolerance
}

func (m asymmetricMatcher) throwUnless(ok bool, class, message string) {
	if !ok {
		m.ThrowError(class, message)
	}
}

func (m asymmetricMatcher) requireSample(ok bool, description string) {
	if !ok {
		m.ThrowError("TypeError", "You must provide "+description+" to "+m.label()+", not '"+ecma.TypeOf(m.sample())+"'.")
	}
}

func (m asymmetricMatcher) sampleClassName() string {
	if name := ecma.Get(m.sample(), "name"); name.ToBoolean() {
		return ecma.ToText(name)
	}
	return "<anonymous>"
}

var basicClasses = []string{"Array", "BigInt", "Boolean", "Function", "Number", "Object", "String", "Symbol"}

// isBasicClass reports whether the sample is one of the global constructors in basicClasses.
func (m asymmetricMatcher) isBasicClass() bool {
	name := m.sampleClassName()
	return slices.Contains(basicClasses, name) && m.GlobalObject().Get(name) == m.sample()
}

func matchAny(m asymmetricMatcher, other goja.Value) bool {
	if m.isBasicClass() {
		name := strings.ToLower(m.sampleClassName())
		if same := ecma.TypeOf(other) == name; same || name == "object" {
			return same
		}
	}
	return m.IsInstanceOf(other, m.sample())
}

func matchArrayContaining(m asymmetricMatcher, other goja.Value) bool {
	m.requireSample(ecma.IsArray(m.sample()), "an array")
	var candidates []goja.Value
	if ecma.IsArray(other) {
		candidates = ecma.ListElements(other)
	}
	for _, item := range ecma.ListElements(m.sample()) {
		if !slices.ContainsFunc(candidates, func(candidate goja.Value) bool { return m.EqualInMode(item, candidate, m.mode) }) {
			return false
		}
	}
	return true
}

func matchObjectContaining(m asymmetricMatcher, other goja.Value) bool {
	sample := m.sample().ToObject(m.Runtime)
	for _, key := range m.ListKeys(sample) {
		if !other.ToBoolean() || !m.HasKey(other, key) || !m.EqualInMode(m.GetByKey(sample, key), m.GetByKey(other, key), m.mode) {
			return false
		}
	}
	return true
}

// newCustomAsymmetricKind returns the kind of a variadic matcher, whose sample is the array of its arguments.
func newCustomAsymmetricKind(name string, match func(m asymmetricMatcher, other goja.Value) bool) *asymmetricKind {
	return &asymmetricKind{
		className: "CustomMatcher", label: name, inverseLabel: "not." + name, getExpectedType: returnTypeName("any"), match: match,
		initSample: func(m asymmetricMatcher, arguments jsvalue.Arguments) goja.Value {
			return ecma.NewArray(m.Runtime, arguments)
		},
		describe: func(m asymmetricMatcher) string {
			var arguments []string
			for _, argument := range ecma.ListElements(m.sample()) {
				if m.IsVitest() {
					argument = m.ToValue(pretty.Stringify(m.Realm, argument, pretty.MessageOptions(m.Realm)))
				}
				arguments = append(arguments, ecma.ToText(argument))
			}
			return m.label() + "<" + strings.Join(arguments, ", ") + ">"
		},
	}
}
