package loader_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/vmmodules/loader"
)

func ExampleLoader_Listen() {
	files := fstest.MapFS{"main.mjs": {Data: []byte(`export default 1`)}}
	modules := loader.New(goja.New(), loader.Environment{FS: loader.FromFS(files)}, loader.Options{})
	stop := modules.Listen(func(event loader.Event) { fmt.Println(event.Step, event.URL) })
	defer stop()
	if _, err := modules.Load(context.Background(), "./main.mjs"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// resolve file:///main.mjs
	// load file:///main.mjs
	// compile file:///main.mjs
	// link file:///main.mjs
	// evaluate file:///main.mjs
}
