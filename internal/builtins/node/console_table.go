package node

import (
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// tableColumn is a column of console.table. cells maps a row index to its text, and omits empty cells.
type tableColumn struct {
	heading string
	cells   map[int]string
}

func newTableColumn(heading string) *tableColumn { return &tableColumn{heading, map[int]string{}} }

func (c *console) table(call goja.FunctionCall) {
	data, ok := call.Argument(0).(*goja.Object)
	if !ok {
		c.Invoke(c.self, "log", call.Argument(0))
		return
	}
	var columns []*tableColumn
	if kind := ecma.KindOf(data); kind == ecma.KindMap || kind == ecma.KindSet {
		columns = c.listCollectionColumns(data, kind)
	} else {
		columns = c.listObjectColumns(data, call.Argument(1))
	}
	c.Invoke(c.self, "log", c.ToValue(renderTable(columns)))
}

func (c *console) formatCell(value goja.Value) string {
	options := c.getOptions(process.Stdout)
	options.Depth = 0
	options.MaxArrayLength = 3
	options.BreakLength = inspect.Unlimited
	if object := ecma.AsObject(value); object != nil && !ecma.IsArray(object) && len(object.Keys()) > 2 {
		options.Depth = -1
	}
	return options.Inspect(c.VM, value)
}

func (c *console) listCollectionColumns(data *goja.Object, kind ecma.Kind) []*tableColumn {
	index := newTableColumn("(iteration index)")
	keyColumn := newTableColumn("Key")
	valueColumn := newTableColumn("Values")
	keys, values := c.ListEntries(data)
	for row := range keys {
		index.cells[row] = strconv.Itoa(row)
		keyColumn.cells[row] = c.formatCell(keys[row])
		valueColumn.cells[row] = c.formatCell(values[row])
	}
	if kind == ecma.KindSet {
		return []*tableColumn{index, valueColumn}
	}
	return []*tableColumn{index, keyColumn, valueColumn}
}

func (c *console) listObjectColumns(data *goja.Object, properties goja.Value) []*tableColumn {
	index := newTableColumn("(index)")
	primitives := newTableColumn("Values")
	// Collecting the headings in an object gives Node's order, with integer keys first.
	headings := c.CreateObject(nil)
	byHeading := map[string]*tableColumn{}
	add := func(heading string) {
		if byHeading[heading] == nil {
			byHeading[heading] = newTableColumn(heading)
			ecma.Define(headings, heading, goja.Null())
		}
	}
	if !goja.IsUndefined(properties) {
		for _, heading := range errs.ValidateArray(c.VM, properties, "properties") {
			add(heading.String())
		}
	}
	for row, name := range data.Keys() {
		index.cells[row] = name
		item, ok := data.Get(name).(*goja.Object)
		if !ok {
			primitives.cells[row] = c.formatCell(data.Get(name))
			continue
		}
		for _, heading := range item.Keys() {
			if goja.IsUndefined(properties) {
				add(heading)
			}
			if column := byHeading[heading]; column != nil {
				column.cells[row] = c.formatCell(item.Get(heading))
			}
		}
	}
	columns := []*tableColumn{index}
	for _, heading := range headings.Keys() {
		columns = append(columns, byHeading[heading])
	}
	if len(primitives.cells) > 0 && goja.IsUndefined(properties) {
		columns = append(columns, primitives)
	}
	return columns
}

// renderTable draws columns with box-drawing characters. The first column must have a cell in every row.
func renderTable(columns []*tableColumn) string {
	widths := make([]int, len(columns))
	borders := make([]string, len(columns))
	for i, column := range columns {
		widths[i] = inspect.DisplayWidth(column.heading)
		for _, cell := range column.cells {
			widths[i] = max(widths[i], inspect.DisplayWidth(cell))
		}
		borders[i] = strings.Repeat("─", widths[i]+2)
	}
	formatRow := func(cell func(*tableColumn) string) string {
		text := "│"
		for i, column := range columns {
			text += " " + cell(column) + strings.Repeat(" ", widths[i]-inspect.DisplayWidth(cell(column))) + " │"
		}
		return text
	}
	lines := []string{"┌" + strings.Join(borders, "┬") + "┐", formatRow(func(c *tableColumn) string { return c.heading }), "├" + strings.Join(borders, "┼") + "┤"}
	for row := range len(columns[0].cells) {
		lines = append(lines, formatRow(func(c *tableColumn) string { return c.cells[row] }))
	}
	return strings.Join(append(lines, "└"+strings.Join(borders, "┴")+"┘"), "\n")
}
