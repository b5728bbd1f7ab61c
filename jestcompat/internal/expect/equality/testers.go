package equality

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file connects comparisons to JavaScript code: equality testers, asymmetric matchers and this.equals.

// runTesters returns the first result of mode.Testers that is not undefined. decided is false if there is none.
func (c *Comparer) runTesters(a, b goja.Value, mode Mode) (equal, decided bool) {
	if len(mode.Testers) == 0 {
		return false, false
	}
	list := c.NewTesterList(mode)
	for _, tester := range mode.Testers {
		if result := c.Call(tester, c.testerContext(), a, b, list); !goja.IsUndefined(result) {
			return result.ToBoolean(), true
		}
	}
	return false, false
}

// MatchAsymmetric reports whether the asymmetric matcher accepts value. Since version 4, Vitest passes it the testers of mode.
func (c *Comparer) MatchAsymmetric(matcher, value goja.Value, mode Mode) bool {
	return c.callAsymmetricMatch(matcher, value, mode).ToBoolean()
}

func (c *Comparer) callAsymmetricMatch(matcher, value goja.Value, mode Mode) goja.Value {
	if !c.Has(dialect.AsymmetricMatchersReceiveTesters) {
		return c.Invoke(matcher, "asymmetricMatch", value)
	}
	if c.Has(dialect.AsymmetricMatchersOmitSubsetTester) {
		mode = mode.without(Subset)
	}
	return c.Invoke(matcher, "asymmetricMatch", value, c.NewTesterList(mode))
}

var testerNames = map[Rule]string{
	Iterables: "iterableEquality", Subset: "subsetEquality", Types: "typeEquality",
	Sparse: "sparseArrayEquality", Buffers: "arrayBufferEquality",
}

// NewTesterList converts mode to a JavaScript array of equality testers.
func (c *Comparer) NewTesterList(mode Mode) goja.Value {
	testers := slices.Clip(mode.Testers)
	for rule := Iterables; rule < Undefined; rule <<= 1 {
		if mode.Rules&rule != 0 {
			testers = append(testers, c.GetTester(rule))
		}
	}
	return ecma.NewArray(c.Runtime, testers)
}

// ParseTesterList is the inverse of [Comparer.NewTesterList].
func (c *Comparer) ParseTesterList(list goja.Value) (mode Mode) {
testers:
	for _, tester := range ecma.ListElements(list) {
		for rule, function := range c.ruleTesters {
			if tester == function {
				mode.Rules |= rule
				continue testers
			}
		}
		mode.Testers = append(mode.Testers, tester)
	}
	return mode
}

// GetTester returns the JavaScript equality tester that implements rule. Repeated calls return the same function.
func (c *Comparer) GetTester(rule Rule) goja.Value {
	if c.ruleTesters == nil {
		c.ruleTesters = map[Rule]goja.Value{}
	}
	if c.ruleTesters[rule] == nil {
		c.ruleTesters[rule] = c.NewFunction(testerNames[rule], 2, func(call goja.FunctionCall) goja.Value {
			a := call.Argument(0)
			b := call.Argument(1)
			if !c.isRuleApplicable(rule, ecma.AsObject(a), ecma.AsObject(b)) {
				return goja.Undefined()
			}
			mode := c.ParseTesterList(call.Argument(2))
			mode.Rules |= rule
			state := comparison{Comparer: c}
			return c.ToValue(state.equalToObject(a, ecma.AsObject(a), ecma.AsObject(b), mode))
		})
	}
	return c.ruleTesters[rule]
}

// isRuleApplicable reports whether rule determines the equality of x and y, either of which may be nil.
func (c *Comparer) isRuleApplicable(rule Rule, x, y *goja.Object) bool {
	switch {
	case rule == Subset:
		return c.isPattern(y)
	case x == nil || y == nil:
		return false
	case rule == Types:
		return !c.haveSameClass(x, y)
	case rule == Sparse:
		return ecma.IsArray(x) && ecma.IsArray(y)
	case rule == Buffers:
		return c.areBuffers(x, y)
	}
	return c.areIterables(x, y)
}

// EqualsFunction returns this.equals of equality testers and custom matchers.
func (c *Comparer) EqualsFunction() goja.Value { return c.testerContext().Get("equals") }

func (c *Comparer) testerContext() *goja.Object {
	if c.context == nil {
		c.context = c.NewObject()
		c.DefineMethod(c.context, "equals", 4, func(call goja.FunctionCall) goja.Value {
			mode := c.ParseTesterList(call.Argument(2))
			if call.Argument(3).ToBoolean() {
				mode.Rules |= Undefined
			}
			return c.ToValue(c.EqualInMode(call.Argument(0), call.Argument(1), mode))
		})
	}
	return c.context
}
