package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/spelling"
)

// Flag is one occurrence of a flag on a command line.
type Flag struct {
	// Table and Setting identify the flag's declaration.
	Table   *Table
	Setting *Setting
	// Value is a bool, int, float64, string, []string or json.RawMessage, depending on [Setting.Type].
	Value any
	// Arguments are the original arguments: the flag and its values.
	Arguments []string
}

// CommandLine is a parsed list of arguments.
type CommandLine struct {
	Flags       []Flag
	Positionals []string
}

// UnknownFlagError reports a flag that none of the tables declares.
type UnknownFlagError struct {
	// Flag is the original text, including its dashes. Suggestion is a declared flag with a similar name, or "".
	Flag, Suggestion string
}

func (e *UnknownFlagError) Error() string {
	if e.Suggestion == "" {
		return "unknown flag: " + e.Flag
	}
	return fmt.Sprintf("unknown flag: %s (did you mean --%s?)", e.Flag, e.Suggestion)
}

// Parse reads arguments as Jest and Vitest do: long flags in camel case or with dashes, --no-FLAG,
// clusters of short flags, and values after "=" or as the following arguments. The first table
// that declares a flag defines it. The status of a flag is for the caller to check; see [Flag.Check].
func Parse(arguments []string, workingDirectory string, tables ...*Table) (CommandLine, error) {
	p := parser{tables: tables, workingDirectory: workingDirectory, remaining: arguments}
	for len(p.remaining) > 0 {
		var err error
		argument := p.consumeArgument()
		switch {
		case argument == "--":
			p.line.Positionals = append(p.line.Positionals, p.remaining...)
			p.remaining = nil
		case strings.HasPrefix(argument, "--"):
			err = p.parseLongFlag(argument)
		case isFlag(argument):
			err = p.parseShortFlags(argument)
		default:
			p.line.Positionals = append(p.line.Positionals, argument)
		}
		if err != nil {
			return CommandLine{}, err
		}
	}
	return p.line, nil
}

// Check returns an error if the flag is rejected with this value.
func (f Flag) Check() error {
	texts, isList := f.Value.([]string)
	if !isList {
		texts = []string{fmt.Sprint(f.Value)}
	}
	if f.Setting.Rejects(texts...) {
		return fmt.Errorf("%s is not supported: %s", strings.Join(f.Arguments, " "), f.Setting.Description)
	}
	return nil
}

// parser consumes remaining from the front, and appends to line.
type parser struct {
	tables           []*Table
	workingDirectory string
	remaining        []string
	line             CommandLine
}

func (p *parser) consumeArgument() string {
	argument := p.remaining[0]
	p.remaining = p.remaining[1:]
	return argument
}

// findFlag returns a [Flag] without a value, whose Setting is nil if no table declares the name.
func (p *parser) findFlag(name string) Flag {
	for _, table := range p.tables {
		if setting := table.FindFlag(name); setting != nil {
			return Flag{Table: table, Setting: setting}
		}
	}
	return Flag{}
}

// parseLongFlag parses --NAME, --NAME=VALUE or --no-NAME.
func (p *parser) parseLongFlag(argument string) error {
	flagText, value, hasValue := strings.Cut(argument, "=")
	name := flagText[len("--"):]
	if flag := p.findFlag(toCamelCase(name)); flag.Setting != nil {
		flag.Arguments = []string{argument}
		return p.parseValues(flag, flagText, value, hasValue)
	}
	positive, isNegated := strings.CutPrefix(name, "no-")
	if flag := p.findFlag(toCamelCase(positive)); isNegated && !hasValue && flag.Setting != nil && flag.Setting.isValueOptional() {
		flag.Value = false
		flag.Arguments = []string{argument}
		p.line.Flags = append(p.line.Flags, flag)
		return nil
	}
	return &UnknownFlagError{Flag: flagText, Suggestion: spelling.Nearest(name, p.listLongFlags())}
}

// parseShortFlags parses a cluster such as -iu or -w2, in which only the last flag can have a value.
func (p *parser) parseShortFlags(argument string) error {
	for rest := argument[1:]; rest != ""; {
		flagText := "-" + rest[:1]
		flag := p.findFlag(rest[:1])
		if flag.Setting == nil {
			return &UnknownFlagError{Flag: argument}
		}
		rest = rest[1:]
		if rest == "" || rest[0] == '=' || !flag.Setting.isValueOptional() || isCount(rest) {
			flag.Arguments = []string{flagText + rest}
			return p.parseValues(flag, flagText, strings.TrimPrefix(rest, "="), rest != "")
		}
		flag.Value = true
		flag.Arguments = []string{flagText}
		p.line.Flags = append(p.line.Flags, flag)
	}
	return nil
}

// parseValues parses the value of flag from attached, if hasAttached, and from the following
// arguments that its type consumes. It then records the flag. flagText names it in errors.
func (p *parser) parseValues(flag Flag, flagText, attached string, hasAttached bool) error {
	var texts []string
	if hasAttached {
		texts = append(texts, attached)
	}
	for len(p.remaining) > 0 && (len(texts) == 0 || flag.Setting.Type == VariadicList) && flag.Setting.consumes(p.remaining[0]) {
		text := p.consumeArgument()
		texts = append(texts, text)
		flag.Arguments = append(flag.Arguments, text)
	}
	if len(texts) == 0 {
		if !flag.Setting.isValueOptional() {
			return fmt.Errorf("%s needs a value", flagText)
		}
		flag.Value = true
	}
	for _, text := range texts {
		value, err := flag.Setting.parseValue(text, p.workingDirectory)
		if err != nil {
			return fmt.Errorf("%s %w", flagText, err)
		}
		flag.Value = combineValues(flag.Value, value)
	}
	p.line.Flags = append(p.line.Flags, flag)
	return nil
}

// Values holds the value of each flag that was given, by [Setting.Name].
type Values map[string]any

// CollectValues returns the values of flags. For a repeated flag, lists are concatenated, and otherwise the last value wins.
func CollectValues(flags []Flag) Values {
	values := Values{}
	for _, flag := range flags {
		values[flag.Setting.Name] = combineValues(values[flag.Setting.Name], flag.Value)
	}
	return values
}

// combineValues returns the value of a repeated flag: the concatenation of two lists, and otherwise later.
func combineValues(earlier, later any) any {
	head, _ := earlier.([]string)
	if tail, isList := later.([]string); isList {
		return slices.Concat(head, tail)
	}
	return later
}

func (p *parser) listLongFlags() []string {
	var names []string
	for _, table := range p.tables {
		for _, setting := range table.Settings {
			names = append(names, setting.Flags...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(name) == 1 || strings.HasSuffix(name, "*") })
}

func toCamelCase(name string) string {
	words := strings.Split(name, "-")
	for index, word := range words {
		if index > 0 && word != "" {
			words[index] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}
