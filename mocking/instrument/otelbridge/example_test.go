package otelbridge_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/mocking/instrument/otelbridge"
	"github.com/cloche/cloche/sandbox"
)

// The trace propagates from Go into JavaScript code, across a timer, and back into Go.
func Example() {
	recorder := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
	tracer := provider.Tracer("example")

	realm, err := sandbox.New(sandbox.Options{FS: fstest.MapFS{"users.mjs": {Data: []byte(`
		import { query } from "db";
		export async function list() {
			await new Promise((resolve) => setTimeout(resolve));
			return query();
		}`)}}})
	exitOnError(err)
	defer realm.Close()

	bridge := otelbridge.New(realm, provider)
	realm.Provide("db", map[string]any{"query": func() {
		_, span := tracer.Start(bridge.Context(), "SELECT")
		span.End()
	}})
	_, err = instrument.For(realm).Hook(context.Background(), instrument.Match{File: "users.mjs"}, func(module *instrument.Module) error {
		return module.Wrap("list", bridge.Span("users.list"))
	})
	exitOnError(err)
	users, err := realm.Import(context.Background(), "./users.mjs")
	exitOnError(err)

	ctx, request := tracer.Start(context.Background(), "request")
	_, err = users.Call(ctx, "list")
	exitOnError(err)
	request.End()

	names := map[trace.SpanID]string{{}: "nothing"}
	for _, span := range recorder.Started() {
		names[span.SpanContext().SpanID()] = span.Name()
		fmt.Println(span.Name(), "is under", names[span.Parent().SpanID()])
	}
	// Output:
	// request is under nothing
	// users.list is under request
	// SELECT is under users.list
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
