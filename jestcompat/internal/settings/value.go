package settings

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Type is the type of a setting's value, which also decides the arguments that its flag consumes.
type Type string

// The types.
const (
	// Bool needs no value, and consumes a following true, false or choice.
	Bool Type = "boolean"
	// Count is an integer that is not negative.
	Count Type = "count"
	// OptionalCount is 1 without a value, and consumes a following integer or boolean.
	OptionalCount Type = "optional count"
	Number        Type = "number"
	String        Type = "string"
	// OptionalString is true without a value, and consumes a following argument that is not a flag.
	OptionalString Type = "optional string"
	// Choice is one of the setting's choices.
	Choice Type = "choice"
	// Path is resolved against the working directory when it comes from a flag.
	Path Type = "path"
	// List has one element for each use of its flag.
	List Type = "list"
	// VariadicList also consumes the arguments up to the next flag, as Jest's lists do.
	VariadicList Type = "variadic list"
	// Object is written as JSON on a command line.
	Object   Type = "object"
	Function Type = "function"
)

func isFlag(argument string) bool { return len(argument) > 1 && argument[0] == '-' }

func isBoolean(text string) bool { return text == "true" || text == "false" }

func isCount(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// consumes reports whether an argument that follows the setting's flag is its value.
func (s *Setting) consumes(argument string) bool {
	switch s.Type {
	case Bool:
		return isBoolean(argument) || slices.Contains(s.Choices, argument)
	case OptionalCount:
		return isBoolean(argument) || isCount(argument)
	case Number:
		return !isFlag(argument) || isCount(argument[1:])
	case OptionalString, VariadicList:
		return !isFlag(argument)
	}
	// A pattern may start with a dash.
	return !strings.HasPrefix(argument, "--")
}

// isValueOptional reports whether the setting's flag may appear without a value, meaning true, and may be negated with --no-.
func (s *Setting) isValueOptional() bool {
	return s.Type == Bool || s.Type == OptionalCount || s.Type == OptionalString
}

// parseValue converts text, one value of a flag, to a JSON-serializable value of the setting's type. For a list it returns a []string.
func (s *Setting) parseValue(text, workingDirectory string) (any, error) {
	if s.isValueOptional() && isBoolean(text) {
		return text == "true", nil
	}
	switch s.Type {
	case Bool, Choice:
		if !slices.Contains(s.Choices, text) {
			return nil, fmt.Errorf("takes %s, not %q", s.describeChoices(), text)
		}
	case Count, OptionalCount:
		count, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("takes a non-negative integer, not %q", text)
		}
		return int(count), nil
	case Number:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("takes a number, not %q", text)
		}
		return number, nil
	case Path:
		if !filepath.IsAbs(text) {
			return filepath.Join(workingDirectory, text), nil
		}
	case List, VariadicList:
		var elements []string
		if !strings.HasPrefix(text, `["`) || json.Unmarshal([]byte(text), &elements) != nil {
			elements = []string{text}
		}
		return elements, nil
	case Object:
		if !json.Valid([]byte(text)) || !strings.HasPrefix(strings.TrimSpace(text), "{") {
			return nil, fmt.Errorf("takes a JSON object, not %q", text)
		}
		// Raw JSON keeps the order of the keys, which moduleNameMapper and transform depend on.
		return json.RawMessage(text), nil
	}
	return text, nil
}

func (s *Setting) describeChoices() string {
	if len(s.Choices) == 0 {
		return "true or false"
	}
	return strings.Join(s.Choices, " or ")
}
