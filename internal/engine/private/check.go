package private

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
)

var checkOnce sync.Once

// Check returns an error if this build's goja lacks a required field, or if one does not behave as expected.
// It disables the optional features that fail in the same way. Only the first call does any work.
func Check() error {
	checkOnce.Do(initialize)
	if required.err != nil {
		return fmt.Errorf("cloche does not support this version of github.com/dop251/goja (%w); the supported versions are %s", required.err, SupportedVersions)
	}
	return nil
}

func initialize() {
	implLayouts.Store(&map[unsafe.Pointer]*implLayout{})
	var s samples
	required.runCheck("field types", func() {
		s = createSamples()
		resolveFields(s)
	})
	for _, check := range selfChecks {
		if required.err == nil && check.feature.err == nil {
			check.feature.runCheck(check.name, func() { check.run(s) })
		}
	}
}

// runCheck disables the feature if check panics.
func (f *feature) runCheck(name string, check func()) {
	defer func() {
		if value := recover(); value != nil {
			f.disable(fmt.Errorf("the self-check of %s failed: %v", name, value))
		}
	}()
	check()
}

// resolveFields finds the offset of each field, or disables its feature, and then sets the variables that depend on the fields.
func resolveFields(s samples) {
	structs := map[string]reflect.Type{
		"Object": reflect.TypeFor[goja.Object](), "Promise": reflect.TypeFor[goja.Promise](), "Runtime": reflect.TypeFor[goja.Runtime](),
	}
	// The structs of the samples are found through this field.
	required.disable(objectSelf.resolve(structs))
	if required.err != nil {
		return
	}
	findStructs(s, structs)
	for _, d := range declarations {
		if d == &propertyValue.declaration && required.err == nil {
			// The fields of templates, which are declared earlier, are used to obtain a sample of this field's struct.
			structs[d.structName] = readStandardGlobals(s.runtime)
		}
		d.feature.disable(d.resolve(structs))
	}
	if required.err != nil {
		return
	}
	compactType = getImplType(s.runtime.NewObject())
	defineMarkerType()
	*propertyValue.in(blankProperty.UnsafePointer()) = nil
	if cursor := getCursor(getObject(s.classes, "MapIterator")); cursor != nil {
		sampleCursor = cloneCursor(*cursor)
	}
}

// findStructs adds the structs that implement the samples, and those that they embed, to structs. It also fills classNames.
func findStructs(s samples, structs map[string]reflect.Type) {
	classNames = map[reflect.Type]string{}
	for _, group := range []*goja.Object{s.classes, s.others} {
		for _, name := range group.Keys() {
			implType := getImplType(getObject(group, name))
			visitEmbedded(implType, 0, func(structType reflect.Type, _ uintptr) { structs[structType.Name()] = structType })
			if group == s.classes {
				classNames[implType] = name
			}
		}
	}
}
