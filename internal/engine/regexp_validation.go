package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/lazyregexp"
)

var (
	// unicodeEscapePattern matches an escape that the flag u allows. \A, \z and \Z are those of the buffer boundaries proposal.
	unicodeEscapePattern = lazyregexp.New(`^\\(?:[\^$\\.*+?()[\]{}|/AzZbBdDfnrsStvwW\d]|[pPu]\{[^}]*\}|c[A-Za-z]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|k<)`)
	quantifierPattern    = lazyregexp.New(`^\{\d+(?:,\d*)?\}`)
)

// CheckRegExpFlags returns the error for flags that are unknown, repeated or incompatible.
func CheckRegExpFlags(flags string) error {
	for index, flag := range flags {
		if !strings.ContainsRune("dgimsuvy", flag) || strings.IndexRune(flags, flag) != index || flag == 'u' && strings.Contains(flags, "v") {
			return errors.New("Invalid regular expression flags")
		}
	}
	return nil
}

// checkRegExpLiteral returns the early errors that goja's compiler does not report.
func checkRegExpLiteral(source, flags string) error {
	if err := CheckRegExpFlags(flags); err != nil {
		return err
	}
	err := CheckRegExpPattern(source, flags)
	if err == nil && strings.Contains(flags, "v") {
		_, err = LowerUnicodeSets(source)
	}
	if HasSurrogates(source, flags) && strings.Contains(source, "(?<") {
		// goja's compiler will not see this literal, and it is what validates the names of groups.
		if _, compileErr := goja.Compile("", "/"+source+"/", false); compileErr != nil {
			err = errors.New("Invalid capture group name")
		}
	}
	// Valid syntax that is not supported throws only if it is evaluated.
	if err == nil || errors.Is(err, errStringPropertyOperand) {
		return nil
	}
	return fmt.Errorf("Invalid regular expression: /%s/%s: %w", source, flags, err)
}

// CheckRegExpPattern returns the error for syntax that regexp2 accepts and JavaScript forbids under flags.
func CheckRegExpPattern(source, flags string) error {
	if err := checkPatternGroups(source); err != nil || !strings.Contains(flags, "u") {
		return err
	}
	inClass := false
	for rest := source; rest != ""; {
		token := rest[:1]
		switch {
		case inClass && strings.HasPrefix(rest, `\-`):
			token = `\-`
		case token == `\`:
			token = unicodeEscapePattern().FindString(rest)
			if token == "" {
				return errors.New("Invalid escape")
			}
		case inClass:
			inClass = token != "]"
		case token == "[":
			inClass = true
		case token == "{" && quantifierPattern().MatchString(rest):
			token = quantifierPattern().FindString(rest)
		case token == "{":
			return errors.New("Incomplete quantifier")
		case token == "}", token == "]":
			return errors.New("Lone quantifier brackets")
		}
		rest = rest[len(token):]
	}
	return nil
}
