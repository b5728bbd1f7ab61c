package wasm_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/wasm"
)

func Example() {
	// (module (func (export "add") (param i32 i32) (result i32) local.get 0 local.get 1 i32.add))
	const math = "\x00asm\x01\x00\x00\x00\x01\x07\x01\x60\x02\x7f\x7f\x01\x7f\x03\x02\x01\x00" +
		"\x07\x07\x01\x03add\x00\x00\x0a\x09\x01\x07\x00\x20\x00\x20\x01\x6a\x0b"
	realm, err := sandbox.New(sandbox.Options{
		FS: fstest.MapFS{
			"math.wasm": {Data: []byte(math)},
			"main.mjs":  {Data: []byte(`import { add } from "./math.wasm"; export const sum = add(2, 3);`)},
		},
		Extensions: []sandbox.Extension{wasm.Extension},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	main, err := realm.Import(context.Background(), "./main.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(main.Get("sum"))
	// Output: 5 <nil>
}
