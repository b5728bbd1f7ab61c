package instrument_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
)

func Example() {
	ctx := context.Background()
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"node_modules/queue/package.json": {Data: []byte(`{"version": "2.1.0", "type": "module"}`)},
		"node_modules/queue/index.js":     {Data: []byte(`let length = 0; export const push = async (job) => ++length`)},
		"app.mjs":                         {Data: []byte(`import { push } from "queue"; export const submit = (job) => push(job)`)},
	}})
	exitOnError(err)
	defer realm.Close()

	hook, err := instrument.For(realm).Hook(ctx, instrument.Match{Package: "queue", Versions: "^2"}, func(module *instrument.Module) error {
		fmt.Println("patching", module.Name, module.Version)
		return module.Wrap("push", instrument.Callbacks{
			End: func(call *instrument.Call) { fmt.Println(call.Path, call.Arguments[0], "returned", call.Result) },
		})
	})
	exitOnError(err)

	app, err := realm.Import(ctx, "./app.mjs")
	exitOnError(err)
	_, err = app.Call(ctx, "submit", "seen")
	exitOnError(err)

	exitOnError(hook.Remove(ctx))
	_, err = app.Call(ctx, "submit", "unseen")
	exitOnError(err)
	// Output:
	// patching queue 2.1.0
	// push seen returned 1
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
