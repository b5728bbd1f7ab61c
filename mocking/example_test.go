package mocking_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/cloche/cloche/mocking"
	"github.com/cloche/cloche/sandbox"
)

func Example() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"db.mjs":    {Data: []byte(`throw new Error("the real database")`)},
		"users.mjs": {Data: []byte(`import { query } from "./db.mjs"; export const list = () => query("users");`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	query := func(table string) string { return "rows of " + table }
	if err := mocking.For(realm).Mock("./db.mjs", mocking.Exports{"query": query}); err != nil {
		fmt.Println(err)
		return
	}
	ctx := context.Background()
	users, err := realm.Import(ctx, "./users.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(users.Call(ctx, "list"))
	// Output: rows of users <nil>
}
