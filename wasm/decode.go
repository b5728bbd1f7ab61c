package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tetratelabs/wazero/api"
)

// This file decodes the parts of the binary format that linking needs:
// https://webassembly.github.io/spec/core/binary/modules.html

var moduleHeader = []byte("\x00asm\x01\x00\x00\x00")

// Section IDs.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	codeSection     = 10
)

const (
	funcref api.ValueType = 0x70
	// importName replaces the name of every import. The import's module name becomes its index.
	importName = "x"
)

// moduleOutline lists the imports, exports and custom sections of a module, in their original order.
type moduleOutline struct {
	imports, exports, customSections []sectionEntry
}

// sectionEntry is an import, an export or a custom section.
type sectionEntry struct {
	module, name string
	kind         api.ExternType
	// data is the encoded type of an import, or the contents of a custom section.
	data []byte
}

// reader decodes values from rest. After the first error, which it keeps in err, it consumes no more input.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) readBytes(count uint64) []byte {
	if r.err == nil && count > uint64(len(r.rest)) {
		r.err = errors.New("unexpected end of a section")
	}
	if r.err != nil {
		return nil
	}
	data := r.rest[:count]
	r.rest = r.rest[count:]
	return data
}

func (r *reader) readByte() byte {
	data := r.readBytes(1)
	if data != nil {
		return data[0]
	}
	return 0
}

// readUnsigned reads an unsigned LEB128 integer of at most five bytes.
func (r *reader) readUnsigned() uint64 {
	value, size := binary.Uvarint(r.rest)
	if r.err == nil && (size <= 0 || size > binary.MaxVarintLen32) {
		r.err = errors.New("invalid LEB128 integer")
	}
	r.readBytes(uint64(max(size, 0)))
	return value
}

func (r *reader) readName() string {
	name := r.readBytes(r.readUnsigned())
	if !utf8.Valid(name) {
		r.err = errors.New("a name is not valid UTF-8")
	}
	return string(name)
}

func (r *reader) skipLimits() {
	hasMaximum := r.readByte()&1 != 0
	r.readUnsigned()
	if hasMaximum {
		r.readUnsigned()
	}
}

// readVector reads a vector that must extend to the end of the input, and calls readEntry for each element.
func (r *reader) readVector(readEntry func() sectionEntry) (entries []sectionEntry) {
	for count := r.readUnsigned(); count > 0 && r.err == nil; count-- {
		entries = append(entries, readEntry())
	}
	if r.err == nil && len(r.rest) > 0 {
		r.err = errors.New("a section is longer than its contents")
	}
	return entries
}

func (r *reader) readImport() sectionEntry {
	e := sectionEntry{module: r.readName(), name: r.readName(), kind: r.readByte()}
	start := r.rest
	switch e.kind {
	case api.ExternTypeFunc:
		r.readUnsigned()
	case api.ExternTypeTable:
		r.readByte()
		r.skipLimits()
	case api.ExternTypeMemory:
		r.skipLimits()
	case api.ExternTypeGlobal:
		r.readBytes(2)
	default:
		r.err = fmt.Errorf("imports of kind %d are not supported", e.kind)
	}
	e.data = start[:len(start)-len(r.rest)]
	return e
}

func (r *reader) readExport() sectionEntry {
	e := sectionEntry{name: r.readName(), kind: r.readByte()}
	r.readUnsigned()
	return e
}

// rewriteImports returns the outline of the module in code, and a copy of code in which each import has its own module name.
// wazero links a module to other modules, whereas the JavaScript API supplies a separate value for each import.
func rewriteImports(code []byte) (outline moduleOutline, rewritten []byte, err error) {
	rest, ok := bytes.CutPrefix(code, moduleHeader)
	if !ok {
		return outline, nil, errors.New("expected the magic word and version 00 61 73 6d 01 00 00 00")
	}
	rewritten = append(make([]byte, 0, len(code)), moduleHeader...)
	for file := (&reader{rest: rest}); len(file.rest) > 0; {
		id := file.readByte()
		contents := file.readBytes(file.readUnsigned())
		r := &reader{rest: contents, err: file.err}
		switch id {
		case customSection:
			name := r.readName()
			outline.customSections = append(outline.customSections, sectionEntry{name: name, data: bytes.Clone(r.rest)})
		case importSection:
			outline.imports = r.readVector(r.readImport)
			renamed := make([][]byte, len(outline.imports))
			for i := range outline.imports {
				outline.imports[i].data = bytes.Clone(outline.imports[i].data)
				renamed[i] = encodeImport(strconv.Itoa(i), importName, outline.imports[i].kind, outline.imports[i].data)
			}
			contents = encodeVector(renamed...)
		case exportSection:
			outline.exports = r.readVector(r.readExport)
		}
		if r.err != nil {
			return outline, nil, r.err
		}
		rewritten = append(rewritten, id)
		rewritten = append(rewritten, encodeBytes(contents)...)
	}
	return outline, rewritten, nil
}
