// Package chai implements Chai, the assertion library on which Vitest's expect is built: assertion chains (members.go),
// the assert interface (assert.go) and the plugin API (plugins.go).
//
// Members are Go functions in tables that all realms share. They are copied to a JavaScript Assertion.prototype only when
// a realm first uses the plugin API.
package chai

import (
	"embed"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

//go:embed js
var scriptFiles embed.FS

var scripts = engine.NewLibrary("cloche:chai", scriptFiles)

// Member is a property or method of an assertion chain. If both functions are set it is a chainable method, like length.
type Member struct {
	// Get runs when the member is read. A nil result continues the chain.
	Get func(a *Assertion) goja.Value
	// Call runs when the member is called. A nil result continues the chain.
	Call func(a *Assertion, arguments jsvalue.Arguments) goja.Value
}

// Library is the Chai instance of one realm.
type Library struct {
	*equality.Comparer
	// tables holds the members in order of precedence. Only the first table belongs to this realm and may be modified.
	tables  []map[string]Member
	methods jsvalue.MethodPool[*Assertion]

	config *goja.Object
	// assertInterface and pluginExports are nil until first use.
	assertInterface, pluginExports goja.Value
	// prototype is Assertion.prototype, or nil until the plugin API is loaded. It then holds the members, so that plugins
	// can override them.
	prototype *goja.Object
}

// New returns a library with the members in tables, which take precedence over Chai's own. It does not modify tables.
func New(comparer *equality.Comparer, tables ...map[string]Member) *Library {
	l := &Library{Comparer: comparer, tables: slices.Concat([]map[string]Member{{}}, tables, []map[string]Member{builtinMembers})}
	l.methods = jsvalue.MethodPool[*Assertion]{
		Realm: l.Realm,
		Run: func(a *Assertion, name string, arguments jsvalue.Arguments) goja.Value {
			member, _ := l.findMember(name)
			return a.dispatchCall(name, member, arguments)
		},
		InitFunction: func(name string, function *goja.Object) {
			l.insertPrototype(function, l.NewDynamicObject(methodGuard{library: l, method: name}))
		},
	}
	return l
}

// insertPrototype inserts parent into the prototype chain, between function and Function.prototype.
func (l *Library) insertPrototype(function, parent *goja.Object) {
	ecma.Must(parent.SetPrototype(function.Prototype()))
	ecma.Must(function.SetPrototype(parent))
}

// DefineMember adds or replaces the member called name, in this realm only.
func (l *Library) DefineMember(name string, member Member) {
	l.tables[0][name] = member
	if l.prototype != nil {
		l.publishMember(name, member)
	}
}

func (l *Library) findMember(name string) (Member, bool) {
	for _, table := range l.tables {
		if member, ok := table[name]; ok {
			return member, true
		}
	}
	return Member{}, false
}

func (l *Library) listMemberNames() (names []string) {
	for _, table := range l.tables {
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
