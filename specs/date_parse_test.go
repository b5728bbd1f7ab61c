package specs

import (
	"fmt"
	"testing"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

var _ = DescribeTable("Date.parse returns V8's result", matchesNode, func(ctx SpecContext, text, expected string) {
	files := tree{"main.mjs": fmt.Sprintf(`const date = new Date(%q); export default Object.is(+date, Date.parse(%[1]q)) && String(date.toJSON())`, text)}
	Expect(files.evaluateMain(ctx)).To(Equal(expected))
},
	Entry(nil, "2021-02-30", "2021-03-02T00:00:00.000Z"),
	Entry(nil, "-000001-01-01T24:00:00.000+01:30", "-000001-01-01T22:30:00.000Z"),
	// Node rejects a fraction after 24:00:00 that is not zero, even if it is below a millisecond.
	Entry(nil, differsFromNode, "-000001-01-01T24:00:00.0001+01:30", "-000001-01-01T22:30:00.000Z"),
	Entry(nil, "2021-1-4 0:42:53:007 UTC", "2021-01-04T00:42:53.007Z"),
	Entry(nil, "Tue, 5 January 99 12:30 am EST (Eastern)", "1999-01-05T05:30:00.000Z"),
	Entry(nil, "1/2/2003 4:05:06.7 GMT-08:30", "2003-01-02T12:35:06.700Z"),
	Entry(nil, "01/03/-2021", "null"),
	Entry(nil, "2021-13-01", "null"),
	Entry(nil, "1 May 2020 later", "null"),
)

// FuzzDateParse checks that no text makes the date parser panic.
func FuzzDateParse(f *testing.F) {
	f.Add("Tue, 5 January 99 12:30::1.5 pm GMT+1: (a (b")
	f.Fuzz(func(t *testing.T, text string) {
		realm, err := sandbox.New(sandbox.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer realm.Close()
		runtime := realm.Runtime()
		if _, err := realm.Await(t.Context(), func() goja.Value {
			date, _ := runtime.New(runtime.Get("Date"), runtime.ToValue(text))
			return date
		}); err != nil {
			t.Fatal(err)
		}
	})
}
