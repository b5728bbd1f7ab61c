package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"
	"time"

	"github.com/cloche/cloche/sandbox"
)

func Example() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"greet.ts": {Data: []byte(`
			import { greeting } from "config";
			export const greet = async (name: string) => greeting + ", " + name;`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()
	realm.Provide("config", map[string]any{"greeting": "Hello"})

	ctx := context.Background()
	module, err := realm.Import(ctx, "./greet.ts")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(module.Call(ctx, "greet", "basil"))
	// Output: Hello, basil <nil>
}

func ExampleCall() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"price.mjs": {Data: []byte(`export const discount = async (order, rate) => ({ ...order, cents: order.cents * (1 - rate) });`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	type Order struct {
		ID    string `json:"id"`
		Cents int    `json:"cents"`
	}
	ctx := context.Background()
	price, err := realm.Import(ctx, "./price.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(sandbox.Call[Order](ctx, price, "discount", Order{ID: "a1", Cents: 500}, 0.5))
	_, err = sandbox.Call[Order](ctx, price, "discount", Order{ID: "a2", Cents: 5}, 0.5)
	fmt.Println(err)
	// Output:
	// {a1 250} <nil>
	// evaluate: TypeError: Cannot pass the result of 'discount' to Go: at .cents, want int, got 2.5
}

func ExampleGet() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{
		"plugin.mjs": {Data: []byte(`export default { name: "shout", async render(text) { return text.toUpperCase(); } };`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	type Plugin struct {
		Name   string
		Render func(ctx context.Context, text string) (string, error)
	}
	ctx := context.Background()
	module, err := realm.Import(ctx, "./plugin.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	plugin, err := sandbox.Get[Plugin](ctx, module, "default")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(plugin.Render(ctx, plugin.Name))
	// Output: SHOUT <nil>
}

func ExampleAsync() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{"shop.mjs": {Data: []byte(`
		import { stockOf } from "warehouse";
		export const stocks = (...plants) => Promise.all(plants.map((plant) => stockOf(plant)));`)},
	}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	errUnknown := errors.New("unknown plant")
	realm.Provide("warehouse", map[string]any{"stockOf": sandbox.Async(func(ctx context.Context, plant string) (int, error) {
		select {
		case <-time.After(time.Millisecond): // A query would wait here.
		case <-ctx.Done():
			return 0, ctx.Err()
		}
		if plant == "triffid" {
			return 0, errUnknown
		}
		return len(plant), nil
	})})

	ctx := context.Background()
	shop, err := realm.Import(ctx, "./shop.mjs")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(sandbox.Call[[]int](ctx, shop, "stocks", "basil", "mint"))
	_, err = shop.Call(ctx, "stocks", "triffid")
	fmt.Println(errors.Is(err, errUnknown))
	// Output:
	// [5 4] <nil>
	// true
}

func ExampleRealm_Import_timeout() {
	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{"spin.mjs": {Data: []byte(`for (;;);`)}}})
	if err != nil {
		log.Fatal(err)
	}
	defer realm.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err = realm.Import(ctx, "./spin.mjs")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}
