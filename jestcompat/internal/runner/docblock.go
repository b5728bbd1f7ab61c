package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/config"
)

var (
	leadingCommentPattern = lazyregexp.New(`^\x{FEFF}?(?:#![^\n]*)?\s*/\*((?s:.*?))\*/`)
	lineCommentPattern    = lazyregexp.New(`(?:^|\s+)//.*`)
	vitestPragmaPattern   = lazyregexp.New(`@(?:jest|vitest)-(environment(?:-options)?)[ \t]+([^\r\n]+)`)
	moduleTagPattern      = lazyregexp.New(`(?://|\*)\s*@module-tag\s+([\w/-]+)`)
)

// environmentSettings select and configure the test environment of a file.
type environmentSettings struct {
	name    string
	options map[string]any
	// pragmas holds the values of each pragma in the file, by its name without the @.
	pragmas map[string][]string
}

// getExportConditions returns the option customExportConditions, which a docblock may set.
func (e environmentSettings) getExportConditions() (conditions []string, ok bool) {
	values, ok := e.options["customExportConditions"].([]any)
	conditions = make([]string, len(values))
	for index, value := range values {
		conditions[index] = fmt.Sprint(value)
	}
	return conditions, ok
}

// parseJestPragmas returns the pragmas of the block comment at the start of text. A pragma's value continues on the following lines, up to a blank one.
func parseJestPragmas(text string) map[string][]string {
	comment := leadingCommentPattern().FindStringSubmatch(text)
	if comment == nil {
		return nil
	}
	var entries []string
	continues := false
	for line := range strings.Lines(comment[1]) {
		line = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "*"))
		switch {
		case strings.HasPrefix(line, "@"):
			entries = append(entries, line[1:])
			continues = true
		case continues && line != "" && !strings.Contains(line, "@"):
			entries[len(entries)-1] += " " + line
		default:
			continues = false
		}
	}
	pragmas := map[string][]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(strings.ReplaceAll(entry, "\t", " "), " ")
		pragmas[name] = append(pragmas[name], strings.TrimSpace(lineCommentPattern().ReplaceAllString(value, "")))
	}
	return pragmas
}

// parseVitestPragmas returns the environment pragmas from anywhere in text, under Jest's names.
func parseVitestPragmas(text string) map[string][]string {
	if !strings.Contains(text, "-environment") {
		return nil
	}
	pragmas := map[string][]string{}
	for _, match := range vitestPragmaPattern().FindAllStringSubmatch(text, -1) {
		name := "jest-" + match[1]
		value, _, _ := strings.Cut(match[2], "*/")
		pragmas[name] = append(pragmas[name], value)
	}
	return pragmas
}

func describeUndefinedTag(tag string) string {
	return fmt.Sprintf("The tag %q is not defined in the configuration, whose setting tags is not supported. To run regardless, set strictTags to false.", tag)
}

// readEnvironmentSettings returns the environment settings of project, with the pragmas of the file at path applied.
func readEnvironmentSettings(project *config.Project, path string) (environmentSettings, error) {
	settings := environmentSettings{name: project.SelectEnvironment(path), options: project.Run.EnvironmentOptions}
	content, err := os.ReadFile(path)
	if err != nil {
		return settings, err
	}
	text := string(content)
	if project.Run.RejectsTags && strings.Contains(text, "@module-tag") {
		if match := moduleTagPattern().FindStringSubmatch(text); match != nil {
			return settings, errors.New(describeUndefinedTag(match[1]))
		}
	}
	if project.Dialect.IsJest() {
		settings.pragmas = parseJestPragmas(text)
	} else {
		settings.pragmas = parseVitestPragmas(text)
	}
	if words := strings.Fields(strings.Join(settings.pragmas["jest-environment"], " ")); len(words) > 0 {
		settings.name = config.NormalizeEnvironmentName(words[0])
	}
	encodedOptions := settings.pragmas["jest-environment-options"]
	if encodedOptions == nil {
		return settings, nil
	}
	var options map[string]any
	if err := json.NewDecoder(strings.NewReader(encodedOptions[0])).Decode(&options); err != nil {
		return settings, fmt.Errorf("the environment options in the docblock are not valid JSON: %w", err)
	}
	if project.Dialect.IsVitest() {
		options = map[string]any{strings.Replace(settings.name, "happy-dom", "happyDOM", 1): options}
	}
	settings.options = map[string]any{}
	maps.Copy(settings.options, project.Run.EnvironmentOptions)
	maps.Copy(settings.options, options)
	return settings, nil
}
