package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// This file records the errors and prints the warnings of a configuration.

// reportUnknown reports v as an unknown key of table: as an error for cloche's own
// settings, and as a warning otherwise, because Jest and Vitest run despite an unknown key.
func (v configValue) reportUnknown(table *settings.Table, suggestion string) {
	hint := ""
	if suggestion != "" {
		hint = fmt.Sprintf(" (did you mean %s?)", suggestion)
	}
	switch {
	case table != settings.Cloche():
		v.printWarning("%s is not a setting, and is ignored%s", v.name, hint)
	case suggestion == "":
		v.addInvalidError("is not a setting; those are %s", strings.Join(table.ListKeys(""), ", "))
	default:
		v.addInvalidError("is not a setting%s", hint)
	}
}

// rejectUnsupported records the error of [NewRejection], unless cloche.ignore covers name.
func (e *evaluator) rejectUnsupported(file, name, subject, reason string) {
	if !e.isIgnored(name) {
		e.addError(NewRejection(file, name, subject, reason))
	}
}

// isIgnored reports whether cloche.ignore lists the dotted name, or any sequence of its keys.
func (e *evaluator) isIgnored(name string) bool {
	return slices.ContainsFunc(e.ignored, func(ignored string) bool { return strings.Contains("."+name+".", "."+ignored+".") })
}

// NewRejection returns the error for subject, an unsupported feature that file uses.
// The message suggests adding name to cloche.ignore, so the caller must honour that entry.
func NewRejection(file, name, subject, reason string) error {
	return fmt.Errorf("%s: %s is not supported: %s. To run regardless, add \"cloche\": {\"ignore\": [%q]} to package.json", file, subject, reason, name)
}

// markReported records that subject was reported for file, and returns true the first time. Several projects may inherit one setting.
func (e *evaluator) markReported(file, subject string) bool {
	key := [2]string{file, subject}
	isFirst := !e.reported[key]
	e.reported[key] = true
	return isFirst
}

// addError records err, unless it is nil.
func (e *evaluator) addError(err error) {
	if err != nil {
		e.errs = append(e.errs, err)
	}
}

// JoinErrors is [errors.Join] without duplicate messages, which occur when several projects inherit one setting.
func JoinErrors(errs []error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(slices.Clone(errs), func(err error) bool {
		isRepeated := seen[err.Error()]
		seen[err.Error()] = true
		return isRepeated
	})...)
}

// printWarning prints a warning about the file of v, once for each message.
func (v configValue) printWarning(format string, arguments ...any) {
	message := fmt.Sprintf(format, arguments...)
	isFirst := v.markReported(v.file, message)
	if isFirst {
		fmt.Fprintf(v.output, "Warning: %s: %s\n", v.file, message)
	}
}

// addInvalidError records an error whose message is the file, the name of v, and the formatted text.
func (v configValue) addInvalidError(format string, arguments ...any) {
	v.addError(fmt.Errorf("%s: %s %s", v.file, v.name, fmt.Sprintf(format, arguments...)))
}
