package private_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dop251/goja"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

func TestEntryPointsRejectAnUnsupportedVersion(t *testing.T) {
	ctx := t.Context()
	newHost := func() *vmmodules.Host { return vmmodules.NewHost(goja.New(), vmmodules.HostOptions{}) }
	entryPoints := map[string]func() (any, error){
		"sandbox.New":            func() (any, error) { return sandbox.New(sandbox.Options{}) },
		"hotreload.Start":        func() (any, error) { return hotreload.Start(hotreload.Options{Manual: true}) },
		"jestcompat.Run":         func() (any, error) { return jestcompat.Run(ctx, jestcompat.Options{}) },
		"jestcompat.List":        func() (any, error) { return jestcompat.List(ctx, jestcompat.Options{}) },
		"jestcompat.Compare":     func() (any, error) { return jestcompat.Compare(ctx, jestcompat.Options{}, nil) },
		"jestcompat.ServeWorker": func() (any, error) { return nil, jestcompat.ServeWorker(strings.NewReader(""), &strings.Builder{}) },
		"vmmodules.Compile":      func() (any, error) { return vmmodules.Compile("", vmmodules.Options{}) },
		"vmmodules.NewSourceTextModule": func() (any, error) {
			return vmmodules.NewSourceTextModule(newHost(), "", vmmodules.Options{})
		},
		"Host.Run":    func() (any, error) { return nil, newHost().Run(ctx, nil, nil) },
		"Host.Import": func() (any, error) { return newHost().Import(ctx, vmmodules.Request{}, nil) },
		"Module.Evaluate": func() (any, error) {
			return nil, vmmodules.NewSyntheticModule(newHost(), nil, nil, vmmodules.Options{}).Evaluate(ctx)
		},
		"Loader.Load": func() (any, error) {
			files := loader.FromFS(fstest.MapFS{"main.mjs": {}})
			return loader.New(goja.New(), loader.Environment{FS: files}, loader.Options{}).Load(ctx, "/main.mjs")
		},
	}
	for _, field := range []string{"Object.self", "Runtime.vm", "Runtime.jobQueue", "objectTemplate.props"} {
		for name, call := range entryPoints {
			t.Run(field+"/"+name, func(t *testing.T) {
				private.RedeclareField(t, field, "renamed", "")
				_, err := call()
				NewWithT(t).Expect(err).To(MatchError(ContainSubstring(private.Check().Error())))
			})
		}
	}
}

func TestResultsWithoutOptionalFeatures(t *testing.T) {
	const source = `
		const list = [1, 2, 3, 4];
		console.log(list.shift(), list.unshift(5, 6), list.splice(1, 2, 7), list.slice(1).concat([8]).sort((a, b) => b - a), Array(40).fill(1).length);
		console.log(JSON.parse('["é", "a"]'), /b(.)/.exec('a'.repeat(1000) + 'bé')[1]);
		const iterator = new Set([1]).keys();
		console.log(iterator, iterator.next().value);`
	const commonOutput = "1 5 [ 6, 2 ] [ 8, 7, 4, 3 ] 40\n[ 'é', 'a' ] é\n"
	for check, expected := range map[string]string{
		"arrays":    commonOutput + "[Set Iterator] {  } 1\n",
		"strings":   commonOutput + "[Set Iterator] {  } 1\n",
		"iterators": commonOutput + "[Set Iterator] { <items unknown> } 1\n",
	} {
		t.Run(check, func(t *testing.T) {
			g := NewWithT(t)
			private.FailSelfCheck(t, check)
			var output strings.Builder
			realm, err := sandbox.New(sandbox.Options{Stdout: &output})
			g.Expect(err).NotTo(HaveOccurred())
			defer realm.Close()
			g.Expect(realm.Do(t.Context(), func() {
				_, err = realm.Runtime().RunString(source)
			})).To(Succeed())
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(output.String()).To(Equal(expected))
		})
	}
}
