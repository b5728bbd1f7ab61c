package ecma_test

import (
	"fmt"
	"testing"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

func newRealm(t *testing.T) *ecma.Realm {
	t.Helper()
	if err := private.Check(); err != nil {
		t.Fatal(err)
	}
	return new(ecma.NewRealm(goja.New()))
}

func evaluateExpression(t *testing.T, realm *ecma.Realm, expression string) goja.Value {
	t.Helper()
	value, err := realm.RunString("(" + expression + ")")
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// The expected typeof, tag and IsArray are the results of JavaScript's own operations on the same value.
func TestClassification(t *testing.T) {
	realm := newRealm(t)
	classify := evaluateExpression(t, realm, `value => [typeof value, Object.prototype.toString.call(value).slice(8, -1), Array.isArray(value)].join(" ")`)
	for expression, expectedKind := range map[string]ecma.Kind{
		`undefined`:                        ecma.KindPrimitive,
		`null`:                             ecma.KindPrimitive,
		`false`:                            ecma.KindPrimitive,
		`1n`:                               ecma.KindPrimitive,
		`Symbol()`:                         ecma.KindPrimitive,
		`[]`:                               ecma.KindArray,
		`class {}`:                         ecma.KindFunction,
		`new Date()`:                       ecma.KindDate,
		`new (class extends Map {})()`:     ecma.KindMap,
		`new String("")`:                   ecma.KindBoxed,
		`new Uint8Array()`:                 ecma.KindTypedArray,
		`new Proxy([], {})`:                ecma.KindProxy,
		`Object.create(Error.prototype)`:   ecma.KindObject,
		`{ [Symbol.toStringTag]: "Date" }`: ecma.KindObject,
	} {
		value := evaluateExpression(t, realm, expression)
		if actual := ecma.KindOf(value); actual != expectedKind {
			t.Errorf("KindOf(%s) = %d, expected %d", expression, actual, expectedKind)
		}
		actual := fmt.Sprintln(ecma.TypeOf(value), ecma.ClassTag(value), ecma.IsArray(value))
		if expected := realm.Call(classify, nil, value).String() + "\n"; actual != expected {
			t.Errorf("%s is classified as %q, expected %q", expression, actual, expected)
		}
	}
}

func TestIsArrayIndex(t *testing.T) {
	for name, expected := range map[string]bool{
		"0": true, "10": true, "4294967294": true,
		"": false, "01": false, "-1": false, "+1": false, "1.5": false, "4294967295": false, "length": false,
	} {
		if actual := ecma.IsArrayIndex(name); actual != expected {
			t.Errorf("IsArrayIndex(%q) = %t, expected %t", name, actual, expected)
		}
	}
}

func TestToString(t *testing.T) {
	realm := newRealm(t)
	for expression, expected := range map[string]string{
		`-0`:                           "0",
		`[1, [2]]`:                     "1,2",
		`{ toString: () => 1n }`:       "1",
		`Symbol()`:                     "TypeError: Cannot convert a Symbol value to a string",
		`{ toString: () => Symbol() }`: "TypeError: Cannot convert a Symbol value to a string",
	} {
		value := evaluateExpression(t, realm, expression)
		var actual string
		thrown := realm.Catch(func() { actual = realm.ToString(value) })
		if thrown != nil {
			actual = thrown.String()
		}
		if actual != expected {
			t.Errorf("ToString(%s) = %q, expected %q", expression, actual, expected)
		}
	}
}

func TestDefineLazy(t *testing.T) {
	for _, c := range []struct {
		name, statements, expected string
		expectedCreateCount        int
	}{
		{"creates the value once", `object.lazy; return object.lazy`, "created", 1},
		{"becomes a data property", `object.lazy; return Object.getOwnPropertyDescriptor(object, "lazy").value`, "created", 1},
		{"is replaced by an assignment", `object.lazy = "assigned"; return object.lazy`, "assigned", 0},
		{"is readable on a frozen object", `Object.freeze(object).lazy; return object.lazy`, "created", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			realm := newRealm(t)
			object := realm.NewObject()
			createCount := 0
			realm.DefineLazy(object, "lazy", true, func() goja.Value {
				createCount++
				return realm.ToValue("created")
			})
			actual := realm.Call(evaluateExpression(t, realm, "object => {"+c.statements+"}"), nil, object).String()
			if actual != c.expected || createCount != c.expectedCreateCount {
				t.Errorf("returned %q after %d calls of create, expected %q after %d", actual, createCount, c.expected, c.expectedCreateCount)
			}
		})
	}
}
