package jestcompat_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloche/cloche/jestcompat"
)

func ExampleRun() {
	report, err := jestcompat.Run(context.Background(), jestcompat.Options{Dir: "../examples/mocking"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Success(), report.Count(jestcompat.Passed))
	// Output: true 4
}
