package buffer

import (
	"encoding/base64"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
)

// readRequiredString converts the first argument to a string, and throws ERR_MISSING_ARGS if there is none.
func readRequiredString(h *builtins.Host, call goja.FunctionCall) string {
	if len(call.Arguments) == 0 {
		panic(errs.MissingArgument(h.VM, "input"))
	}
	return call.Arguments[0].ToString().String()
}

func newInvalidCharacterError(h *builtins.Host, message string) goja.Value {
	return errs.NewDOMException(h, "InvalidCharacterError", message)
}

func btoa(h *builtins.Host, call goja.FunctionCall) goja.Value {
	text := readRequiredString(h, call)
	if strings.ContainsFunc(text, func(r rune) bool { return r > 0xff }) {
		panic(newInvalidCharacterError(h, "Invalid character"))
	}
	return Base64.Decode(h.VM, Latin1.Encode(h.ToValue(text)))
}

var asciiSpaceRemover = strings.NewReplacer(" ", "", "\t", "", "\n", "", "\f", "", "\r", "")

// atob implements https://infra.spec.whatwg.org/#forgiving-base64-decode.
func atob(h *builtins.Host, call goja.FunctionCall) goja.Value {
	digits := asciiSpaceRemover.Replace(readRequiredString(h, call))
	if len(digits)%4 == 0 {
		digits = strings.TrimSuffix(strings.TrimSuffix(digits, "="), "=")
	}
	data, err := base64.RawStdEncoding.DecodeString(digits)
	if err != nil && strings.ContainsFunc(digits, func(r rune) bool { return normalizeBase64Digit(r) != r }) {
		panic(newInvalidCharacterError(h, "Invalid character"))
	}
	if err != nil {
		panic(newInvalidCharacterError(h, "The string to be decoded is not correctly encoded."))
	}
	return Latin1.Decode(h.VM, data)
}
