package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// This file formats the titles of table rows. Titles are the keys of snapshots, so each dialect's must match its runner's exactly.

var (
	jestPlaceholderPattern  = lazyregexp.New(`%[%#$Odfijops]`)
	jestVariablePattern     = lazyregexp.New(`\$(?:#|[^\s$]+)`)
	jestPropertyPathPattern = lazyregexp.New(`^[.\w]*`)
	vitestTokenPattern      = lazyregexp.New(`%[%#$sdjifoOc]|\$[$\pL\pN\pM_.]+`)
)

// formatJestTitle fills in either the $variables or the printf placeholders of template, depending on the kind of table.
func formatJestTitle(c *realmContext, template string, row tableRow) string {
	if row.isTemplate {
		return expandJestVariables(c, template, row)
	}
	isPositional := slices.ContainsFunc(jestPlaceholderPattern().FindAllString(template, -1), func(placeholder string) bool {
		return placeholder != "%%" && placeholder != "%$"
	})
	if row.allObjects && !row.allArrays && !isPositional {
		return strings.ReplaceAll(expandJestVariables(c, template, row), "%%", "%")
	}
	values := []goja.Value{row.value}
	if row.allArrays {
		values = c.host.CollectIterable(row.value)
	}
	return jestPlaceholderPattern().ReplaceAllStringFunc(template, func(placeholder string) string {
		if text, ok := expandValuelessToken(placeholder, row.index); ok {
			return text
		}
		if len(values) == 0 {
			return placeholder
		}
		value := values[0]
		values = values[1:]
		if placeholder == "%p" {
			return pretty.FormatTitle(c.host.VM, c.dialect, value)
		}
		return formatAsNode(c, placeholder, value)
	})
}

// expandValuelessToken returns the text of a token that consumes no value, or false for any other token.
func expandValuelessToken(token string, rowIndex int) (string, bool) {
	switch token {
	case "%%":
		return "%", true
	case "%#", "$#":
		return strconv.Itoa(rowIndex), true
	case "%$":
		return strconv.Itoa(rowIndex + 1), true
	}
	return "", false
}

// formatAsNode returns util.format(placeholder, value).
func formatAsNode(c *realmContext, placeholder string, value goja.Value) string {
	return inspect.Format(c.host.VM, []goja.Value{c.host.ToValue(placeholder), value})
}

// expandJestVariables replaces $name and $name.path by the properties of row's object. The longest matching key is used.
func expandJestVariables(c *realmContext, template string, row tableRow) string {
	keys := row.value.(*goja.Object).Keys()
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return jestVariablePattern().ReplaceAllStringFunc(template, func(variable string) string {
		if text, ok := expandValuelessToken(variable, row.index); ok {
			return text
		}
		index := slices.IndexFunc(keys, func(key string) bool { return key != "" && strings.HasPrefix(variable[1:], key) })
		if index < 0 {
			return variable
		}
		end := 1 + len(keys[index])
		end += len(jestPropertyPathPattern().FindString(variable[end:]))
		value := row.value
		for key := range strings.SplitSeq(variable[1:end], ".") {
			if ecma.IsNullish(value) || !c.host.HasOwn(value, c.host.ToValue(key)) {
				break
			}
			value = value.ToObject(c.host.Runtime).Get(key)
		}
		if ecma.KindOf(value) == ecma.KindPrimitive {
			return c.host.Describe(value) + variable[end:]
		}
		return pretty.FormatTitle(c.host.VM, c.dialect, value) + variable[end:]
	})
}

// formatVitestTitle fills in both the $variables and the printf placeholders of template.
func formatVitestTitle(c *realmContext, template string, row tableRow) string {
	items := c.toList(row.value)
	remaining := items
	return vitestTokenPattern().ReplaceAllStringFunc(template, func(token string) string {
		if text, ok := expandValuelessToken(token, row.index); ok && (token != "%%" || !c.dialect.Has(dialect.EscapedPercentTakesValue)) {
			return text
		}
		if token[0] == '$' {
			return expandVitestVariable(c, token, items)
		}
		value := goja.Undefined()
		if len(remaining) > 0 {
			value = remaining[0]
			remaining = remaining[1:]
		}
		return formatVitestValue(c, token, value)
	})
}

func formatVitestValue(c *realmContext, placeholder string, value goja.Value) string {
	vm, width := c.host.VM, c.settings.TitleWidth
	overridesToString := ecma.Get(value, "toString") != ecma.Get(c.host.Intrinsic("Object").Get("prototype"), "toString")
	switch {
	case placeholder == "%%" && isObject(value):
		return "% " + pretty.FormatTitleWithin(vm, c.dialect, value, width)
	case placeholder == "%%":
		return "% " + c.host.Describe(value)
	case placeholder == "%d" && goja.IsNumber(value):
		return value.String()
	case placeholder == "%f" && goja.IsNumber(value):
		return formatAsNode(c, "%d", value)
	case placeholder == "%s" && isObject(value) && c.dialect.Has(dialect.TitlesIgnoreToString) && !vm.IsError(value):
		return pretty.FormatTitleObject(vm, c.dialect, value, width)
	case placeholder == "%s" && ecma.KindOf(value) != ecma.KindPrimitive && overridesToString && ecma.IsCallable(ecma.Get(value, "toString")):
		return value.String()
	case placeholder == "%o" || placeholder == "%O" || placeholder == "%s" && isObject(value):
		return pretty.FormatTitleObject(vm, c.dialect, value, width)
	}
	return formatAsNode(c, placeholder, value)
}

// expandVitestVariable replaces $name.path by a property of the first of items, and $0 by one of items.
func expandVitestVariable(c *realmContext, variable string, items []goja.Value) string {
	path := strings.Split(variable[1:], ".")
	readPath := func(value goja.Value) goja.Value {
		for _, key := range path {
			if ecma.IsNullish(value) {
				return goja.Undefined()
			}
			value = ecma.Get(value.ToObject(c.host.Runtime), key)
		}
		return value
	}
	_, err := strconv.Atoi(variable[1:])
	isIndex := err == nil
	startsWithObject := len(items) > 0 && isObject(items[0]) && !ecma.IsArray(items[0])
	if !startsWithObject && !isIndex {
		return variable
	}
	value := goja.Undefined()
	if startsWithObject {
		value = readPath(items[0])
	}
	if goja.IsUndefined(value) && isIndex {
		value = readPath(ecma.NewArray(c.host.Runtime, items))
	}
	width := c.settings.TitleWidth
	if !goja.IsString(value) || !c.dialect.Has(dialect.TitleVariablesUnquoted) {
		return pretty.FormatTitleWithin(c.host.VM, c.dialect, value, width)
	}
	if runes := []rune(value.String()); width > 0 && len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return value.String()
}
