package intl

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

//go:generate node generate/main.mjs

// The tables are derived from the Unicode CLDR; see data/LICENSE.
//
//go:embed data/*.json.gz
var dataFiles embed.FS

// tables holds each file that has been decoded. Its values never change, so all realms share them.
var tables sync.Map

// loadTable returns the decoded contents of the data file name.
func loadTable[T any](name string) *T {
	if table, ok := tables.Load(name); ok {
		return table.(*T)
	}
	file, err := dataFiles.Open("data/" + name + ".json.gz")
	ecma.Must(err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	ecma.Must(err)
	table := new(T)
	ecma.Must(json.NewDecoder(text).Decode(table))
	tables.Store(name, table)
	return table
}

// localeIndex is the data that does not depend on a locale.
type localeIndex struct {
	// Tabulated lists the locales that have tables here, and Known those that have data in CLDR.
	Tabulated, Known []string
	CurrencyDigits   map[string]int
	Units, Zones     []string
}

func loadIndex() *localeIndex { return loadTable[localeIndex]("index") }

// part is an element of the result of formatToParts, or of a pattern.
type part struct {
	Type, Value string
	// Names is an index into dateTables.Names, for a date field that is looked up. Width is the digit count of a numeric one.
	Names, Width int
	unit         string
}

type parts []part

func (p parts) String() string {
	var text strings.Builder
	for _, current := range p {
		text.WriteString(current.Value)
	}
	return text.String()
}

// replacePlaceholder returns a copy of the pattern with content instead of each part of type placeholder.
func (p parts) replacePlaceholder(placeholder string, content ...part) (filled parts) {
	for _, current := range p {
		if current.Type == placeholder {
			filled = append(filled, content...)
		} else {
			filled = append(filled, current)
		}
	}
	return filled
}

// toArray returns the result of formatToParts, in which adjacent literals are joined.
func (p parts) toArray(vm *engine.VM) goja.Value {
	var objects []*goja.Object
	for i := 0; i < len(p); i++ {
		current := p[i]
		for ; current.Type == "literal" && i+1 < len(p) && p[i+1].Type == "literal"; i++ {
			current.Value += p[i+1].Value
		}
		objects = append(objects, newRecord(vm, "type", current.Type, "value", current.Value, "unit", current.unit))
	}
	return ecma.NewArray(vm.Runtime, objects)
}

// pluralPatterns holds a pattern for "other", and for each plural category that differs from it.
type pluralPatterns map[string]parts

func (p pluralPatterns) selectPattern(category string) parts {
	if pattern, ok := p[category]; ok {
		return pattern
	}
	return p["other"]
}
