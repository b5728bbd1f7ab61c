package matchers_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/onsi/gomega"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/clearcache/matchers"
	"github.com/cloche/cloche/sandbox"
)

func ExampleBeReleased() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"poll.mjs": {Data: []byte(`setInterval(() => console.log("ping"), 60_000);`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	// A test would use gomega.NewWithT(t), or Expect under Ginkgo.
	g := gomega.NewGomega(func(message string, _ ...int) { fmt.Println(message) })
	g.Expect(realm.Import(context.Background(), "./poll.mjs")).Error().NotTo(gomega.HaveOccurred())
	g.Expect(clearcache.Clear(realm, "./poll.mjs")).To(matchers.BeReleased())
	// Output:
	// Expected the modules to be released, but not every cleared module has been released:
	//   file:///poll.mjs is held by a timer (Timeout)
}
