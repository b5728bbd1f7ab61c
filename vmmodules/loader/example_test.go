package loader_test

import (
	"context"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/vmmodules/loader"
)

// A load hook serves a custom URL scheme, on a runtime without package sandbox.
func ExampleHooks() {
	shout := loader.Hooks{Load: func(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
		if word, ok := strings.CutPrefix(url, "shout:"); ok {
			return loader.Loaded{Format: loader.FormatModule, Source: fmt.Sprintf("export default %q", strings.ToUpper(word))}, nil
		}
		return next(url, context)
	}}
	files := fstest.MapFS{"main.mjs": {Data: []byte(`export { default as word } from "shout:hello"`)}}
	modules := loader.New(goja.New(), loader.Environment{FS: loader.FromFS(files)}, loader.Options{Hooks: []loader.Hooks{shout}})

	main, err := modules.Load(context.Background(), "./main.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(main.Export("word"))
	// Output: HELLO <nil>
}
