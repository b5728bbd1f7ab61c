package clearcache_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/sandbox"
)

func ExampleClear() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"users.mjs": {Data: []byte(`import "./db.mjs";`)},
		"db.mjs":    {Data: []byte(`setInterval(() => console.log("ping"), 60_000).unref();`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	ctx := context.Background()
	if _, err := realm.Import(ctx, "./users.mjs"); err != nil {
		fmt.Println(err)
		return
	}
	report, err := clearcache.Clear(realm, "./users.mjs", clearcache.WithDependencies)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(report.Cleared)
	fmt.Println(report.Released(ctx))
	// Output:
	// [file:///users.mjs file:///db.mjs]
	// not every cleared module has been released:
	//   file:///db.mjs is held by a timer (Timeout)
}
