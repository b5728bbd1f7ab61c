package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/spelling"
	"github.com/cloche/cloche/jestcompat/internal/settings"
)

// This file combines the layers of a project's settings. In increasing priority they are: the table's defaults, the
// configuration, [Request.Settings], the flags, and, for a setting with the scope PerRun, the root configuration's value.

// rootConfig is the parent argument for the root configuration, which has no parent.
var rootConfig *configValue

// withValue returns a copy of v that has value at the dotted name.
func (v configValue) withValue(name string, value goja.Value) configValue {
	path := v.newConfigValue(strings.Split(name, ".")).value
	if !v.isSet() {
		v.value = goja.Undefined()
	}
	v.value = v.callMergeHelper("assignAtPath", v.value, path, value)
	return v
}

// applyOverrides returns v overridden by [Request.Settings], and by the flags that correspond to configuration keys.
func (v configValue) applyOverrides(parent *configValue) configValue {
	for _, name := range slices.Sorted(maps.Keys(v.request.Settings)) {
		v = v.withValue(name, v.newConfigValue(v.request.Settings[name]).value)
	}
	return v.applyFlags(parent, func(setting *settings.Setting) bool { return setting.IsKey })
}

// applyFlags returns v overridden by the flags whose setting satisfies selects. See [configValue.applyTable] for parent.
func (v configValue) applyFlags(parent *configValue, selects func(*settings.Setting) bool) configValue {
	values := settings.CollectValues(slices.DeleteFunc(slices.Clone(v.flags), func(flag settings.Flag) bool {
		return !selects(flag.Setting) || parent != rootConfig && flag.Setting.Scope == settings.PerProjectRootFlag
	}))
	// Sorting assigns an object before its keys.
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v = v.withValue(name, v.newConfigValue(values[name]).value)
	}
	return v
}

// isOverridden reports whether [Request.Settings] or a flag sets the top-level key name.
func (e *evaluator) isOverridden(name string) bool {
	return e.request.Settings[name] != nil || slices.ContainsFunc(e.flags, func(flag settings.Flag) bool { return flag.Setting.Name == name })
}

// applyTable returns v with only the keys that table applies or accepts, plus its defaults and the flags
// that have no key. It records an error for each rejected key in use, and warns about each unknown one.
// parent is the result for the root configuration, or [rootConfig] if v is that configuration.
func (v configValue) applyTable(table *settings.Table, parent *configValue) configValue {
	v = v.filterAppliedKeys(table, "", parent)
	v = v.applyFlags(parent, func(setting *settings.Setting) bool {
		return !setting.IsKey && table.FindFlag(setting.Flags[0]) == setting
	})
	for _, setting := range table.Settings {
		if setting.Status != settings.Applied {
			continue
		}
		path := strings.Split(setting.Name, ".")
		switch {
		case setting.Scope == settings.PerRun && parent != rootConfig:
			if inherited := parent.get(path...); inherited.isSet() {
				v = v.withValue(setting.Name, inherited.value)
			}
		case setting.Default != nil && !v.get(path...).isSet():
			v = v.withValue(setting.Name, v.newConfigValue(setting.Default).value)
		}
	}
	return v
}

// filterAppliedKeys validates the keys of the object v, and returns a copy with those that take effect.
// group is the dotted name of v in table, or "" for the top level.
func (v configValue) filterAppliedKeys(table *settings.Table, group string, parent *configValue) configValue {
	kept := v.host.NewObject()
	for _, key := range v.readKeys() {
		name := strings.TrimPrefix(group+"."+key, ".")
		child := v.get(key)
		setting := table.FindKey(name)
		switch {
		case !child.isSet():
		case table.IsGroup(name) && (child.isKind(ecma.KindObject) || setting == nil && child.isTruthy()):
			ecma.Define(kept, key, child.filterAppliedKeys(table, name, parent).value)
		case setting == nil && table.IsGroup(name):
		case setting == nil:
			isFirst := v.markReported(v.file, name)
			if isFirst {
				child.reportUnknown(table, spelling.Nearest(key, table.ListKeys(group)))
			}
		case setting.Requires != nil && !v.dialect.Has(*setting.Requires):
		case setting.Scope == settings.PerRun && parent != rootConfig:
		case setting.Status == settings.Applied:
			child.checkChoice(setting)
			ecma.Define(kept, key, child.value)
		case setting.Rejects(child.listElementStrings()...):
			v.rejectUnsupported(v.file, name, "the setting "+child.name, setting.Description)
		case setting.Status == settings.Rejected:
			// The value is one that the setting accepts.
			ecma.Define(kept, key, child.value)
		}
	}
	v.value = kept
	return v
}

// listElementStrings returns the elements of v as arguments for [settings.Setting.Rejects]. It omits empty strings and objects.
func (v configValue) listElementStrings() []string {
	var texts []string
	for _, item := range v.readElements() {
		if !item.isKind(ecma.KindObject) {
			texts = append(texts, item.value.String())
		} else if len(item.readKeys()) > 0 {
			texts = append(texts, "an object")
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// checkChoice records an error if setting has a list of choices that does not include v.
func (v configValue) checkChoice(setting *settings.Setting) {
	if setting.Type == settings.Choice && (!v.isString() || !slices.Contains(setting.Choices, v.readString(""))) {
		v.addInvalidError("must be one of %q, not %s", setting.Choices, v.formatJSON())
	}
}
