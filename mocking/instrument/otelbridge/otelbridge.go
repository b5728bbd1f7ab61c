// Package otelbridge turns wrapped calls into spans of the OpenTelemetry SDK for Go.
//
//	bridge := otelbridge.New(realm, otel.GetTracerProvider())
//	_, err := instrument.For(realm).Hook(ctx, instrument.Match{Package: "pg"}, func(module *instrument.Module) error {
//		return module.Wrap("Client.prototype.query", bridge.Span("pg.query"))
//	})
//
// The context.Context of a call on the realm propagates through the JavaScript code that the call starts,
// across awaits, timers and callbacks. It is the parent of that code's spans, and the Go functions
// that the code calls can read it with [Bridge.Context].
package otelbridge

import (
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
)

const scopeName = "github.com/cloche/cloche/mocking/instrument/otelbridge"

// Bridge creates the spans of one realm.
type Bridge struct {
	vm     *engine.VM
	tracer trace.Tracer
}

type contextKey struct{}

// New enables context propagation in realm, and returns a bridge that creates spans with provider.
// A call into the realm from a Go function that JavaScript code has called keeps that code's context, unless its own has a span.
func New(realm *sandbox.Realm, provider trace.TracerProvider) *Bridge {
	vm := engine.For(realm.Runtime())
	extension.For(realm).Loader().Host().PropagateContext(func(ctx context.Context) any {
		if builtins.AsyncValue(vm, contextKey{}) != nil && !trace.SpanContextFromContext(ctx).IsValid() {
			return vm.AsyncContext.Current()
		}
		return builtins.WithAsyncValue(vm, contextKey{}, ctx)
	})
	return &Bridge{vm: vm, tracer: provider.Tracer(scopeName)}
}

// Context returns the context of the running JavaScript code, with its innermost span, for the Go functions
// that this code calls. It is cancelled with the context that was passed to the realm.
func (b *Bridge) Context() context.Context {
	if ctx, ok := builtins.AsyncValue(b.vm, contextKey{}).(context.Context); ok {
		return ctx
	}
	return context.Background()
}

// Span returns callbacks that record each call as a span called name, with the call's error if it fails.
// They set [instrument.Call.Data] to the [trace.Span].
func (b *Bridge) Span(name string, options ...trace.SpanStartOption) instrument.Callbacks {
	return instrument.Callbacks{
		Start: func(call *instrument.Call) {
			ctx, span := b.tracer.Start(b.Context(), name, options...)
			span.SetAttributes(attribute.String("code.function.name", call.Path))
			call.Data = span
			b.vm.AsyncContext.Set(builtins.WithAsyncValue(b.vm, contextKey{}, ctx))
		},
		Error: b.recordFailure,
		End:   func(call *instrument.Call) { call.Data.(trace.Span).End() },
	}
}

// recordFailure records the JavaScript exception's name, message and stack. Span.RecordError would record the name of a Go type.
func (b *Bridge) recordFailure(call *instrument.Call) {
	span := call.Data.(trace.Span)
	thrown, _ := errors.AsType[*engine.Thrown](call.Err())
	errorType := "_OTHER"
	message := thrown.Message
	if ecma.KindOf(call.Thrown) == ecma.KindError {
		errorType = b.vm.Describe(ecma.Get(call.Thrown, "name"))
		message = strings.TrimPrefix(message, errorType+": ")
	}
	span.SetStatus(codes.Error, message)
	span.SetAttributes(attribute.String("error.type", errorType))
	span.AddEvent("exception", trace.WithAttributes(
		attribute.String("exception.type", errorType),
		attribute.String("exception.message", message),
		attribute.String("exception.stacktrace", b.vm.Stacks.ReadStack(call.Thrown)),
	))
}
