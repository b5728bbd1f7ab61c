package runner

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
)

// tableRow is one case of a table.
type tableRow struct {
	index int
	value goja.Value
	// allArrays is set if every row of the table is an array, whose elements are then the arguments.
	allArrays bool
	// allObjects is set if every row of the table is an object.
	allObjects bool
	// isTemplate is set if the table is a tagged template.
	isTemplate bool
}

func isObject(value goja.Value) bool { return ecma.AsObject(value) != nil }

// newTableFunction implements each and, with isFor, for. It returns the function that declares a node for each row of tableCall's table.
func (c *collector) newTableFunction(m modifiers, tableCall goja.FunctionCall, isFor bool) goja.Value {
	m.isTable = true
	tableArguments := slices.Clone(tableCall.Arguments)
	return c.host.ToValue(func(call goja.FunctionCall) goja.Value {
		d := c.parseDeclaration(m, call)
		template := d.title
		var rows []tableRow
		thrown := c.host.Catch(func() { rows = c.parseTable(tableArguments) })
		if thrown != nil {
			if c.dialect.IsVitest() {
				panic(thrown)
			}
			// In Jest an invalid table becomes a failing test.
			d.fn = c.host.ToValue(func(goja.FunctionCall) goja.Value { panic(thrown) })
			d.parameterCount = 0
			c.addNode(m, d)
		}
		for _, row := range rows {
			d.title = c.rules.formatTitle(&c.realmContext, template, row)
			d.omitsContext = !isFor
			d.rowArguments = []goja.Value{row.value}
			if row.allArrays && !isFor {
				d.rowArguments = append([]goja.Value{}, c.host.CollectIterable(row.value)...)
			}
			c.addNode(m, d)
		}
		return goja.Undefined()
	})
}

// parseTable reads the arguments of each or for: an array of rows, or a tagged template. It throws if the dialect rejects them.
func (c *collector) parseTable(arguments []goja.Value) []tableRow {
	table := goja.FunctionCall{Arguments: arguments}.Argument(0)
	if !ecma.IsArray(table) && (c.dialect.IsJest() || !ecma.IsCallable(ecma.Get(table, "forEach"))) {
		c.throwError("`.each` must be called with an Array or Tagged Template Literal.\n\nInstead was called with: %s", inspect.FormatValue(c.host.VM, table))
	}
	values := c.host.CollectIterable(table)
	isTemplate := len(arguments) > 1
	switch {
	case isTemplate:
		values = c.parseTemplateTable(values[0].String(), arguments[1:])
	case c.dialect.IsJest() && ecma.IsArray(ecma.Get(table, "raw")):
		c.throwError("`.each` called with a Tagged Template Literal with no data.")
	case c.dialect.IsJest() && len(values) == 0:
		c.throwError("`.each` called with an empty Array of table data.")
	}
	allArrays := !slices.ContainsFunc(values, func(value goja.Value) bool { return !ecma.IsArray(value) })
	allObjects := !slices.ContainsFunc(values, func(value goja.Value) bool { return !isObject(value) })
	rows := make([]tableRow, len(values))
	for index, value := range values {
		rows[index] = tableRow{index: index, value: value, allArrays: allArrays, allObjects: allObjects, isTemplate: isTemplate}
	}
	return rows
}

// parseTemplateTable returns an object for each complete row of cells, with the column names of header as its keys.
func (c *collector) parseTemplateTable(header string, cells []goja.Value) (objects []goja.Value) {
	if c.dialect.IsVitest() {
		header, _, _ = strings.Cut(strings.TrimSpace(header), "\n")
	}
	columns := strings.Split(strings.Join(strings.Fields(header), ""), "|")
	if len(cells)%len(columns) != 0 && c.dialect.IsJest() {
		c.throwError("Not enough arguments supplied for given headings: %s", strings.Join(columns, " | "))
	}
	for row := range slices.Chunk(cells, len(columns)) {
		if len(row) == len(columns) {
			object := c.host.NewObject()
			for i, column := range columns {
				ecma.Define(object, column, row[i])
			}
			objects = append(objects, object)
		}
	}
	return objects
}
