package sandbox

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/extension"
	internalloader "github.com/cloche/cloche/internal/loader"
)

// extensionView implements [extension.Realm], whose methods are not part of the public API.
type extensionView struct{ realm *Realm }

var _ extension.Realm = extensionView{}

func (v extensionView) Host() *builtins.Host           { return v.realm.host }
func (v extensionView) Loader() *internalloader.Loader { return v.realm.loader }

func (v extensionView) ExtendBuiltin(name string, extend func(exports *goja.Object)) {
	if exports, ok := v.realm.host.GetLoaded(name).(*goja.Object); ok {
		extend(exports)
	} else {
		v.realm.extenders.addExtender(name, extend)
	}
}

func (v extensionView) NewExports(values map[string]any) *goja.Object {
	return v.realm.bridge.newExports(values)
}

func (v extensionView) FinishProgram(ctx context.Context, startError error) (int, error) {
	return v.realm.program.runToExit(ctx, startError)
}
