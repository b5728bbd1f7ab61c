package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const errorMessageFixtures = `"use strict";
	let missing; const nothing = null, key = "k", getNull = () => null, object = { nothing, inner: {} };
	class Account { get balance() { return 1 } }
	const frozen = Object.freeze({ a: 1 }), frozenArray = Object.freeze([2, 1]);`

var _ = DescribeTable("an error has V8's message", matchesNode, func(statement, expected string) {
	script := errorMessageFixtures + "\ntry { (() => { " + statement + " })() } catch (error) { console.log(error['message']) }"
	Expect(tree{"main.cjs": script}.runAndGetOutput("./main.cjs")).To(Equal([]string{expected}))
},
	EntryDescription("%[1]s"),
	Entry(nil, "nothing.x", "Cannot read properties of null (reading 'x')"),
	Entry(nil, "missing.x", "Cannot read properties of undefined (reading 'x')"),
	Entry(nil, "nothing[key]", "Cannot read properties of null (reading 'k')"),
	Entry(nil, "nothing[missing]", "Cannot read properties of null (reading 'undefined')"),
	Entry(nil, "missing[nothing]", "Cannot read properties of undefined (reading 'null')"),
	Entry(nil, "nothing[Symbol.species]", "Cannot read properties of null (reading 'Symbol(Symbol.species)')"),
	Entry(nil, "object.nothing.f()", "Cannot read properties of null (reading 'f')"),
	Entry(nil, "object?.nothing.x", "Cannot read properties of null (reading 'x')"),
	Entry(nil, "nothing.x += 1", "Cannot read properties of null (reading 'x')"),
	Entry(nil, "nothing.x ??= 1", "Cannot read properties of null (reading 'x')"),
	Entry(nil, "nothing.x = missing", "Cannot set properties of null (setting 'x')"),
	Entry(nil, "missing.x = nothing", "Cannot set properties of undefined (setting 'x')"),
	Entry(nil, "nothing[key] = 1", "Cannot set properties of null (setting 'k')"),
	Entry(nil, "delete nothing.x", "Cannot convert undefined or null to object"),
	Entry(nil, "(class { static #p; static read(o) { o.#p } }).read(null)", "Cannot read properties of null (reading '#p')"),
	Entry(nil, `eval("nothing.x")`, "Cannot read properties of null (reading 'x')"),
	Entry(nil, "const { a } = nothing", "Cannot destructure property 'a' of 'nothing' as it is null."),
	Entry(nil, "const { a: b } = getNull()", "Cannot destructure property 'a' of 'getNull(...)' as it is null."),
	Entry(nil, "const { a } = object, { b } = object.absent", "Cannot destructure property 'b' of 'object.absent' as it is undefined."),
	Entry(nil, "const { a = 1 } = nothing", "Cannot read properties of null (reading 'a')"),
	Entry(nil, "const { ...rest } = missing", "Cannot destructure 'missing' as it is undefined."),
	Entry(nil, "const { nothing: { a } } = object", "Cannot read properties of null (reading 'a')"),
	Entry(nil, "const { inner: { a } } = missing", "Cannot destructure property 'inner' of 'missing' as it is undefined."),
	Entry(nil, "(({ a }) => {})()", "Cannot destructure property 'a' of 'undefined' as it is undefined."),
	Entry(nil, "(function ({ a }, { b }) {})({}, null)", "Cannot destructure property 'b' of 'object null' as it is null."),
	Entry(nil, "for (const { a } of [null]);", "Cannot destructure property 'a' of '.for' as it is null."),
	Entry(nil, "const [a] = missing", "missing is not iterable"),
	Entry(nil, "const [a] = getNull()", "getNull is not a function or its return value is not iterable"),
	Entry(nil, "const [a] = object.nothing", "object null is not iterable (cannot read property Symbol(Symbol.iterator))"),
	Entry(nil, "[...object, ...nothing]", "object is not iterable"),
	Entry(nil, "[...[], ...nothing]", "nothing is not iterable"),
	Entry(nil, "getNull(...nothing)", "nothing is not iterable (cannot read property null)"),
	Entry(nil, "for (const a of object.nothing);", "object.nothing is not iterable"),
	Entry(nil, "Array.from(nothing)", "object null is not iterable (cannot read property Symbol(Symbol.iterator))"),
	Entry(nil, "new Set(1)", "number 1 is not iterable (cannot read property Symbol(Symbol.iterator))"),
	Entry(nil, "missing()", "missing is not a function"),
	Entry(nil, "object.inner.f()", "object.inner.f is not a function"),
	Entry(nil, "object[key]()", "object[key] is not a function"),
	Entry(nil, "getNull()()", "getNull(...) is not a function"),
	Entry(nil, `Object(1, ")").f()`, "Object(...).f is not a function"),
	Entry(nil, "object?.f()", "object?.f is not a function"),
	Entry(nil, "new object.inner(1)", "object.inner is not a constructor"),
	Entry(nil, "Account()", "Class constructor Account cannot be invoked without 'new'"),
	Entry(nil, "Account.call({})", "Class constructor Account cannot be invoked without 'new'"),
	Entry(nil, "[1].map(nothing)", "object null is not a function"),
	Entry(nil, "new Promise(missing)", "Promise resolver undefined is not a function"),
	Entry(nil, "object instanceof missing", "Right-hand side of 'instanceof' is not an object"),
	Entry(nil, "key in nothing", "Cannot use 'in' operator to search for 'k' in null"),
	Entry(nil, "class A extends object {}", "Class extends value #<Object> is not a constructor or null"),
	Entry(nil, `"".trim.call(null)`, "String.prototype.trim called on null or undefined"),
	Entry(nil, "Reflect.ownKeys(null)", "Reflect.ownKeys called on non-object"),
	Entry(nil, "frozen.a = 2", "Cannot assign to read only property 'a' of object '#<Object>'"),
	Entry(nil, "new Account().balance = 2", "Cannot set property balance of #<Account> which has only a getter"),
	Entry(nil, "Object.assign(new Account(), { balance: 2 })", "Cannot set property balance of #<Account> which has only a getter"),
	Entry(nil, "Object.freeze(Object.assign(new Account(), { id: 1 })).id++", "Cannot assign to read only property 'id' of object '#<Account>'"),
	Entry(nil, "frozenArray[frozenArray.length - 1] = 0", "Cannot assign to read only property '1' of object '[object Array]'"),
	Entry(nil, "frozenArray.sort()", "Cannot assign to read only property '0' of object '[object Array]'"),
	Entry(nil, "delete frozenArray[0]", "Cannot delete property '0' of [object Array]"),
	Entry(nil, "key.x = 1", "Cannot create property 'x' on string 'k'"),
	Entry(nil, "new DataView(new ArrayBuffer(1)).getInt32(0)", "Offset is outside the bounds of the DataView"),
	Entry(nil, "new Uint8Array(-1)", "Invalid typed array length: -1"),
	Entry(nil, "new Uint8Array(1).set([1, 2])", "offset is out of bounds"),
	Entry(nil, `throw new TypeError("Value is not object coercible")`, "Value is not object coercible"),
	Entry(nil, `new RegExp("(?i)a")`, "Invalid regular expression: /(?i)a/: Invalid group"),
	Entry(nil, `new RegExp("(?>a)")`, "Invalid regular expression: /(?>a)/: Invalid group"),
	Entry(nil, `new RegExp("(?#a)")`, "Invalid regular expression: /(?#a)/: Invalid group"),
	Entry(nil, `new RegExp("(?(a)b|c)")`, "Invalid regular expression: /(?(a)b|c)/: Invalid group"),
	Entry(nil, `new RegExp("(?'n'a)")`, "Invalid regular expression: /(?'n'a)/: Invalid group"),
	Entry(nil, `new RegExp("(?x:a)")`, "Invalid regular expression: /(?x:a)/: Invalid group"),
	Entry(nil, `new RegExp("(?ii:a)")`, "Invalid regular expression: /(?ii:a)/: Repeated flag in flag group"),
	Entry(nil, `new RegExp("(?-:a)")`, "Invalid regular expression: /(?-:a)/: Invalid flag group"),
	Entry(nil, `new RegExp("[^](?i)")`, "Invalid regular expression: /[^](?i)/: Invalid group"),
)

var _ = DescribeTable("toThrow accepts only the message that V8 has", func(project func(string) tree) {
	report := project(`"use strict"; const nothing = null, fixed = { get y() { return 1 } };
		test("null", () => expect(() => nothing.x).toThrow("Cannot read properties of null (reading 'x')"));
		test("getter", () => expect(() => { fixed.y = 2 }).toThrow(/Cannot set property y/));
		test("undefined for null", () => expect(() => nothing.x).toThrow("Cannot read properties of undefined"));
		test("null for undefined", () => expect(() => fixed.z.x).toThrow("Cannot read properties of null"));
		test("read only for getter", () => expect(() => { fixed.y = 2 }).toThrow("read only"));`,
	).runSuite()
	Expect(report.collectStatuses()).To(Equal(statusMap{
		"null": "passed", "getter": "passed", "undefined for null": "failed", "null for undefined": "failed", "read only for getter": "failed",
	}))
	report.expectFailures(failureMap{
		"undefined for null": "of null (reading", "null for undefined": "of undefined (reading", "read only for getter": "Cannot set property y",
	})
}, Entry("in Jest", createJestFile), Entry("in Vitest", createVitestFile))
