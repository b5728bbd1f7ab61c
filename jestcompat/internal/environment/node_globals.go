package environment

import (
	"strings"

	"github.com/cloche/cloche/internal/loader"
)

// wrappedSource is a module's source, and the same source wrapped so that Node's original globals are in scope.
type wrappedSource struct{ original, wrapped string }

// The CommonJS variables are passed as parameters again, because a lookup through `with` is slow.
const (
	wrapperPrefix = `with (require("` + nodeGlobalsModule + `")) (function (exports, require, module) {`
	wrapperSuffix = "\n}).call(this, exports, require, module);"
)

// loadWithNodeGlobals is the load hook that keeps Node's globals in scope for Jest's environment
// and its dependencies. Under Jest, that code runs outside the window that it creates.
func (e *Environment) loadWithNodeGlobals(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	loaded, err := next(url, context)
	if err != nil || loaded.Format != loader.FormatCommonJS && loaded.Format != "" {
		return loaded, err
	}
	cached, _ := e.Cache.wrappedSources.Load(url)
	text, ok := cached.(wrappedSource)
	if !ok || text.original != loaded.Source {
		text = (wrappedSource{loaded.Source, loaded.Source})
		if isWrappable(text.original) {
			text.wrapped = wrapperPrefix + text.original + wrapperSuffix
		}
		e.Cache.wrappedSources.Store(url, text)
	}
	loaded.Source = text.wrapped
	return loaded, nil
}

// isWrappable reports whether text has no hashbang, and no line that starts with an import or export declaration.
func isWrappable(text string) bool {
	for line := range strings.Lines(text) {
		for _, keyword := range []string{"import", "export"} {
			if rest, ok := strings.CutPrefix(line, keyword); ok && strings.IndexAny(rest, " \t\r\n{*") == 0 {
				return false
			}
		}
	}
	return !strings.HasPrefix(text, "#!")
}
