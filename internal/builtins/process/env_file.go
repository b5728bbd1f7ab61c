package process

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/lazyregexp"
)

func loadEnvFile(h *builtins.Host, call goja.FunctionCall) goja.Value {
	name := call.Argument(0)
	if goja.IsUndefined(name) {
		name = h.ToValue(".env")
	}
	text := h.Invoke(h.Require("fs"), "readFileSync", name, h.ToValue("utf8"))
	variables, err := ParseEnvFile(name.String(), text.String())
	if err != nil {
		panic(h.NewError("Error", "", "%v", err))
	}
	for key, value := range variables {
		if env := getState(h).env; !env.Has(key) {
			env.Set(key, h.ToValue(value))
		}
	}
	return nil
}

var assignmentPattern = lazyregexp.New(`(?m)^[ \t]*(?:export )?[ \t]*([^#=\s][^=\n]*?)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|` + "`([^`]*)`" + `|([^#\n]*))`)

// ParseEnvFile parses text, the contents of the .env file at path. It returns an error for NUL bytes, which are invalid in a variable
// and usually indicate UTF-16.
func ParseEnvFile(path, text string) (map[string]string, error) {
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s contains NUL bytes, as UTF-16 text does: save it as UTF-8", path)
	}
	return ParseEnv(text), nil
}

// ParseEnv parses the contents of a .env file.
func ParseEnv(text string) map[string]string {
	variables := map[string]string{}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r", "")
	for _, match := range assignmentPattern().FindAllStringSubmatch(text, -1) {
		variables[match[1]] = strings.ReplaceAll(match[2], `\n`, "\n") + match[3] + match[4] + strings.TrimSpace(match[5])
	}
	return variables
}
