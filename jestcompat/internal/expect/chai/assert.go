package chai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// assertFunction is a function of the assert interface. Its first argument is the subject.
type assertFunction func(l *Library, args arguments) goja.Value

// newChainAssert returns an assert function that runs chain, a space-separated list of members. The last member takes
// arity arguments, which may be followed by a message.
func newChainAssert(chain string, arity int) assertFunction {
	return func(l *Library, args arguments) goja.Value {
		operands := make(arguments, arity)
		for i := range operands {
			operands[i] = args.At(1 + i)
		}
		l.NewAssertion(args.At(0), args.At(1+arity)).runChain(chain, operands...)
		return goja.Undefined()
	}
}

// newFixedOperandAssert is [newChainAssert] with operand as the only argument of the last member.
func newFixedOperandAssert(chain string, operand any) assertFunction {
	return func(l *Library, args arguments) goja.Value {
		l.NewAssertion(args.At(0), args.At(1)).runChain(chain, l.ToValue(operand))
		return goja.Undefined()
	}
}

// runChain reads each of the space-separated members in chain. If there are operands, it calls the last member with them.
func (a *Assertion) runChain(chain string, operands ...goja.Value) *Assertion {
	list := strings.Fields(chain)
	for i, member := range list {
		if i == len(list)-1 && len(operands) > 0 {
			a.CallBuiltin(member, operands...)
		} else {
			builtinMembers[member].Get(a)
		}
	}
	return a
}

func newLooseEqualityAssert(equal bool, phrase string) assertFunction {
	return func(l *Library, args arguments) goja.Value {
		l.NewAssertion(args.At(0), args.At(2)).Assert(args.At(0).Equals(args.At(1)) == equal, NewToNotMessage(phrase).WithValues(args.At(1), nil))
		return goja.Undefined()
	}
}

func newThrowAssert(chain string) assertFunction {
	return func(l *Library, args arguments) goja.Value {
		return l.NewAssertion(args.At(0), args.At(3)).runChain(chain, args.At(1), args.At(2)).Subject
	}
}

// newChangeAssert returns an assert function about a change of a property or of a getter function's result. deltaChain, if
// not empty, asserts the size of the change.
func newChangeAssert(chain, deltaChain string) assertFunction {
	return func(l *Library, args arguments) goja.Value {
		// The property name is optional if the observed value is a getter function.
		if ecma.IsCallable(args.At(1)) && len(args) <= 3+min(len(deltaChain), 1) {
			args = slices.Insert(slices.Clone(args), 2, goja.Undefined())
		}
		if deltaChain == "" {
			l.NewAssertion(args.At(0), args.At(3)).runChain(chain, args.At(1), args.At(2))
		} else {
			l.NewAssertion(args.At(0), args.At(4)).runChain(chain, args.At(1), args.At(2)).runChain(deltaChain, args.At(3))
		}
		return goja.Undefined()
	}
}

// NewFailFunction returns the function fail, whose message defaults to fallback.
func (l *Library) NewFailFunction(fallback string) goja.Value {
	return l.NewFunction("fail", 1, func(call goja.FunctionCall) goja.Value {
		args := arguments(call.Arguments)
		if len(args) < 2 {
			args = arguments{goja.Undefined(), goja.Undefined(), args.At(0)}
		}
		message := cmp.Or(l.NewAssertion(args[0], args.At(2)).Message, fallback)
		panic(l.NewAssertionError(message, l.NewRecord("actual", args[0], "expected", args[1], "operator", args.At(3))))
	})
}

func assertOperator(l *Library, args arguments) goja.Value {
	x := args.At(0)
	y := args.At(2)
	a := l.NewAssertion(args.At(0), args.At(3))
	var pass bool
	switch symbol := args.At(1).String(); symbol {
	case "==", "!=":
		pass = x.Equals(y) == (symbol == "==")
	case "===", "!==":
		pass = x.StrictEquals(y) == (symbol == "===")
	case "<", "<=", ">", ">=":
		pass = l.CompareWithOperator(x, symbol, y)
	default:
		a.Fail(`Invalid operator "` + symbol + `"`)
	}
	a.Assert(pass, NewToNotMessage("be "+args.At(1).String()+" "+l.Inspect(y)))
	return goja.Undefined()
}

// assertFunctions holds the functions of the assert interface, by name.
var assertFunctions = func() map[string]assertFunction {
	table := map[string]assertFunction{
		"equal": newLooseEqualityAssert(true, "equal #{exp}"), "notEqual": newLooseEqualityAssert(false, "not equal #{exp}"),
		"throws throw Throw": newThrowAssert("throw"), "doesNotThrow": newThrowAssert("not throw"),
		"isAbove": newChainAssert("above", 1), "isAtLeast": newChainAssert("least", 1), "isBelow": newChainAssert("below", 1), "isAtMost": newChainAssert("most", 1),
		"isTrue": newChainAssert("true", 0), "isNotTrue": newFixedOperandAssert("not equal", true),
		"isFalse": newChainAssert("false", 0), "isNotFalse": newFixedOperandAssert("not equal", false),
		"isNull": newFixedOperandAssert("equal", goja.Null()), "isNotNull": newFixedOperandAssert("not equal", goja.Null()),
		"isUndefined": newFixedOperandAssert("equal", goja.Undefined()), "isDefined": newFixedOperandAssert("not equal", goja.Undefined()),
		"isFinite": newChainAssert("finite", 0), "isIterable": newChainAssert("iterable", 0),
		"lengthOf": newChainAssert("lengthOf", 1), "oneOf": newChainAssert("oneOf", 1), "closeTo approximately": newChainAssert("closeTo", 2),
		"containsAllKeys": newChainAssert("contain all keys", 1), "containsAllDeepKeys": newChainAssert("contain all deep keys", 1),
		"doesNotDecreaseBy": newChangeAssert("not decrease", "by"),
		"operator":          assertOperator,
		"fail": func(l *Library, args arguments) goja.Value {
			return l.Call(l.NewFailFunction("assert.fail()"), nil, args...)
		},
		"ifError": func(_ *Library, args arguments) goja.Value {
			if args.At(0).ToBoolean() {
				panic(args.At(0))
			}
			return goja.Undefined()
		},
	}
	addWithNegation := func(name, opposite, chain string, arity int) {
		table[name], table[opposite] = newChainAssert(chain, arity), newChainAssert("not "+chain, arity)
	}
	capitalize := func(name string) string { return strings.ToUpper(name[:1]) + name[1:] }
	for _, member := range []string{"ok", "extensible", "sealed", "frozen", "empty"} {
		addWithNegation(member+" is"+capitalize(member), "not"+capitalize(member)+" isNot"+capitalize(member), member, 0)
	}
	addWithNegation("isNaN", "isNotNaN", "NaN", 0)
	addWithNegation("isNumeric", "isNotNumeric", "numeric", 0)
	addWithNegation("isCallable isFunction", "isNotCallable isNotFunction", "callable", 0)
	addWithNegation("exists", "notExists", "exist", 0)
	addWithNegation("deepEqual deepStrictEqual", "notDeepEqual", "eql", 1)
	addWithNegation("containSubset containsSubset", "doesNotContainSubset", "containSubset", 1)
	for _, kind := range []string{"Object", "Array", "String", "Number", "Boolean"} {
		table["is"+kind], table["isNot"+kind] = newFixedOperandAssert("a", kind), newFixedOperandAssert("not a", kind)
	}
	for name, chain := range map[string]string{
		"AnyKeys": "any keys", "AllKeys": "all keys", "AnyDeepKeys": "any deep keys", "AllDeepKeys": "all deep keys",
	} {
		addWithNegation("has"+name, "doesNotHave"+name, chain, 1)
	}
	for name, chain := range map[string]string{
		"strictEqual": "equal", "typeOf": "a", "instanceOf": "instanceOf", "match": "match",
		"include": "include", "deepInclude": "deep include", "nestedInclude": "nested include", "ownInclude": "own include",
		"deepNestedInclude": "deep nested include", "deepOwnInclude": "deep own include",
		"property": "property", "ownProperty": "own property", "nestedProperty": "nested property",
		"sameMembers": "members", "sameDeepMembers": "deep members",
		"sameOrderedMembers": "ordered members", "sameDeepOrderedMembers": "deep ordered members",
		"includeMembers": "include members", "includeDeepMembers": "include deep members",
		"includeOrderedMembers": "include ordered members", "includeDeepOrderedMembers": "include deep ordered members",
	} {
		addWithNegation(name, "not"+capitalize(name), chain, 1)
	}
	for name, chain := range map[string]string{
		"propertyVal": "property", "deepPropertyVal": "deep property", "ownPropertyVal": "own property",
		"deepOwnPropertyVal": "deep own property", "nestedPropertyVal": "nested property", "deepNestedPropertyVal": "deep nested property",
	} {
		addWithNegation(name, "not"+capitalize(name), chain, 2)
	}
	for _, verb := range []string{"change", "increase", "decrease"} {
		table[verb+"s"], table["doesNot"+capitalize(verb)] = newChangeAssert(verb, ""), newChangeAssert("not "+verb, "")
		table[verb+"sBy"], table[verb+"sButNotBy"] = newChangeAssert(verb, "by"), newChangeAssert(verb, "not by")
	}
	return ExpandAliases(table)
}()

// AssertInterface returns Chai's assert.
func (l *Library) AssertInterface() goja.Value {
	if l.assertInterface == nil {
		assert := l.NewFunction("assert", 2, func(call goja.FunctionCall) goja.Value {
			if !call.Argument(0).ToBoolean() {
				panic(l.NewAssertionError(l.resolveMessage(call.Argument(1)), goja.Undefined()))
			}
			return goja.Undefined()
		})
		l.insertPrototype(assert, ecma.NewLazyObject(l.Runtime, assertFunctions, func(name string, run assertFunction) goja.Value {
			return l.NewFunction(name, 2, func(call goja.FunctionCall) goja.Value { return run(l, call.Arguments) })
		}))
		l.assertInterface = assert
	}
	return l.assertInterface
}
