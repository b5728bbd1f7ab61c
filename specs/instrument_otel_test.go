package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/mocking/instrument/otelbridge"
	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("the OpenTelemetry bridge", func() {
	var recorder *tracetest.SpanRecorder
	var tracer trace.Tracer
	var realm *sandbox.Realm
	var app *sandbox.Module
	BeforeEach(func(ctx SpecContext) {
		recorder = tracetest.NewSpanRecorder()
		provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder))
		tracer = provider.Tracer("specs")
		realm = tree{
			"work.mjs": `import { mark } from "host"
				export const gate = Promise.withResolvers()
				export async function work(name) { await gate.promise; await new Promise((resolve) => setTimeout(resolve)); mark(name) }
				export const fail = async () => { throw new RangeError("too far") }`,
			"app.mjs": `import { mark } from "host"; import { AsyncLocalStorage } from "async_hooks"; import { work, gate } from "./work.mjs"
				export { fail } from "./work.mjs"
				export function begin(name) { new AsyncLocalStorage().run(1, () => work("in " + name).then(() => mark("after " + name))) }
				export const open = () => gate.resolve()`,
		}.newRealm(sandbox.Options{})
		bridge := otelbridge.New(realm, provider)
		realm.Provide("host", map[string]any{"mark": func(name string) {
			_, span := tracer.Start(bridge.Context(), name)
			span.End()
		}})
		for _, name := range []string{"work", "fail"} {
			Expect(instrument.For(realm).Hook(ctx, instrument.Match{File: "work.mjs"}, func(module *instrument.Module) error {
				return module.Wrap(name, bridge.Span(name))
			})).NotTo(BeNil())
		}
		var err error
		app, err = realm.Import(ctx, "./app.mjs")
		Expect(err).NotTo(HaveOccurred())
	})

	It("keeps the Go contexts of overlapping calls separate", func(ctx SpecContext) {
		for _, name := range []string{"a", "b"} {
			ctx, span := tracer.Start(ctx, name)
			Expect(app.Call(ctx, "begin", name)).NotTo(BeNil())
			span.End()
		}
		other, _ := tracer.Start(ctx, "other")
		Expect(app.Call(other, "open")).NotTo(BeNil())
		Expect(realm.Wait(other)).To(Succeed())

		paths := map[trace.SpanID]string{}
		for _, span := range recorder.Started() {
			paths[span.SpanContext().SpanID()] = paths[span.Parent().SpanID()] + "/" + span.Name()
		}
		Expect(paths).To(ConsistOf("/a", "/a/work", "/a/work/in a", "/a/after a", "/b", "/b/work", "/b/work/in b", "/b/after b", "/other"))
		Expect(recorder.Ended()).To(HaveLen(len(paths) - 1))
	})

	It("records a failure with the JavaScript error's name and message", func(ctx SpecContext) {
		Expect(app.Call(ctx, "fail")).Error().To(MatchError(ContainSubstring("too far")))
		span := recorder.Ended()[0]
		Expect(span.Status()).To(Equal(sdktrace.Status{Code: codes.Error, Description: "too far"}))
		Expect(span.Events()[0].Attributes).To(ContainElement(attribute.String("exception.type", "RangeError")))
	})
})
