package specs

import (
	"context"
	"errors"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
)

// newRealm returns a realm that has the tree as its file system and is closed after the spec.
func (t tree) newRealm(options sandbox.Options) *sandbox.Realm {
	GinkgoHelper()
	options.FS = t.toFS()
	realm, err := sandbox.New(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(realm.Close)
	return realm
}

// importDefault imports a module and returns its default export as a Go value.
func importDefault(ctx context.Context, realm *sandbox.Realm, specifier string) (any, error) {
	module, err := realm.Import(ctx, specifier)
	if err != nil {
		return nil, err
	}
	value, err := module.Get("default")
	if err != nil {
		return nil, err
	}
	return value.Export(), nil
}

// evaluateMain imports main.mjs in a new realm, and returns its default export, which must be a string.
func (t tree) evaluateMain(ctx context.Context) (any, error) {
	GinkgoHelper()
	if !isReferenceMode() {
		return importDefault(ctx, t.newRealm(sandbox.Options{}), "./main.mjs")
	}
	files := t.toFS()
	files["print.mjs"] = &fstest.MapFile{Data: []byte(`process.stdout.write((await import("./main.mjs")).default)`)}
	result := runRealmInNode(sandbox.Options{FS: files}, "print.mjs", "--import", getReferencePath("typescript-hook.mjs"))
	Expect(result.ExitCode).To(BeZero(), result.Stderr)
	return result.Stdout, nil
}

// expectModuleError expects err to wrap a *vmmodules.Error, and returns that.
func expectModuleError(err error) *vmmodules.Error {
	GinkgoHelper()
	failure, ok := errors.AsType[*vmmodules.Error](err)
	Expect(ok).To(BeTrue(), "not a *vmmodules.Error: %v", err)
	return failure
}
