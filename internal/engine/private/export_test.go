package private

import (
	"slices"
	"sync"
	"testing"
)

// FieldInfo is a row of the table of fields.
type FieldInfo struct {
	Name, Purpose, Feature string
	Required               bool
}

func ListFields() (fields []FieldInfo) {
	for _, d := range declarations {
		fields = append(fields, FieldInfo{d.structName + "." + d.name, d.purpose, d.feature.name, d.feature == required})
	}
	return fields
}

// ListDisabledFeatures returns the error of each disabled feature by its name.
func ListDisabledFeatures() map[string]error {
	_ = Check()
	disabled := map[string]error{}
	for _, f := range features {
		if f.err != nil {
			disabled[f.name] = f.err
		}
	}
	return disabled
}

func resetCheck() {
	checkOnce = sync.Once{}
	for _, f := range features {
		f.err = nil
	}
}

// RedeclareField changes the name and type that a field is expected to have until the test ends, which simulates another version of goja.
// An empty argument keeps its current value.
func RedeclareField(t *testing.T, field, name, typeName string) {
	d := declarations[slices.IndexFunc(ListFields(), func(info FieldInfo) bool { return info.Name == field })]
	original := *d
	if name != "" {
		d.name = name
	}
	if typeName != "" {
		d.typeName = typeName
	}
	resetCheck()
	t.Cleanup(func() {
		*d = original
		resetCheck()
	})
}

// FailSelfCheck makes a self-check fail until the test ends.
func FailSelfCheck(t *testing.T, name string) {
	check := &selfChecks[slices.IndexFunc(selfChecks, func(check selfCheck) bool { return check.name == name })]
	original := check.run
	check.run = func(samples) { panic("simulated failure") }
	resetCheck()
	t.Cleanup(func() {
		check.run = original
		resetCheck()
	})
}

func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		resetCheck()
		if err := Check(); err != nil {
			b.Fatal(err)
		}
	}
}
