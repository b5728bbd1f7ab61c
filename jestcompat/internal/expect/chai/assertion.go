package chai

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/spelling"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// Flag is a bit set of Chai's boolean flags, which members set for the rest of a chain.
type Flag uint16

// The flags. Only Negate is needed outside this package.
const (
	Negate Flag = 1 << iota
	deep
	nested
	own
	ordered
	anyKey
	allKeys
	contains
	doLength
	itself
)

// Interceptor replaces the direct call of an assertion's methods, to defer, repeat or catch them.
type Interceptor func(a *Assertion, name string, member Member, arguments jsvalue.Arguments) goja.Value

// Assertion is one link of a chain.
type Assertion struct {
	*Library
	Subject goja.Value
	// Message, if not empty, is the prefix of failure messages.
	Message string
	Flags   Flag
	// Interceptor and Context are set by the creator of the assertion, and are inherited along the chain.
	Interceptor Interceptor
	Context     any

	// customFlags holds the flags that are not in Flags, such as those of plugins.
	customFlags map[string]goja.Value
	object      *goja.Object
}

// NewAssertion starts a chain on subject. A falsy message is ignored.
func (l *Library) NewAssertion(subject, message goja.Value) *Assertion {
	a := &Assertion{Library: l, Subject: subject}
	a.setMessage(message)
	return a
}

func (a *Assertion) setMessage(message goja.Value) {
	if message.ToBoolean() {
		a.Message = message.String()
	}
}

// HasFlag reports whether flag is set.
func (a *Assertion) HasFlag(flag Flag) bool { return a.Flags&flag != 0 }

// Clone returns a copy of a, to be used as the next link of the chain.
func (a *Assertion) Clone() *Assertion {
	next := *a
	next.object = nil
	next.customFlags = maps.Clone(a.customFlags)
	return &next
}

// withSubject starts a new chain on subject, with the message of a but none of its flags.
func (a *Assertion) withSubject(subject goja.Value) *Assertion {
	return &Assertion{Library: a.Library, Subject: subject, Message: a.Message}
}

// Object returns the JavaScript object of the assertion, and creates it on first use.
func (a *Assertion) Object() *goja.Object {
	if a.object == nil {
		a.object = a.NewDynamicObject((*assertionObject)(a))
		if a.prototype != nil {
			ecma.Must(a.object.SetPrototype(a.prototype))
		}
	}
	return a.object
}

// CallBuiltin calls the built-in Chai method called name, ignoring overrides by plugins.
func (a *Assertion) CallBuiltin(name string, arguments ...goja.Value) {
	builtinMembers[name].Call(a, arguments)
}

// CallMember calls member without the interceptor. It returns the member's result, or the next link if that is nil.
func (a *Assertion) CallMember(member Member, arguments jsvalue.Arguments) goja.Value {
	if result := member.Call(a, arguments); result != nil {
		return result
	}
	return a.Clone().Object()
}

func (a *Assertion) dispatchCall(name string, member Member, arguments jsvalue.Arguments) goja.Value {
	if a.Interceptor != nil {
		return a.Interceptor(a, name, member, arguments)
	}
	return a.CallMember(member, arguments)
}

func (a *Assertion) readMember(name string, member Member) goja.Value {
	if member.Get == nil {
		return a.methods.BindMethod(name, a, a.Object())
	}
	if result := member.Get(a); result != nil {
		return result
	}
	if member.Call == nil {
		return a.Clone().Object()
	}
	return a.Clone().newChainableMethod(name, member)
}

// newChainableMethod returns a function that calls member, and whose properties continue the chain.
func (a *Assertion) newChainableMethod(name string, member Member) goja.Value {
	function := a.ToValue(func(call goja.FunctionCall) goja.Value { return a.dispatchCall(name, member, call.Arguments) }).(*goja.Object)
	for _, method := range []string{"call", "apply"} {
		ecma.DefineHidden(function, method, function.Get(method))
	}
	ecma.Must(function.Delete("length"))
	ecma.Must(function.SetPrototype(a.Object()))
	return function
}

// assertionObject is an Assertion as a [goja.DynamicObject].
type assertionObject Assertion

func (o *assertionObject) Get(name string) goja.Value {
	a := (*Assertion)(o)
	if a.prototype != nil && a.HasOwnKey(a.prototype, jsvalue.Key{Name: name}) {
		return a.readPublished(name)
	}
	if member, ok := a.findMember(name); ok {
		return a.readMember(name, member)
	}
	a.rejectUnknown(name, "")
	return nil
}

func (o *assertionObject) Set(name string, value goja.Value) bool {
	if name == "_obj" {
		o.Subject = value
	}
	return name == "_obj"
}

func (o *assertionObject) Has(name string) bool {
	_, ok := o.findMember(name)
	return ok
}

func (*assertionObject) Delete(string) bool { return false }
func (*assertionObject) Keys() []string     { return nil }

// methodGuard is the prototype of a method. It makes a chain such as expect(x).to.equal.true throw.
type methodGuard struct {
	ecma.ReadOnlyObject
	library *Library
	method  string
}

func (g methodGuard) Get(name string) goja.Value {
	if !slices.Contains([]string{"apply", "bind", "call"}, name) {
		g.library.rejectUnknown(name, g.method)
	}
	return nil
}

// probedNames are the properties that other code reads from arbitrary values, so reading them must not throw.
var probedNames = []string{"then", "catch", "inspect", "toJSON"}

// rejectUnknown throws Chai's error for reading the unknown property name. method, if not empty, is the uncalled method
// that name was read from.
func (l *Library) rejectUnknown(name, method string) {
	if slices.Contains(probedNames, name) || l.HasKey(l.Intrinsic("Object").Get("prototype"), jsvalue.Key{Name: name}) {
		return
	}
	if method != "" {
		l.ThrowError("Error", "Invalid Chai property: "+method+"."+name+`. See docs for proper usage of "`+method+`".`)
	}
	message := "Invalid Chai property: " + name
	if nearest := spelling.Nearest(name, l.listMemberNames()); nearest != "" {
		message += `. Did you mean "` + nearest + `"?`
	}
	l.ThrowError("Error", message)
}
