package wasm

import (
	"encoding/binary"
	"slices"

	"github.com/tetratelabs/wazero/api"
)

const functionTypeCode = 0x60

// Opcodes: https://webassembly.github.io/spec/core/binary/instructions.html
const (
	opEnd      = 0x0B
	opLocalGet = 0x20
	opTableGet = 0x25
	opTableSet = 0x26
	opI32Const = 0x41
	opI64Const = 0x42
	opF32Const = 0x43
	opF64Const = 0x44
	opRefNull  = 0xD0
	// opPrefix precedes opTableGrow and opTableSize.
	opPrefix    = 0xFC
	opTableGrow = 15
	opTableSize = 16
)

// encodeBytes prefixes data with its length.
func encodeBytes(data []byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(data))), data...)
}

func encodeVector(items ...[]byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(len(items))), slices.Concat(items...)...)
}

func encodeSection(id byte, items ...[]byte) []byte {
	return append([]byte{id}, encodeBytes(encodeVector(items...))...)
}

func encodeImport(module, name string, kind api.ExternType, externType []byte) []byte {
	return slices.Concat(encodeBytes([]byte(module)), encodeBytes([]byte(name)), []byte{kind}, externType)
}

func encodeExport(name string, kind api.ExternType, index byte) []byte {
	return append(encodeBytes([]byte(name)), kind, index)
}

// encodeLimits encodes the limits of a memory or a table. A negative maximum means that there is none.
func encodeLimits(initial, maximum int64) []byte {
	if maximum < 0 {
		return binary.AppendUvarint([]byte{0}, uint64(initial))
	}
	return binary.AppendUvarint(binary.AppendUvarint([]byte{1}, uint64(initial)), uint64(maximum))
}

// encodeExternModule returns a module that exports, as importName, the one value of kind that the section definition imports or defines.
func encodeExternModule(kind api.ExternType, definition []byte) []byte {
	return slices.Concat(moduleHeader, definition, encodeSection(exportSection, encodeExport(importName, kind, 0)))
}

// encodeTableAccessModule returns a module that imports the table called name, and exports
// its size, grow, get and set instructions as functions, because wazero has no API for tables.
func encodeTableAccessModule(name string, element api.ValueType) []byte {
	const i32 = api.ValueTypeI32
	var types, indexes, exports, bodies [][]byte
	for i, operation := range []struct {
		name                      string
		parameters, results, code []byte
	}{
		{"size", nil, []byte{i32}, []byte{opPrefix, opTableSize, 0}},
		{"grow", []byte{element, i32}, []byte{i32}, []byte{opLocalGet, 0, opLocalGet, 1, opPrefix, opTableGrow, 0}},
		{"get", []byte{i32}, []byte{element}, []byte{opLocalGet, 0, opTableGet, 0}},
		{"set", []byte{i32, element}, nil, []byte{opLocalGet, 0, opLocalGet, 1, opTableSet, 0}},
	} {
		types = append(types, slices.Concat([]byte{functionTypeCode}, encodeBytes(operation.parameters), encodeBytes(operation.results)))
		indexes = append(indexes, []byte{byte(i)})
		exports = append(exports, encodeExport(operation.name, api.ExternTypeFunc, byte(i)))
		bodies = append(bodies, encodeBytes(slices.Concat(encodeVector(), operation.code, []byte{opEnd})))
	}
	table := encodeImport("0", name, api.ExternTypeTable, append([]byte{element}, encodeLimits(0, -1)...))
	return slices.Concat(moduleHeader, encodeSection(typeSection, types...), encodeSection(importSection, table),
		encodeSection(functionSection, indexes...), encodeSection(exportSection, exports...), encodeSection(codeSection, bodies...))
}

// encodeConstant returns the constant expression for the value bits of type kind.
// A non-null reference has no such expression, so the result is then ref.null, and exact is false.
func encodeConstant(kind api.ValueType, bits uint64) (expression []byte, exact bool) {
	switch kind {
	case api.ValueTypeI32:
		expression = appendSigned([]byte{opI32Const}, int64(int32(bits)))
	case api.ValueTypeI64:
		expression = appendSigned([]byte{opI64Const}, int64(bits))
	case api.ValueTypeF32:
		expression = binary.LittleEndian.AppendUint32([]byte{opF32Const}, uint32(bits))
	case api.ValueTypeF64:
		expression = binary.LittleEndian.AppendUint64([]byte{opF64Const}, bits)
	default:
		return []byte{opRefNull, kind, opEnd}, bits == 0
	}
	return append(expression, opEnd), true
}

// appendSigned appends value as signed LEB128. binary.AppendVarint uses zigzag encoding instead.
func appendSigned(data []byte, value int64) []byte {
	for value < -0x40 || value >= 0x40 {
		data = append(data, byte(value)|0x80)
		value >>= 7
	}
	return append(data, byte(value)&0x7F)
}
