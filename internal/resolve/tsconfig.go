package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// TSConfig holds the parts of a tsconfig.json that affect run-time behaviour, merged with the files that it extends. It is immutable.
type TSConfig struct {
	CompilerOptions CompilerOptions
	// MissingBase is the error for an entry of "extends" that cannot be found, or nil.
	// It is not returned as an error, because only some tools fail on it.
	MissingBase error

	baseURL string
	// paths has targets that are relative to baseURL, or to pathsDir if baseURL is empty.
	paths      map[string][]string
	pathsDir   string
	fileSet    fileSet
	references []string
}

// CompilerOptions holds the "compilerOptions" object as decoded JSON.
type CompilerOptions map[string]any

// emitOptions are the compiler options that affect the emitted code.
var emitOptions = []string{
	"alwaysStrict", "emitDecoratorMetadata", "experimentalDecorators", "importsNotUsedAsValues", "jsx", "jsxFactory", "jsxFragmentFactory",
	"jsxImportSource", "preserveValueImports", "strict", "strictNullChecks", "target", "useDefineForClassFields", "verbatimModuleSyntax",
}

// JSON returns the text of a tsconfig.json with only the options that affect the emitted code.
// A "jsx" mode that leaves JSX to a later tool becomes the automatic runtime.
func (o CompilerOptions) JSON() string {
	emitted := CompilerOptions{}
	for _, name := range emitOptions {
		if value, ok := o[name]; ok {
			emitted[name] = value
		}
	}
	if jsx := emitted["jsx"]; jsx == "preserve" || jsx == "react-native" {
		emitted["jsx"] = "react-jsx"
	}
	// The values were decoded from JSON, so encoding them cannot fail.
	text, _ := json.Marshal(map[string]any{"compilerOptions": emitted})
	return string(text)
}

// tsconfigFile is the content of one file, before it is merged with those that it extends.
type tsconfigFile struct {
	extends                 any
	compilerOptions         CompilerOptions
	files, include, exclude []string
	references              []map[string]any
}

func (f *tsconfigFile) UnmarshalJSON(data []byte) error {
	return DecodeJSONObject(data, JSONFields{
		"extends": &f.extends, "compilerOptions": &f.compilerOptions, "references": &f.references,
		"files": &f.files, "include": &f.include, "exclude": &f.exclude,
	})
}

// applyFile overrides c with the settings of parsed, a file in dir. configDir is the value of ${configDir}.
func (c *TSConfig) applyFile(parsed *tsconfigFile, dir, configDir string) {
	expand := func(path string) string { return strings.ReplaceAll(path, "${configDir}", configDir) }
	resolvePaths := func(paths []string, inherited []string) []string {
		if paths == nil {
			return inherited
		}
		resolved := []string{}
		for _, path := range paths {
			resolved = append(resolved, vfs.Abs(dir, expand(path)))
		}
		return resolved
	}
	maps.Copy(c.CompilerOptions, parsed.compilerOptions)
	// null removes an inherited option.
	maps.DeleteFunc(c.CompilerOptions, func(_ string, value any) bool { return value == nil })
	if baseURL, ok := parsed.compilerOptions["baseUrl"].(string); ok {
		c.baseURL = vfs.Abs(dir, expand(baseURL))
	}
	if paths, ok := parsed.compilerOptions["paths"].(map[string]any); ok {
		c.paths = map[string][]string{}
		c.pathsDir = dir
		for pattern, targets := range paths {
			for _, target := range toStrings(targets) {
				c.paths[pattern] = append(c.paths[pattern], expand(target))
			}
		}
	}
	c.fileSet = fileSet{
		dir:     configDir,
		files:   resolvePaths(parsed.files, c.fileSet.files),
		include: resolvePaths(parsed.include, c.fileSet.include),
		exclude: resolvePaths(parsed.exclude, c.fileSet.exclude),
		outDir:  resolvePaths(toStrings(parsed.compilerOptions["outDir"]), c.fileSet.outDir),
	}
}

// toStrings converts a decoded JSON string or array of strings to a slice. It ignores values of other types.
func toStrings(value any) (list []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			list = append(list, toStrings(item)...)
		}
	}
	return list
}

// expandPaths returns the candidate paths for a bare specifier, in the order to try them: the targets of
// the exact key of "paths", or else of the pattern with the longest prefix, and then the path from "baseUrl".
func (c *TSConfig) expandPaths(specifier string) (candidates []string) {
	targets := c.paths[specifier]
	match := ""
	longestPrefix := -1
	for pattern, patternTargets := range c.paths {
		prefix, suffix, ok := strings.Cut(pattern, "*")
		matches := ok && len(specifier) >= len(pattern)-1 && strings.HasPrefix(specifier, prefix) && strings.HasSuffix(specifier, suffix)
		if matches && len(prefix) > longestPrefix && c.paths[specifier] == nil {
			longestPrefix = len(prefix)
			targets = patternTargets
			match = specifier[len(prefix) : len(specifier)-len(suffix)]
		}
	}
	for _, target := range targets {
		candidates = append(candidates, vfs.Abs(cmp.Or(c.baseURL, c.pathsDir), strings.Replace(target, "*", match, 1)))
	}
	if c.baseURL != "" {
		candidates = append(candidates, filepath.Join(c.baseURL, specifier))
	}
	return candidates
}
