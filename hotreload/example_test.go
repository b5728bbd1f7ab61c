package hotreload_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing/fstest"

	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/sandbox"
)

// Files on disk are watched. These files are in memory, so the example calls Reload after each edit.
func Example() {
	greeting := &fstest.MapFile{Data: []byte(`export default "Hello";`)}
	app, err := hotreload.Start(hotreload.Options{Entry: "app.mjs", Realm: sandbox.Options{FS: fstest.MapFS{
		"app.mjs":      {Data: []byte(`import greeting from "./greeting.mjs"; export default { fetch: () => new Response(greeting) };`)},
		"greeting.mjs": greeting,
	}}})
	if err != nil {
		log.Fatal(err)
	}
	defer app.Close()
	printResponse := func() {
		response := httptest.NewRecorder()
		app.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
		fmt.Println(response.Body)
	}

	printResponse()
	for _, edit := range []string{`export default "Goodbye";`, `export const other = 1;`} {
		greeting.Data = []byte(edit)
		if _, err := app.Reload(context.Background()); err != nil {
			fmt.Println(err)
		}
		printResponse()
	}
	// Output:
	// Hello
	// Goodbye
	// link /app.mjs:1:8: SyntaxError: The requested module './greeting.mjs' does not provide an export named 'default'
	// Goodbye
}

func ExampleApp_Restart() {
	options := sandbox.Options{
		FS:  fstest.MapFS{"app.mjs": {Data: []byte(`const { PLANT } = process.env; export default { fetch: () => new Response(PLANT) };`)}},
		Env: map[string]string{"PLANT": "basil"},
	}
	app, err := hotreload.Start(hotreload.Options{Entry: "app.mjs", Realm: options})
	if err != nil {
		log.Fatal(err)
	}
	defer app.Close()

	options.Env = map[string]string{"PLANT": "mint"}
	if err := app.Restart(options); err != nil {
		fmt.Println(err)
	}
	response := httptest.NewRecorder()
	app.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	fmt.Println(response.Body)
	// Output: mint
}
