package buffer

import (
	"fmt"
	"math"
	"math/big"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
)

// numberFormat describes the binary representation of a number, for methods such as readInt16LE.
type numberFormat struct {
	// size is the width in bytes, or 0 if the method has a byteLength parameter.
	size                             int
	signed, float, bigInt, bigEndian bool
}

// numberMethods returns the read and write methods for every number format.
var numberMethods = sync.OnceValue(func() (list []builtins.Method) {
	add := func(name string, f numberFormat) {
		list = append(list, prototypeMethod(f.readNumber).bind("read"+name, 0), prototypeMethod(f.writeNumber).bind("write"+name, 1))
	}
	for _, sign := range []string{"Int", "UInt", "Uint"} {
		add(sign+"8", numberFormat{size: 1, signed: sign == "Int"})
	}
	for _, order := range []string{"LE", "BE"} {
		bigEndian := order == "BE"
		for _, sign := range []string{"Int", "UInt", "Uint"} {
			signed := sign == "Int"
			add(sign+order, numberFormat{signed: signed, bigEndian: bigEndian})
			add(sign+"16"+order, numberFormat{size: 2, signed: signed, bigEndian: bigEndian})
			add(sign+"32"+order, numberFormat{size: 4, signed: signed, bigEndian: bigEndian})
			add("Big"+sign+"64"+order, numberFormat{size: 8, bigInt: true, signed: signed, bigEndian: bigEndian})
		}
		add("Float"+order, numberFormat{size: 4, float: true, bigEndian: bigEndian})
		add("Double"+order, numberFormat{size: 8, float: true, bigEndian: bigEndian})
	}
	return list
})

// sliceField returns the bytes of the number at offset, and throws if they are out of bounds.
func (f numberFormat) sliceField(h *builtins.Host, data []byte, offset, byteLength goja.Value) []byte {
	size := f.size
	if size == 0 {
		size = int(errs.ValidateInteger(h.VM, byteLength, "byteLength", 1, 6))
	}
	if len(data) < size {
		panic(newOutOfBoundsError(h, "Attempt to access memory outside buffer bounds"))
	}
	if index, maxOffset := offset.ToInteger(), int64(len(data)-size); index < 0 || index > maxOffset {
		panic(errs.OutOfRange(h.VM, "offset", fmt.Sprintf(">= 0 and <= %d", maxOffset), offset))
	}
	return data[readIndex(h, offset, "offset", 0, maxLength):][:size]
}

// getBitShift returns the bit offset, within the number, of byte i of a field of size bytes.
func (f numberFormat) getBitShift(i, size int) int {
	if f.bigEndian {
		return 8 * (size - 1 - i)
	}
	return 8 * i
}

func (f numberFormat) readNumber(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	field := f.sliceField(h, data, call.Argument(0), call.Argument(1))
	var bits uint64
	for i, b := range field {
		bits |= uint64(b) << f.getBitShift(i, len(field))
	}
	switch unusedBits := 64 - 8*len(field); {
	case f.float && f.size == 4:
		return h.ToValue(float64(math.Float32frombits(uint32(bits))))
	case f.float:
		return h.ToValue(math.Float64frombits(bits))
	case f.bigInt && f.signed:
		return h.ToValue(big.NewInt(int64(bits)))
	case f.bigInt:
		return h.ToValue(new(big.Int).SetUint64(bits))
	case f.signed:
		return h.ToValue(int64(bits<<unusedBits) >> unusedBits)
	default:
		return h.ToValue(int64(bits))
	}
}

func (f numberFormat) writeNumber(h *builtins.Host, data []byte, call goja.FunctionCall) goja.Value {
	field := f.sliceField(h, data, call.Argument(1), call.Argument(2))
	bits := f.encodeNumber(h, call.Argument(0), len(field))
	for i := range field {
		field[i] = byte(bits >> f.getBitShift(i, len(field)))
	}
	return h.ToValue(call.Argument(1).ToInteger() + int64(len(field)))
}

// encodeNumber returns the bits that represent value in size bytes, and throws if an integer is out of range.
func (f numberFormat) encodeNumber(h *builtins.Host, value goja.Value, size int) uint64 {
	switch {
	case f.float && size == 4:
		return uint64(math.Float32bits(float32(value.ToFloat())))
	case f.float:
		return math.Float64bits(value.ToFloat())
	case f.bigInt:
		return f.encodeBigInt(h, value)
	}
	minimum := int64(0)
	maximum := int64(1)<<(8*size) - 1
	if f.signed {
		minimum = -(maximum + 1) / 2
		maximum /= 2
	}
	if number := value.ToFloat(); number < float64(minimum) || number > float64(maximum) {
		panic(errs.OutOfRange(h.VM, "value", fmt.Sprintf(">= %d and <= %d", minimum, maximum), value))
	}
	return uint64(value.ToInteger())
}

func (f numberFormat) encodeBigInt(h *builtins.Host, value goja.Value) uint64 {
	switch number, ok := value.Export().(*big.Int); {
	case !ok:
		panic(errs.InvalidArgType(h.VM, "value", "of type bigint", value))
	case f.signed && number.IsInt64():
		return uint64(number.Int64())
	case f.signed:
		panic(errs.OutOfRange(h.VM, "value", ">= -(2n ** 63n) and < 2n ** 63n", value))
	case number.IsUint64():
		return number.Uint64()
	}
	panic(errs.OutOfRange(h.VM, "value", ">= 0n and < 2n ** 64n", value))
}
