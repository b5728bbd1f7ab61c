package specs

import (
	"fmt"
	"path"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

var _ = Describe("module events", func() {
	recordEvents := func(ctx SpecContext, files tree) (events []loader.Event) {
		realm := files.newRealm(sandbox.Options{})
		defer realm.Loader().Listen(func(event loader.Event) { events = append(events, event) })()
		_, _ = realm.Import(ctx, "./main.mjs")
		return events
	}
	program := tree{
		"main.mjs":  "import './old.cjs'\nawait import('node:os')",
		"old.cjs":   "require.resolve('./data.json')\n\nrequire('./data.json')",
		"data.json": "{}",
	}

	It("report each step of every format once", func(ctx SpecContext) {
		steps := map[string]string{}
		for _, event := range recordEvents(ctx, program) {
			steps[path.Base(event.URL)] += " " + string(event.Step)
		}
		Expect(steps).To(Equal(map[string]string{
			"main.mjs": " resolve load compile link evaluate", "old.cjs": " resolve load compile evaluate",
			"data.json": " resolve resolve load evaluate", "node:os": " resolve load evaluate",
		}))
	})

	It("report the referrer, line and route of each request", func(ctx SpecContext) {
		var requests []string
		for _, event := range recordEvents(ctx, program) {
			if event.Step == loader.StepResolve {
				requests = append(requests, fmt.Sprint(strings.TrimPrefix(event.ParentURL, "file:///"), ":", event.Line, " ", event.Route, " ", event.Specifier))
			}
		}
		Expect(requests).To(Equal([]string{
			":0 import ./main.mjs", "main.mjs:1 import ./old.cjs", "old.cjs:1 resolve ./data.json", "old.cjs:3 require ./data.json", "main.mjs:2 import() node:os",
		}))
	})

	It("do not count the time of a nested step twice", func(ctx SpecContext) {
		started := time.Now()
		events := recordEvents(ctx, tree{"main.mjs": `import "./a.cjs"`, "a.cjs": `require("./b.cjs")`, "b.cjs": `for (let i = 0; i < 1e5; i++);`})
		elapsed := time.Since(started)
		sum := time.Duration(0)
		evaluations := map[string]loader.Event{}
		for _, event := range events {
			sum += event.Self
			if event.Step == loader.StepEvaluate {
				evaluations[path.Base(event.URL)] = event
			}
		}
		Expect(sum).To(BeNumerically("<=", elapsed))
		Expect(evaluations["a.cjs"].Duration - evaluations["a.cjs"].Self).To(BeNumerically(">=", evaluations["b.cjs"].Duration))
	})

	DescribeTable("include the error of the step that fails", func(ctx SpecContext, main string, step loader.Step, message string) {
		events := recordEvents(ctx, tree{"main.mjs": main, "empty.mjs": "", "throws.cjs": "throw new Error('broken')", "a.txt": ""})
		Expect(events[len(events)-1].Step).To(Equal(step))
		Expect(events[len(events)-1].Err).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, `import "./absent.mjs"`, loader.StepResolve, "Cannot find module"),
		Entry(nil, `import "./a.txt"`, loader.StepLoad, "Unknown file extension"),
		Entry(nil, `export export`, loader.StepCompile, "Unexpected token"),
		Entry(nil, `import { x } from "./empty.mjs"`, loader.StepLink, "does not provide an export named 'x'"),
		Entry(nil, `await 0; throw new Error("late")`, loader.StepEvaluate, "Error: late"),
		Entry(nil, `import "./throws.cjs"`, loader.StepEvaluate, "Error: broken"),
	)

	It("are delivered to a JavaScript listener until it is disposed, even after it throws", func() {
		Expect(runInstrumented(`import { onModuleEvent } from "cloche:instrument"
			{
				using listening = onModuleEvent((event) => {
					if (event.step === "link") throw new Error("no")
					console.log(event.step, event.url, event.self <= event.duration, event.error?.code)
				})
				await import("./a.mjs"); await import("./absent.mjs").catch(() => {})
			}
			await import("esm")`, tree{"a.mjs": ``})).To(Equal([]string{
			"resolve file:///a.mjs true undefined", "load file:///a.mjs true undefined", "compile file:///a.mjs true undefined",
			"reported: a listener for module events failed: Error: no", "evaluate file:///a.mjs true undefined", "resolve undefined true ERR_MODULE_NOT_FOUND",
		}))
	})
})
