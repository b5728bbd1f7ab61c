package resolve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// This file resolves through the "exports" and "imports" maps of a package.json.

// resolvePackageExport implements PACKAGE_EXPORTS_RESOLVE. subpath is "." or starts with "./".
func (r resolution) resolvePackageExport(manifest *Package, subpath string) (Result, error) {
	subpaths := manifest.exports
	isSubpath := func(key string) bool { return strings.HasPrefix(key, ".") }
	if !slices.ContainsFunc(subpaths.keys, isSubpath) {
		subpaths = &target{kind: objectTarget, keys: []string{"."}, values: []*target{subpaths}}
	} else if slices.ContainsFunc(subpaths.keys, func(key string) bool { return !isSubpath(key) }) {
		return Result{}, newError("ERR_INVALID_PACKAGE_CONFIG",
			`Invalid package config %s. "exports" cannot contain some keys starting with '.' and some not.`, manifest.filePath())
	}
	result, hint, err := r.resolveMapKey(manifest, subpaths, subpath)
	switch {
	case !errors.Is(err, errNoTarget):
		return result, err
	case subpath == ".":
		return Result{}, newError("ERR_PACKAGE_PATH_NOT_EXPORTED", `No "exports" main defined in %s imported from %s%s`, manifest.filePath(), r.Parent, hint)
	}
	return Result{}, newError("ERR_PACKAGE_PATH_NOT_EXPORTED",
		`Package subpath '%s' is not defined by "exports" in %s imported from %s%s`, subpath, manifest.filePath(), r.Parent, hint)
}

// resolvePackageImport implements PACKAGE_IMPORTS_RESOLVE, for a specifier that starts with "#".
func (r resolution) resolvePackageImport() (Result, error) {
	if r.Specifier == "#" || strings.HasSuffix(r.Specifier, "/") {
		return Result{}, newError("ERR_INVALID_MODULE_SPECIFIER", `Invalid module "%s" is not a valid internal imports specifier name imported from %s`, r.Specifier, r.Parent)
	}
	scope, err := r.Cache.FindPackageScope(r.FS, r.Dir)
	if err != nil {
		return Result{}, err
	}
	var hint string
	if scope != nil && scope.imports != nil {
		var result Result
		result, hint, err = r.resolveMapKey(scope, scope.imports, r.Specifier)
		if !errors.Is(err, errNoTarget) {
			return result, err
		}
	} else if r.Require {
		return r.resolveBare(r.Dir, r.Specifier)
	}
	return Result{}, newError("ERR_PACKAGE_IMPORT_NOT_DEFINED", `Package import specifier "%s" is not defined imported from %s%s`, r.Specifier, r.Parent, hint)
}

var (
	errNoTarget = errors.New("no target")
	// errExcluded reports a null target, after which no further condition is tried.
	errExcluded = fmt.Errorf("excluded: %w", errNoTarget)
)

// resolveMapKey resolves key through mapping, the exports or imports of manifest.
// If err is errNoTarget, hint may list the keys or conditions that mapping does have.
func (r resolution) resolveMapKey(manifest *Package, mapping *target, key string) (result Result, hint string, err error) {
	index, match := findBestMatch(mapping.keys, key)
	if index < 0 {
		const maxListedKeys = 12
		return Result{}, "\nIt defines " + strings.Join(mapping.keys[:min(len(mapping.keys), maxListedKeys)], ", "), errNoTarget
	}
	value := mapping.values[index]
	result, err = mapEntry{resolution: r, manifest: manifest, key: mapping.keys[index], wildcardMatch: match}.resolveTarget(value)
	if errors.Is(err, errNoTarget) && value != nil && value.kind == objectTarget {
		hint = fmt.Sprintf("\nIt has the conditions %s, and the active ones are %s", strings.Join(value.keys, ", "), strings.Join(r.Conditions, ", "))
	}
	return result, hint, err
}

// findBestMatch returns the index of key in keys, or else that of the most specific pattern that matches key, or -1.
// match is the text that the pattern's "*" matched.
func findBestMatch(keys []string, key string) (best int, match string) {
	if index := slices.Index(keys, key); index >= 0 && !strings.Contains(key, "*") && !strings.HasSuffix(key, "/") {
		return index, ""
	}
	best = -1
	bestPrefix := -1
	for i, pattern := range keys {
		prefix, suffix, ok := strings.Cut(pattern, "*")
		if !ok || strings.Contains(suffix, "*") || len(key) < len(pattern) || !strings.HasPrefix(key, prefix) || !strings.HasSuffix(key, suffix) {
			continue
		}
		if len(prefix) > bestPrefix || len(prefix) == bestPrefix && len(pattern) > len(keys[best]) {
			best = i
			bestPrefix = len(prefix)
			match = key[len(prefix) : len(key)-len(suffix)]
		}
	}
	return best, match
}

// mapEntry is the entry of an exports or imports map that a request matched.
type mapEntry struct {
	resolution
	manifest           *Package
	key, wildcardMatch string
}

// resolveTarget implements PACKAGE_TARGET_RESOLVE: it tries the active conditions of an object, or the elements of an array, in order.
func (e mapEntry) resolveTarget(value *target) (Result, error) {
	if value == nil {
		return Result{}, errExcluded
	}
	if value.kind == stringTarget {
		return e.resolveStringTarget(value.text)
	}
	lastErr := errNoTarget
	for i, candidate := range value.values {
		if value.kind == objectTarget && value.keys[i] != "default" && !slices.Contains(e.Conditions, value.keys[i]) {
			continue
		}
		result, err := e.resolveTarget(candidate)
		resolveErr, _ := errors.AsType[*Error](err)
		switch {
		case errors.Is(err, errNoTarget) && !errors.Is(err, errExcluded):
		case value.kind == arrayTarget && (errors.Is(err, errExcluded) || resolveErr != nil && resolveErr.Code == "ERR_INVALID_PACKAGE_TARGET"):
			lastErr = err
		default:
			return result, err
		}
	}
	return Result{}, lastErr
}

// resolveStringTarget resolves a path inside the package. In an imports map, text may also name a package or a built-in.
func (e mapEntry) resolveStringTarget(text string) (Result, error) {
	expanded := text
	if e.wildcardMatch != "" {
		expanded = strings.ReplaceAll(text, "*", e.wildcardMatch)
	}
	subpath, isRelative := strings.CutPrefix(text, "./")
	switch {
	case !isRelative && e.key[0] == '#' && !IsPath(text) && !strings.Contains(text, ":"):
		if e.IsBuiltin(expanded) {
			return Result{Builtin: expanded}, nil
		}
		return e.resolveBare(e.manifest.Dir, expanded)
	case !isRelative, hasInvalidSegment(subpath):
		return Result{}, newError("ERR_INVALID_PACKAGE_TARGET",
			`Invalid target %q defined for '%s' in the package config %s imported from %s; targets must start with "./"`, text, e.key, e.manifest.filePath(), e.Parent)
	case hasInvalidSegment(e.wildcardMatch):
		return Result{}, newError("ERR_INVALID_MODULE_SPECIFIER",
			`Invalid module "%s" request is not a valid match in pattern "%s" of %s imported from %s`, e.Specifier, e.key, e.manifest.filePath(), e.Parent)
	}
	e.isProbing = e.Probe
	return e.resolvePath(e.manifest.Dir, expanded)
}

// hasInvalidSegment reports whether path has a segment ".", ".." or "node_modules", with which a target could leave its package.
func hasInvalidSegment(path string) bool {
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	segments := strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' || r == '\\' })
	return slices.ContainsFunc(segments, func(segment string) bool { return segment == "." || segment == ".." || segment == "node_modules" })
}

// target is a value in an exports or imports map. A nil *target is null.
// An object is stored as parallel slices, because the order of its keys is the priority of its conditions.
type target struct {
	kind   targetKind
	text   string
	keys   []string
	values []*target
}

type targetKind uint8

const (
	stringTarget targetKind = iota
	arrayTarget
	objectTarget
)

// UnmarshalJSON stores a number or boolean as its text, which resolveStringTarget then reports as an invalid target.
func (t *target) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, &t.text)
	case '[':
		t.kind = arrayTarget
		return json.Unmarshal(data, &t.values)
	case '{':
		t.kind = objectTarget
		return t.unmarshalObject(json.NewDecoder(bytes.NewReader(data)))
	}
	t.text = string(data)
	return nil
}

func (t *target) unmarshalObject(decoder *json.Decoder) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		var value *target
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		t.keys = append(t.keys, key.(string))
		t.values = append(t.values, value)
	}
	return nil
}
