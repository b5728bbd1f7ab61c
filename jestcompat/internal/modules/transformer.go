package modules

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/realms"
	"github.com/cloche/cloche/sandbox"
)

// transformerKind classifies a Jest transformer. cloche's compiler reproduces every kind except externalTransformer.
type transformerKind uint8

const (
	externalTransformer transformerKind = iota
	babelTransformer
	swcTransformer
	typeScriptTransformer
)

var transformerKinds = map[string]transformerKind{
	"babel-jest": babelTransformer, "@sucrase/jest-plugin": babelTransformer, "esbuild-jest": babelTransformer, "jest-esbuild": babelTransformer,
	"@swc/jest": swcTransformer, "@swc-node/jest": swcTransformer, "ts-jest": typeScriptTransformer,
}

// classifyTransformer returns the kind of transformer, which is a package name with an optional subpath, or a path inside a package.
func (p *Project) classifyTransformer(transformer string) transformerKind {
	if transformer == "babel-jest" && p.Modules.Babel.RequiresBabelJest {
		return externalTransformer
	}
	parts := strings.Split(filepath.ToSlash(transformer), "node_modules/")
	name, _ := resolve.SplitPackage(parts[len(parts)-1])
	return transformerKinds[name]
}

// transformerHost runs a project's external transformers, one file at a time, in a separate realm that is created on first use.
type transformerHost struct {
	mutex   sync.Mutex
	realm   *sandbox.Realm
	loaded  map[*config.Transform]goja.Value
	outputs map[string]transformResult
}

type transformResult struct{ source, code string }

// loadTransformed is the load hook that applies external transformers.
func (p *Project) loadTransformed(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
	transform, path := p.findExternalTransform(url)
	if transform == nil {
		return next(url, context)
	}
	context.Format = loader.FormatText
	loaded, err := next(url, context)
	if err != nil {
		return loaded, err
	}
	code, err := p.runTransformer(transform, path, loaded.Source)
	if err != nil {
		// err may hold values of the transformer's realm, so it is formatted, not wrapped.
		return loaded, fmt.Errorf("the transformer %s failed on %s: %s", transform.Transformer, path, err.Error())
	}
	return loader.Loaded{Source: code}, nil
}

// findExternalTransform returns the transform entry and the path for url, or nil unless an external transformer applies.
func (p *Project) findExternalTransform(url string) (transform *config.Transform, path string) {
	isExternal := func(transform config.Transform) bool {
		return p.classifyTransformer(transform.Transformer) == externalTransformer
	}
	if !slices.ContainsFunc(p.Modules.Transforms, isExternal) {
		return nil, ""
	}
	path, err := fileurl.ToPath(url)
	transform = p.findTransform(path)
	if err != nil || transform == nil || !isExternal(*transform) {
		return nil, ""
	}
	return transform, path
}

// runTransformer returns the output of transform for source, the content of path. It caches the last output for each path.
func (p *Project) runTransformer(transform *config.Transform, path, source string) (string, error) {
	t := &p.transformerHost
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if cached, ok := t.outputs[path]; ok && cached.source == source {
		return cached.code, nil
	}
	if t.realm == nil {
		realm, err := sandbox.New(sandbox.Options{Grants: sandbox.GrantAll(), Dir: p.Root, Env: map[string]string{"NODE_ENV": "test"}})
		if err != nil {
			return "", err
		}
		t.realm = realm
		t.loaded = map[*config.Transform]goja.Value{}
		t.outputs = map[string]transformResult{}
	}
	host := extension.For(t.realm).Host()
	result, err := t.realm.Await(context.Background(), func() goja.Value {
		transformer := t.loadTransformer(host, transform)
		method := "process"
		if !ecma.IsCallable(ecma.Get(transformer, method)) {
			method = "processAsync"
		}
		options := host.NewRecord("config", host.NewRecord("rootDir", p.Root, "cwd", p.Root, "globals", p.Run.Globals), "transformerConfig", copyTransformOptions(host, transform), "instrument", false)
		return host.Invoke(transformer, method, host.ToValue(source), host.ToValue(path), options)
	})
	if err == nil {
		err = t.realm.Do(context.Background(), func() {
			result = ecma.Get(result, "code")
			if !goja.IsString(result) {
				panic(host.NewTypeError("process() must return an object with a code string"))
			}
		})
	}
	if err != nil {
		return "", err
	}
	t.outputs[path] = transformResult{source, result.String()}
	return result.String(), nil
}

// copyTransformOptions copies the options of transform into the realm of host. Missing options become an empty object.
func copyTransformOptions(host *builtins.Host, transform *config.Transform) goja.Value {
	return realms.CopyJSONValue(host, realms.MergeMaps(transform.Options))
}

// loadTransformer returns the cached transformer object for transform, calling its createTransformer if it has one.
func (t *transformerHost) loadTransformer(host *builtins.Host, transform *config.Transform) goja.Value {
	transformer, ok := t.loaded[transform]
	if !ok {
		transformer = extension.For(t.realm).Loader().Require(transform.Transformer, "")
		if ecma.Get(transformer, "__esModule").ToBoolean() {
			transformer = ecma.Get(transformer, "default")
		}
		if ecma.IsCallable(ecma.Get(transformer, "createTransformer")) {
			options := copyTransformOptions(host, transform)
			if transform.Transformer == "babel-jest" {
				// The output's source map is not read, so line numbers must be preserved.
				options = host.Invoke(host.Intrinsic("Object"), "assign", host.NewRecord("retainLines", true), options)
			}
			transformer = host.Invoke(transformer, "createTransformer", options)
		}
		t.loaded[transform] = transformer
	}
	return transformer
}
