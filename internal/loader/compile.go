package loader

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/resolve"
)

// compiler compiles each file as its [Profile] specifies, through the cache.
// Only compileEntry touches the realm, so other goroutines may call the other methods with entries of their own.
type compiler struct {
	environment *Environment
	cache       *Cache
	resolver    *resolver
	reader      *sourceReader
	events      *Events

	// findProfile may be nil.
	findProfile   ProfileFunc
	maxSourceSize int64
	compilesAhead bool
}

// compileEntry compiles the source of entry, and emits the compile event. format may be empty.
func (c *compiler) compileEntry(entry *Entry, source string, format Format) (*compile.CompiledModule, error) {
	if !c.events.hasListeners() {
		return c.compileSource(entry, source, format)
	}
	timer := c.events.startTimer()
	compiled, err := c.compileSource(entry, source, format)
	// An imported CommonJS module is requested twice, to scan its export names and to run it, but gets one event.
	if err != nil || compiled != entry.compiled {
		timer.emitEvent(Event{Step: StepCompile, URL: entry.URL, Format: format, Err: err})
	}
	return compiled, err
}

func (c *compiler) compileSource(entry *Entry, source string, format Format) (*compile.CompiledModule, error) {
	if err := c.assignProfile(entry); err != nil {
		return nil, err
	}
	profile := entry.profile
	transform, err := c.selectTransform(entry, format)
	if err != nil {
		return nil, err
	}
	if size := int64(len(source)); size > c.maxSourceSize {
		return nil, compile.NewSizeError(entry.filename(), size, c.maxSourceSize)
	}
	compiled, err := c.cache.compiled.Compile(source, compile.Options{
		Name:           entry.filename(),
		Goal:           selectGoal(profile, format),
		Transform:      transform,
		ImportOrder:    profile.ImportOrder,
		Hoisting:       profile.Hoisting,
		CommonJSNames:  profile.hasCommonJSVariables(),
		ReadOwnExports: profile.ReadOwnExports,
		Instrumenter:   profile.Instrumenter,
	})
	if err != nil {
		return nil, err
	}
	if c.compilesAhead && entry.Path != "" {
		isFirstUse := compiled.MarkFirstUse()
		if isFirstUse {
			c.compileImportsAhead(entry, compiled)
		}
	}
	return compiled, nil
}

// assignProfile sets the profile of entry, unless it has one.
func (c *compiler) assignProfile(entry *Entry) (err error) {
	if entry.profile != nil {
		return nil
	}
	var profile *Profile
	if c.findProfile != nil && entry.Path != "" {
		profile, err = c.findProfile(entry.Path)
		if err != nil {
			return err
		}
	}
	entry.profile = cmp.Or(profile, nodeProfile)
	return nil
}

func selectGoal(profile *Profile, format Format) compile.Goal {
	switch {
	case profile.Transpiled:
		return compile.Detect
	case strings.HasPrefix(string(format), string(FormatModule)):
		return compile.Module
	case strings.HasPrefix(string(format), string(FormatCommonJS)):
		return compile.CommonJS
	}
	return compile.Detect
}

// defaultTSConfig applies to a file without a tsconfig.json. As in Node, types are only stripped: an unused import is kept.
var defaultTSConfig = resolve.CompilerOptions{"verbatimModuleSyntax": true, "jsx": "react-jsx"}.JSON()

// selectTransform returns the transform of the entry's profile, or else the one that its extension and tsconfig.json imply.
func (c *compiler) selectTransform(entry *Entry, format Format) (compile.Transform, error) {
	if entry.profile.Transform != nil {
		return *entry.profile.Transform, nil
	}
	extension := filepath.Ext(entry.Path)
	transform := compile.Transform{
		TypeScript: strings.HasSuffix(string(format), typeScriptSuffix),
		JSX:        extension == ".jsx" || extension == ".tsx",
	}
	if !transform.TypeScript && !transform.JSX {
		return transform, nil
	}
	transform.TSConfig = defaultTSConfig
	if entry.Path == "" {
		return transform, nil
	}
	config, err := c.cache.manifests.FindTSConfig(c.environment.FS, entry.Path)
	if config != nil {
		transform.TSConfig = config.CompilerOptions.JSON()
	}
	return transform, err
}
