package spy

import (
	"iter"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// iterateMembers yields the properties to automock, each key once: those of object and its prototypes, excluding the
// prototypes that all objects, functions, mocks and regular expressions share.
func (r *Registry) iterateMembers(object *goja.Object) iter.Seq2[jsvalue.Property, jsvalue.Descriptor] {
	shared := r.getSharedState()
	regExpPrototype := r.vm.Intrinsic("RegExp").Get("prototype")
	isFunction := ecma.IsCallable(object)
	return func(yield func(jsvalue.Property, jsvalue.Descriptor) bool) {
		seen := map[any]bool{}
		for owner := object; owner != nil; owner = owner.Prototype() {
			if owner == shared.objectPrototype || owner == shared.prototype || owner == shared.prototype.Prototype() || owner == regExpPrototype {
				return
			}
			for member := range jsvalue.IterateOwnProperties(r.vm, owner) {
				var key any = member.Key
				if goja.IsString(member.Key) {
					key = member.Key.String()
				}
				if seen[key] || isFunction && isIntrinsicFunctionKey(key) {
					continue
				}
				seen[key] = true
				if descriptor, found := member.FindDescriptor(); found != nil && !yield(member.WithObject(object), descriptor) {
					return
				}
			}
		}
	}
}

func isIntrinsicFunctionKey(key any) bool {
	switch key {
	case "arguments", "caller", "callee", "name", "length":
		return true
	}
	return false
}

// isModule reports whether object is a module's exports, whose getters automocking calls.
func isModule(object *goja.Object) bool {
	return ecma.Get(object, "__esModule").ToBoolean() || ecma.ClassTag(object) == "Module"
}

// maxDepth limits the recursion of automocking, which getters and proxies could make infinite.
const maxDepth = 2000

func (r *Registry) checkDepth(depth int) {
	if depth > maxDepth {
		r.throwError("RangeError", "Cannot automock a value that is nested more than %d levels deep", maxDepth)
	}
}
