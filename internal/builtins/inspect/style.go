package inspect

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// applyStyle colors text for a role such as "string", using util.inspect.styles and util.inspect.colors, which user code can modify.
func (p *printer) applyStyle(text, role string) string {
	if !p.Colors {
		if p.stylize != nil {
			return p.vm.Call(p.stylize, nil, p.vm.ToValue(text), p.vm.ToValue(role)).String()
		}
		return text
	}
	function := GetFunction(p.vm)
	style := ecma.Get(function.Get("styles"), role)
	if ecma.IsCallable(style) {
		return p.vm.Call(style, nil, p.vm.ToValue(text)).String()
	}
	codes := ecma.ListElements(ecma.Get(function.Get("colors"), style.String()))
	if len(codes) < 2 {
		return text
	}
	return fmt.Sprintf("\x1b[%sm%s\x1b[%sm", codes[0], text, codes[1])
}

func newStyles(vm *engine.VM) goja.Value {
	styles := vm.CreateObject(nil)
	for pair := range strings.FieldsSeq("special:cyan number:yellow bigint:yellow boolean:yellow undefined:grey " +
		"null:bold string:green symbol:green date:magenta regexp:red module:underline") {
		role, color, _ := strings.Cut(pair, ":")
		ecma.Define(styles, role, vm.ToValue(color))
	}
	return styles
}

func newColors(vm *engine.VM) goja.Value {
	colors := vm.CreateObject(nil)
	add := func(name string, on, off int) { ecma.Define(colors, name, vm.NewArray(on, off)) }
	add("reset", 0, 0)
	add("bold", 1, 22)
	for i, name := range []string{2: "dim", "italic", "underline", "blink", 7: "inverse", "hidden", "strikethrough"} {
		if name != "" {
			add(name, i, 20+i)
		}
	}
	add("doubleunderline", 21, 24)
	add("framed", 51, 54)
	add("overlined", 53, 55)
	for i, name := range []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"} {
		bright := name + "Bright"
		if i == 0 {
			bright = "gray"
		}
		add(name, 30+i, 39)
		add("bg"+strings.ToUpper(name[:1])+name[1:], 40+i, 49)
		add(bright, 90+i, 39)
		add("bg"+strings.ToUpper(bright[:1])+bright[1:], 100+i, 49)
	}
	for pair := range strings.FieldsSeq("grey:gray blackBright:gray bgGrey:bgGray bgBlackBright:bgGray faint:dim " +
		"crossedout:strikethrough strikeThrough:strikethrough crossedOut:strikethrough conceal:hidden " +
		"swapColors:inverse swapcolors:inverse doubleUnderline:doubleunderline") {
		alias, name, _ := strings.Cut(pair, ":")
		ecma.DefineHidden(colors, alias, colors.Get(name))
	}
	return colors
}
