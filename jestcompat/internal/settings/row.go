package settings

import (
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file has the builder for the rows of the tables. A row starts with a call of key, flag or keyAndFlag,
// and ends with a call of applied, noEffect or rejected.

func key(name string, valueType Type) Setting {
	return Setting{Name: name, Type: valueType, IsKey: true}
}

func flag(name string, valueType Type, aliases ...string) Setting {
	return Setting{Name: name, Type: valueType, Flags: slices.Concat([]string{name}, aliases)}
}

func keyAndFlag(name string, valueType Type, aliases ...string) Setting {
	setting := flag(name, valueType, aliases...)
	setting.IsKey = true
	return setting
}

// withFlags replaces the flag names, for a key whose flags have different names.
func (s Setting) withFlags(names ...string) Setting {
	s.Flags = names
	return s
}

func (s Setting) withChoices(choices ...string) Setting {
	s.Choices = choices
	return s
}

func (s Setting) withDefault(value any) Setting {
	s.Default = value
	return s
}

// clocheOnly sets [Setting.IsClocheOnly].
func (s Setting) clocheOnly() Setting {
	s.IsClocheOnly = true
	return s
}

func (s Setting) withScope(scope Scope) Setting {
	s.Scope = scope
	return s
}

// requires limits the key to the versions that have feature.
func (s Setting) requires(feature dialect.Feature) Setting {
	s.Requires = &feature
	return s
}

func (s Setting) applied(effect string) Setting {
	s.Status = Applied
	s.Description = effect
	return s
}

func (s Setting) noEffect(reason string) Setting {
	s.Status = NoEffect
	s.Description = reason
	return s
}

// rejected makes the setting an error, except with the accepted values. See [Setting.Rejects].
func (s Setting) rejected(reason string, accepted ...string) Setting {
	s.Status = Rejected
	s.Description = reason
	s.Accepted = accepted
	return s
}

// Reasons that several rows share.
const (
	affectsOnlyOutput    = "it affects only the printed output"
	affectsOnlyLocations = "it only adds the line and column of each test to reports"
	affectsOnlyWatchMode = "it affects only the triggers or keyboard commands of watch mode"
	readOnlyAsFlag       = "the runner reads it only as a flag"
	noTransformCache     = "cloche does not cache compiled code on disk"
	noWorkerPool         = "it configures the runner's worker processes, and cloche runs files in realms"
	noBrowser            = "cloche has no browser mode"
	noDebugger           = "cloche has no debugger"
	noTypeChecker        = "cloche does not check types"
	noReplacedRunner     = "cloche runs tests with its own runner and module system"
	noProjectTools       = "cloche does not run this part of the project's toolchain"
	notImplemented       = "cloche does not implement it"
)
