package convert_test

import (
	"math"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/sandbox/internal/convert"
)

func TestSetPrimitive(t *testing.T) {
	vm := engine.New()
	for _, test := range []struct {
		name  string
		value any
		// expected has the target's type. It is the zero value if isSet is false.
		expected any
		isSet    bool
	}{
		{"string", "text", "text", true},
		{"boolean", true, true, true},
		{"integer", -128, int8(-128), true},
		{"integral float", 1e15, uint64(1e15), true},
		{"fraction", 0.5, float32(0.5), true},
		{"integer overflow", 128, int8(0), false},
		{"float overflow", math.MaxFloat64, float32(0), false},
		{"negative to unsigned", -1, uint(0), false},
		{"fraction to integer", 1.5, 0, false},
		{"infinity to integer", math.Inf(1), 0, false},
		{"string to integer", "1", 0, false},
		{"number to string", 1, "", false},
		{"number to boolean", 1, false, false},
		{"null", nil, "", false},
		{"object", []int{1}, []int(nil), false},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			target := reflect.New(reflect.TypeOf(test.expected)).Elem()
			g.Expect(convert.SetPrimitive(target, vm.ToValue(test.value))).To(Equal(test.isSet))
			g.Expect(target.Interface()).To(Equal(test.expected))
		})
	}
}
