package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing/fstest"
	"time"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

const pricingRules = `
	import { tierOf } from "customers";
	interface Order { customer: string; lines: { sku: string; cents: number }[] }

	export async function price({ customer, lines }: Order) {
		const rate = (await tierOf(customer)) === "gold" ? 0.9 : 1;
		while (customer === "unlucky");
		return { cents: Math.round(rate * lines.reduce((sum, line) => sum + line.cents, 0)) };
	}`

type (
	Line struct {
		SKU   string `json:"sku"`
		Cents int    `json:"cents"`
	}
	Order struct {
		Customer string `json:"customer"`
		Lines    []Line `json:"lines"`
	}
	Quote struct {
		Cents int `json:"cents"`
	}
)

var errNoCustomer = errors.New("no such customer")

func tierOf(_ context.Context, customer string) (string, error) {
	if customer == "nobody" {
		return "", errNoCustomer
	}
	return map[string]string{"ada": "gold"}[customer], nil
}

// worker is a realm with the rules loaded. The zero value has not been opened yet.
type worker struct {
	realm *sandbox.Realm
	rules *sandbox.Module
}

func (w *worker) open(ctx context.Context, options sandbox.Options) (err error) {
	w.realm, err = sandbox.New(options)
	if err != nil {
		return err
	}
	w.realm.Provide("customers", map[string]any{"tierOf": sandbox.Async(tierOf)})
	w.rules, err = w.realm.Import(ctx, "./rules.ts")
	if err != nil {
		w.close()
	}
	return err
}

func (w *worker) close() {
	if w.realm != nil {
		w.realm.Close()
	}
	*w = worker{}
}

// Engine prices orders for any number of goroutines.
type Engine struct {
	options sandbox.Options
	idle    chan *worker
}

func NewEngine(options sandbox.Options, size int) *Engine {
	// With one cache, the rules are compiled once for all the realms.
	options.Loader.Cache = &loader.Cache{}
	e := &Engine{options: options, idle: make(chan *worker, size)}
	for range size {
		e.idle <- &worker{}
	}
	return e
}

func (e *Engine) Price(ctx context.Context, order Order) (Quote, error) {
	var w *worker
	select {
	case w = <-e.idle:
		defer func() { e.idle <- w }()
	case <-ctx.Done():
		return Quote{}, context.Cause(ctx)
	}
	if w.realm == nil {
		if err := w.open(ctx, e.options); err != nil {
			return Quote{}, err
		}
	}
	quote, err := sandbox.Call[Quote](ctx, w.rules, "price", order)
	// A realm that survives a timeout may have been interrupted while it was changing its state.
	if errors.Is(err, sandbox.ErrClosed) || ctx.Err() != nil {
		w.close()
	}
	return quote, err
}

func (e *Engine) Close() {
	for range cap(e.idle) {
		(<-e.idle).close()
	}
}

// A rules engine serves concurrent requests from a pool of realms, and replaces those that time out.
func Example_pool() {
	engine := NewEngine(sandbox.Options{FS: fstest.MapFS{"rules.ts": {Data: []byte(pricingRules)}}}, 2)
	defer engine.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
	defer cancel()
	_, err := engine.Price(ctx, Order{Customer: "unlucky"})
	fmt.Println(errors.Is(err, context.DeadlineExceeded))

	customers := []string{"ada", "bob", "nobody"}
	answers := make([]string, len(customers))
	var requests sync.WaitGroup
	for i, customer := range customers {
		requests.Go(func() {
			quote, err := engine.Price(context.Background(), Order{customer, []Line{{"basil", 300}, {"mint", 200}}})
			answers[i] = fmt.Sprint(quote.Cents, errors.Is(err, errNoCustomer))
		})
	}
	requests.Wait()
	fmt.Printf("%q\n", answers)
	// Output:
	// true
	// ["450 false" "500 false" "0 true"]
}
