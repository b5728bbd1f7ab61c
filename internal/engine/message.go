package engine

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// textRule translates a message of goja for which V8's message can be derived from the text alone.
type textRule struct {
	// prefix and then rest match the whole message. The replacement may refer to the groups of rest.
	prefix      string
	rest        func() *regexp.Regexp
	replacement string
}

func newTextRule(prefix, rest, replacement string) textRule {
	return textRule{prefix, lazyregexp.New("(?s)^(?:" + rest + ")$"), replacement}
}

var textRules = []textRule{
	newTextRule("[object Object] is not extensible", ``, "#<Object> is not extensible"),
	newTextRule("Must call super constructor in derived class before ", `accessing 'this'|returning from derived constructor`,
		"Must call super constructor in derived class before accessing 'this' or returning from derived constructor"),
	newTextRule("Could not convert &{", `.*`, "Cannot convert object to primitive value"),
	newTextRule("No initial value", ``, "Reduce of empty array with no initial value"),
	newTextRule("Cannot convert ", `(-?\d[\d.e+-]*|NaN|-?Infinity) to a BigInt`, "The number $1 cannot be converted to a BigInt because it is not an integer"),
	newTextRule("toFixed() precision", `(.*)`, "toFixed() digits argument$1"),
	newTextRule("Malformed URI", ``, "URI malformed"),
	newTextRule("match timeout after ", `(\w+) on input .*`, "Regular expression too complex: a match was stopped after $1"),
	newTextRule("Index ", `\d+ is out of bounds`, "Offset is outside the bounds of the DataView"),
	newTextRule("Source is too large", ``, "offset is out of bounds"),
}

// findOperationRule returns the function that translates a message for which V8 names operands or source text, or nil.
// The function returns "" to keep the message.
func findOperationRule(message string) func(*failedOperation) string {
	hasPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(message, prefix) })
	}
	switch {
	case hasPrefix("Cannot read property '"):
		return (*failedOperation).describeNullishRead
	case message == "Cannot convert undefined or null to object":
		return (*failedOperation).describeNullishConversion
	case message == "Value is not object coercible":
		return (*failedOperation).describeNullishPattern
	case message == "object is not iterable":
		return (*failedOperation).describeNotIterable
	case hasPrefix("Object has no member '", "Value is not an object: ", "Value is not callable: ", "Value is not a constructor", "Not a function: "):
		return (*failedOperation).describeWrongType
	case hasPrefix("Expecting a function in instanceof check"):
		return func(*failedOperation) string { return "Right-hand side of 'instanceof' is not callable" }
	case hasPrefix("Class extends value is not"):
		return (*failedOperation).describeInvalidBaseClass
	case message == "Class constructor cannot be invoked without 'new'":
		return (*failedOperation).describeClassCall
	// goja's message for an element of a frozen array is empty.
	case message == "", hasPrefix("Cannot assign to read only property '", "length is not writable", "Receiver is not an object: "):
		return (*failedOperation).describeRejectedWrite
	case hasPrefix("Cannot delete property '"):
		return (*failedOperation).describeRejectedDelete
	case message == "Cannot access a variable before initialization":
		return (*failedOperation).describeUninitializedAccess
	case message == "Proxy already revoked":
		return (*failedOperation).describeRevokedProxy
	case hasPrefix("Invalid index "):
		return (*failedOperation).describeInvalidIndex
	}
	return nil
}

// translateMessage returns V8's message for the error that goja is creating.
func translateMessage(vm *VM, message goja.Value) goja.Value {
	text := message.String()
	if describe := findOperationRule(text); describe != nil {
		return vm.ToValue(cmp.Or(describe(inspectOperation(vm, text)), text))
	}
	for _, rule := range textRules {
		if rest, ok := strings.CutPrefix(text, rule.prefix); ok && rule.rest().MatchString(rest) {
			return vm.ToValue(string(rule.rest().ExpandString(nil, rule.replacement, rest, rule.rest().FindStringSubmatchIndex(rest))))
		}
	}
	return message
}

// failedOperation is the instruction, or the call of a Go function, for which goja is creating an error.
type failedOperation struct {
	vm      *VM
	message string
	// instruction has no name if a Go function has failed, which builtin then describes.
	instruction private.Instruction
	builtin     private.Call
	frame       goja.StackFrame
	// function is the running JavaScript function, or nil.
	function *goja.Object
}

func inspectOperation(vm *VM, message string) *failedOperation {
	o := &failedOperation{vm: vm, message: message, instruction: private.FindInstruction()}
	stack := vm.CaptureCallStack(1, nil)
	for _, call := range private.Calls(vm.Runtime, stack) {
		o.frame = stack[0]
		if private.IsNativeFrame(&o.frame) {
			o.builtin = unwrapCall(vm, call)
			o.instruction.Name = ""
		} else {
			o.function = call.Callee
		}
	}
	return o
}

// unwrapCall replaces a call of Function.prototype.call with that of its target if that is a Go function, which then has no frame.
func unwrapCall(vm *VM, call private.Call) private.Call {
	if native, _ := private.NativeFunction(call.Receiver); native == nil || len(call.Arguments) == 0 || vm.safeReader.lookupName(call.Callee) != "call" {
		return call
	}
	return private.Call{Callee: call.Receiver.(*goja.Object), Receiver: call.Arguments[0], Arguments: call.Arguments[1:]}
}

// isInstruction reports whether the name of the instruction starts with one of prefixes.
func (o *failedOperation) isInstruction(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(o.instruction.Name, prefix) })
}

// isInside reports whether the error comes from goja's function with the given name.
func (o *failedOperation) isInside(function string) bool {
	return slices.Contains(o.instruction.Functions, function)
}

func (o *failedOperation) getOperand(depth int) goja.Value {
	return ecma.OrUndefined(private.Operand(o.vm.Runtime, depth))
}

// getFirstArgument returns the first argument of the Go function or built-in constructor that has failed.
func (o *failedOperation) getFirstArgument() goja.Value {
	if o.isInstruction("new") {
		return o.getOperand(max(0, o.findSite(callSiteKind).argumentCount-1))
	}
	return goja.FunctionCall{Arguments: o.builtin.Arguments}.Argument(0)
}

// getBuiltinName returns the name of the Go function that has failed, or "".
func (o *failedOperation) getBuiltinName() string {
	return o.vm.safeReader.lookupName(o.builtin.Callee)
}

func (o *failedOperation) findSite(kind siteKind) errorSite {
	source, offset := o.vm.Sources.locateFrame(&o.frame)
	if source == nil {
		return errorSite{}
	}
	// goja reports offset 0 if no earlier instruction has a source position, as in a parameter's pattern.
	if offset == 0 && o.function != nil {
		offset = max(0, strings.Index(source.Text, o.vm.FunctionSource(o.function)))
	}
	return source.findSite(kind, offset)
}

// getQuotedKey returns the property name in goja's message, or "".
func (o *failedOperation) getQuotedKey() string {
	_, rest, _ := strings.Cut(o.message, "'")
	if end := strings.Index(rest, "' of "); end >= 0 {
		return rest[:end]
	}
	return strings.TrimSuffix(rest, "'")
}

// getWrite returns the object and the key of an assignment. The key is empty if it is not known.
func (o *failedOperation) getWrite() (target goja.Value, key string) {
	switch {
	case o.isInstruction("setProp", "setPrivateProp"):
		return o.getOperand(1), cmp.Or(o.getQuotedKey(), o.findSite(memberSiteKind).key)
	case o.isInstruction("setElem"):
		return o.getOperand(2), o.vm.safeReader.printValue(o.getOperand(1))
	case o.getBuiltinName() == "assign":
		return o.getFirstArgument(), o.getQuotedKey()
	}
	return o.builtin.Receiver, o.getQuotedKey()
}

// printNullish prints a value that is null or undefined.
func printNullish(value goja.Value) string {
	if goja.IsNull(value) {
		return "null"
	}
	return "undefined"
}

func formatNullishRead(base goja.Value, key string) string {
	return "Cannot read properties of " + printNullish(base) + " (reading '" + key + "')"
}

func (o *failedOperation) describeNullishRead() string {
	switch {
	case strings.HasSuffix(o.message, "' of null") && !o.isInstruction("getElem"):
		// Newer versions of goja name the value.
		return formatNullishRead(goja.Null(), o.getQuotedKey())
	case o.isInstruction("getElem") && !o.isInstruction("getElemRecv"):
		return formatNullishRead(o.getOperand(1), o.vm.safeReader.printValue(o.getOperand(0)))
	case o.isInstruction("getProp", "getElemRecv"):
		return formatNullishRead(o.getOperand(0), o.getQuotedKey())
	}
	return formatNullishRead(goja.Undefined(), o.getQuotedKey())
}

func (o *failedOperation) describeNullishConversion() string {
	switch {
	case o.isInside("getIterator"), o.getBuiltinName() == "from":
		return o.describeNotIterable()
	case o.isInstruction("setProp", "setElem"):
		return o.describeNullishWrite()
	case o.isInstruction("getElemRef"):
		return formatNullishRead(o.getOperand(1), o.vm.safeReader.printValue(o.getOperand(0)))
	case o.isInstruction("getPropRef"):
		if key := o.findSite(logicalAssignmentSiteKind).key; key != "" {
			return formatNullishRead(o.getOperand(0), key)
		}
	}
	return ""
}

func (o *failedOperation) describeNullishWrite() string {
	target, key := o.getWrite()
	if key == "" {
		return "Cannot set properties of " + printNullish(target)
	}
	return "Cannot set properties of " + printNullish(target) + " (setting '" + key + "')"
}

func (o *failedOperation) describeNullishPattern() string {
	switch name := o.getBuiltinName(); {
	case name == "fromEntries":
		return "undefined is not iterable"
	case o.instruction.Name == "" && ecma.IsNullish(o.builtin.Receiver) && name != "":
		return "String.prototype." + name + " called on null or undefined"
	case o.instruction.Name == "":
		return ""
	}
	value := o.getOperand(0)
	site := o.findSite(objectPatternSiteKind)
	operand := cmp.Or(site.operand, o.vm.safeReader.printTypedValue(value))
	switch {
	// The outer object of a nested pattern is still on the stack.
	case site.nestedKey != "" && !ecma.IsNullish(o.getOperand(1)):
		return formatNullishRead(value, site.nestedKey)
	case site.key == "":
		return "Cannot destructure '" + operand + "' as it is " + printNullish(value) + "."
	case site.hasDefault, site.operandKind == nestedOperand:
		return formatNullishRead(value, site.key)
	}
	return "Cannot destructure property '" + site.key + "' of '" + operand + "' as it is " + printNullish(value) + "."
}

func (o *failedOperation) describeNotIterable() string {
	var value goja.Value
	var site errorSite
	switch o.instruction.Name {
	case "pushSpread":
		value = o.getOperand(-1)
		if !ecma.IsNullish(value) {
			return "Spread syntax requires ...iterable[Symbol.iterator] to be a function"
		}
		return cmp.Or(o.findSite(spreadArgumentSiteKind).operand, printNullish(value)) + " is not iterable (cannot read property " + printNullish(value) + ")"
	case "iterate":
		value = o.getOperand(0)
		site = o.findSite(arrayPatternSiteKind)
		if site.operandKind == otherOperand {
			site.operand = ""
		}
	case "iterateP", "pushArraySpread":
		value = o.getOperand(0)
		site = o.findSite(iterationSiteKind)
	default:
		value = o.getFirstArgument()
	}
	switch {
	case site.operandKind == callOperand:
		return strings.TrimSuffix(site.operand, "(...)") + " is not a function or its return value is not iterable"
	case site.operand != "":
		return site.operand + " is not iterable"
	}
	return o.vm.safeReader.printTypedValue(value) + " is not iterable (cannot read property Symbol(Symbol.iterator))"
}

func (o *failedOperation) describeWrongType() string {
	switch {
	case o.isInside("toCallable") && (o.instruction.Name == "" || o.isInstruction("new")), o.getBuiltinName() == "forEach":
		return o.describeInvalidCallback()
	case o.isInstruction("call"):
		return cmp.Or(o.findSite(callSiteKind).operand, strings.TrimSuffix(intermediateValue+"."+o.getQuotedKey(), ".")) + " is not a function"
	case o.isInstruction("new") && o.isInside("toConstructor") && !o.isInstruction("newDerivedClass"):
		return cmp.Or(o.findSite(callSiteKind).operand, intermediateValue) + " is not a constructor"
	case o.isInstruction("newDerivedClass"):
		return o.describeInvalidBaseClass()
	case o.instruction.Name == "op_instanceof":
		return "Right-hand side of 'instanceof' is not an object"
	case o.instruction.Name == "op_in":
		return "Cannot use 'in' operator to search for '" + o.vm.safeReader.printValue(o.getOperand(1)) + "' in " + o.vm.safeReader.printValue(o.getOperand(0))
	case o.isInstruction("getPrivateProp") && ecma.IsNullish(o.getOperand(0)):
		return formatNullishRead(o.getOperand(0), o.findSite(memberSiteKind).key)
	case o.isInstruction("setPrivateProp") && ecma.IsNullish(o.getOperand(1)):
		return o.describeNullishWrite()
	}
	for _, namespace := range []string{"Object", "Reflect"} {
		if o.builtin.Receiver == o.vm.Intrinsic(namespace) && ecma.KindOf(o.getFirstArgument()) == ecma.KindPrimitive {
			return namespace + "." + o.getBuiltinName() + " called on non-object"
		}
	}
	return ""
}

func (o *failedOperation) describeInvalidCallback() string {
	callback := o.getFirstArgument()
	switch {
	// These functions do not take their callback as the first argument.
	case ecma.IsCallable(callback), slices.Contains([]string{"apply", "bind", "call", "from", "groupBy"}, o.getBuiltinName()):
		return ""
	case o.findSite(callSiteKind).operand == "Promise":
		return "Promise resolver " + o.vm.safeReader.printValue(callback) + " is not a function"
	}
	return o.vm.safeReader.printTypedValue(callback) + " is not a function"
}

func (o *failedOperation) describeInvalidBaseClass() string {
	return "Class extends value " + o.vm.safeReader.printValue(o.getOperand(0)) + " is not a constructor or null"
}

func (o *failedOperation) describeClassCall() string {
	// The Go function is Function.prototype.call or apply, or a method whose callback is the class.
	class := o.builtin.Receiver
	if o.isInstruction("call") {
		class = o.getOperand(o.findSite(callSiteKind).argumentCount)
	} else if ecma.KindOf(class) != ecma.KindFunction {
		class = o.getFirstArgument()
	}
	if name := o.vm.safeReader.lookupName(class); name != "" {
		return "Class constructor " + name + " cannot be invoked without 'new'"
	}
	return ""
}

func (o *failedOperation) describeRejectedWrite() string {
	target, key := o.getWrite()
	object, isObject := target.(*goja.Object)
	switch {
	case o.message == "length is not writable":
		return "Cannot assign to read only property 'length' of object '[object Array]'"
	case o.message == "" && ecma.KindOf(target) != ecma.KindArray:
		return ""
	case o.message == "":
		// An array method writes to the first element first.
		key = cmp.Or(key, "0")
	case ecma.IsNullish(target):
		return "Cannot assign to read only property '" + key + "' of object '#<Object>'"
	case strings.HasPrefix(o.message, "Receiver"):
		return "Cannot create property '" + key + "' on " + ecma.TypeOf(target) + " '" + o.vm.safeReader.printValue(target) + "'"
	case isObject && !hasHandlerInChain(object) && o.vm.safeReader.hasGetter(object, o.vm.ToValue(key)):
		return "Cannot set property " + key + " of " + o.vm.safeReader.printValue(target) + " which has only a getter"
	}
	return "Cannot assign to read only property '" + key + "' of " + ecma.TypeOf(target) + " '" + o.vm.safeReader.printValue(target) + "'"
}

func (o *failedOperation) describeRejectedDelete() string {
	target := o.builtin.Receiver
	switch {
	case o.isInstruction("deleteProp"):
		target = o.getOperand(0)
	case o.isInstruction("deleteElem"):
		target = o.getOperand(1)
	case target == nil:
		return ""
	}
	return "Cannot delete property '" + o.getQuotedKey() + "' of " + o.vm.safeReader.printValue(target)
}

var leadingNamePattern = lazyregexp.New(`^[\p{L}\p{N}_$]+`)

func (o *failedOperation) describeUninitializedAccess() string {
	source, offset := o.vm.Sources.locateFrame(&o.frame)
	if source == nil || !leadingNamePattern().MatchString(source.Text[offset:]) {
		return ""
	}
	return "Cannot access '" + leadingNamePattern().FindString(source.Text[offset:]) + "' before initialization"
}

func (o *failedOperation) describeRevokedProxy() string {
	trap := "get"
	switch {
	case o.isInstruction("set"):
		trap = "set"
	case o.isInstruction("delete"):
		trap = "deleteProperty"
	case o.instruction.Name == "op_in":
		trap = "has"
	}
	return "Cannot perform '" + trap + "' on a proxy that has been revoked"
}

func (o *failedOperation) describeInvalidIndex() string {
	length, err := strconv.Atoi(strings.TrimPrefix(o.message, "Invalid index "))
	switch {
	case ecma.KindOf(o.builtin.Receiver) == ecma.KindDataView:
		return "Offset is outside the bounds of the DataView"
	case o.isInside("builtin_newArrayBuffer"):
		return "Invalid array buffer length"
	case err == nil && o.isInstruction("new") && ecma.KindOf(o.getFirstArgument()) == ecma.KindPrimitive:
		return "Invalid typed array length: " + strconv.Itoa(length)
	}
	return ""
}
