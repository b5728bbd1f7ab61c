package wasm

import (
	"math"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tetratelabs/wazero/api"
)

func TestAppendSigned(t *testing.T) {
	for value, expected := range map[int64][]byte{
		0: {0x00}, 63: {0x3F}, 64: {0xC0, 0x00}, -1: {0x7F}, -64: {0x40}, -65: {0xBF, 0x7F},
		math.MinInt32: {0x80, 0x80, 0x80, 0x80, 0x78},
	} {
		NewWithT(t).Expect(appendSigned(nil, value)).To(Equal(expected), "value %d", value)
	}
}

// encodeTestModule returns a module that imports a function, a table, a memory and a global, and has one export and one custom section.
func encodeTestModule(moduleNames, importNames [4]string) []byte {
	return slices.Concat(moduleHeader,
		encodeSection(importSection,
			encodeImport(moduleNames[0], importNames[0], api.ExternTypeFunc, []byte{0}),
			encodeImport(moduleNames[1], importNames[1], api.ExternTypeTable, append([]byte{funcref}, encodeLimits(1, -1)...)),
			encodeImport(moduleNames[2], importNames[2], api.ExternTypeMemory, encodeLimits(1, 300)),
			encodeImport(moduleNames[3], importNames[3], api.ExternTypeGlobal, []byte{api.ValueTypeI32, 0})),
		encodeSection(exportSection, encodeExport("größe", api.ExternTypeGlobal, 0)),
		[]byte("\x00\x07\x04noteab"))
}

var testModule = encodeTestModule([4]string{"env", "env", "js", ""}, [4]string{"f", "table", "memory", "g"})

func TestRewriteImports(t *testing.T) {
	g := NewWithT(t)
	outline, rewritten, err := rewriteImports(testModule)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outline).To(Equal(moduleOutline{
		imports: []sectionEntry{
			{"env", "f", api.ExternTypeFunc, []byte{0}},
			{"env", "table", api.ExternTypeTable, []byte{0x70, 0, 1}},
			{"js", "memory", api.ExternTypeMemory, []byte{1, 1, 0xAC, 0x02}},
			{"", "g", api.ExternTypeGlobal, []byte{0x7F, 0}},
		},
		exports:        []sectionEntry{{name: "größe", kind: api.ExternTypeGlobal}},
		customSections: []sectionEntry{{name: "note", data: []byte("ab")}},
	}))
	g.Expect(rewritten).To(Equal(encodeTestModule([4]string{"0", "1", "2", "3"}, [4]string{importName, importName, importName, importName})))
}

func TestRewriteImportsRejects(t *testing.T) {
	header := string(moduleHeader)
	for expected, code := range map[string]string{
		"expected the magic word":               "\x00asm\x02\x00\x00\x00",
		"unexpected end of a section":           header + "\x01\x05\x00",
		"invalid LEB128 integer":                header + "\x01\x80\x80\x80\x80\x80\x00",
		"a name is not valid UTF-8":             header + "\x00\x02\x01\xff",
		"a section is longer than its contents": header + "\x07\x02\x00\x00",
		"imports of kind 4 are not supported":   header + "\x02\x04\x01\x00\x00\x04",
	} {
		t.Run(expected, func(t *testing.T) {
			_, _, err := rewriteImports([]byte(code))
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(expected)))
		})
	}
}

// FuzzRewriteImports checks that rewriteImports does not panic, and that it is idempotent.
func FuzzRewriteImports(f *testing.F) {
	f.Add(testModule)
	f.Add(encodeTableAccessModule("table", funcref))
	f.Fuzz(func(t *testing.T, code []byte) {
		_, once, err := rewriteImports(code)
		if err != nil {
			return
		}
		g := NewWithT(t)
		_, twice, err := rewriteImports(once)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(twice).To(Equal(once))
	})
}
