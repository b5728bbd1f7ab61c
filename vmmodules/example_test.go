package vmmodules_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/vmmodules"
)

// A custom loader is a function. This one caches a module for each name, which is necessary for cycles to link.
func ExampleLinker() {
	sources := map[string]string{
		"main": `import { isEven } from "even"; export default isEven(10);`,
		"even": `import { isOdd } from "odd"; export const isEven = (n) => n === 0 || isOdd(n - 1);`,
		"odd":  `import { isEven } from "even"; export const isOdd = (n) => n !== 0 && isEven(n - 1);`,
	}
	host := vmmodules.NewHost(goja.New(), vmmodules.HostOptions{})
	modules := map[string]*vmmodules.Module{}
	linker := func(request *vmmodules.Request) (_ *vmmodules.Module, err error) {
		name := request.Specifier
		source, ok := sources[name]
		if !ok {
			return nil, vmmodules.Errorf("Error", "ERR_MODULE_NOT_FOUND", "Cannot find module '%s'", name)
		}
		if modules[name] == nil {
			modules[name], err = vmmodules.NewSourceTextModule(host, source, vmmodules.Options{Identifier: name})
		}
		return modules[name], err
	}

	main, err := host.Import(context.Background(), vmmodules.Request{Specifier: "main"}, linker)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(main.Export("default"))
	// Output: true <nil>
}

// A loader that reads from a network or a database answers from another goroutine.
func ExampleRequest_Defer() {
	host := vmmodules.NewHost(goja.New(), vmmodules.HostOptions{})
	linker := func(request *vmmodules.Request) (*vmmodules.Module, error) {
		completion := request.Defer()
		go func() {
			module, err := vmmodules.NewSourceTextModule(host, `export default "fetched"`, vmmodules.Options{Identifier: request.Specifier})
			if err != nil {
				err = completion.Fail(err)
			} else {
				err = completion.Complete(module)
			}
			if err != nil {
				log.Print(err)
			}
		}()
		return nil, nil
	}

	module, err := host.Import(context.Background(), vmmodules.Request{Specifier: "remote"}, linker)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(module.Export("default"))
	// Output: fetched <nil>
}

func ExampleNewSyntheticModule() {
	ctx, host := context.Background(), vmmodules.NewHost(goja.New(), vmmodules.HostOptions{})
	clock := vmmodules.NewSyntheticModule(host, []string{"hour"}, func(module *vmmodules.Module) (goja.Value, error) {
		return nil, module.SetExport("hour", 9)
	}, vmmodules.Options{Identifier: "clock"})
	main, err := vmmodules.NewSourceTextModule(host, `export { hour } from "clock";`, vmmodules.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(main.LinkRequests(clock), main.Link(ctx, nil), main.Evaluate(ctx)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(main.Export("hour"))

	// Importers see a later value too.
	if err := clock.SetExport("hour", 10); err != nil {
		log.Fatal(err)
	}
	fmt.Println(main.Export("hour"))
	// Output:
	// 9 <nil>
	// 10 <nil>
}

// A context aborts a module even after an await, and the module keeps the error.
func ExampleModule_Evaluate_abort() {
	host := vmmodules.NewHost(goja.New(), vmmodules.HostOptions{})
	main, err := vmmodules.NewSourceTextModule(host, "await null;\nfor (;;);", vmmodules.Options{Identifier: "spin.js"})
	if err != nil {
		log.Fatal(err)
	}
	if err := main.Link(context.Background(), nil); err != nil {
		log.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	err = main.Evaluate(ctx)
	fmt.Println(errors.Is(err, context.DeadlineExceeded), main.Status())
	if failure, ok := errors.AsType[*vmmodules.Error](main.Err()); ok {
		fmt.Println(failure.Code, failure.Fault)
	}
	// Output:
	// true errored
	// ERR_SCRIPT_EXECUTION_TIMEOUT caller
}
