// Package mocking replaces the modules of a realm: ES modules, CommonJS modules, packages and built-ins.
//
//	mocks := mocking.For(realm)
//	err := mocks.Mock("./db.js", mocking.Exports{"query": fakeQuery})
//	users, err := realm.Import(ctx, "./users.js")
//
// A mock applies to every later import and require that resolves to the mocked module, whichever specifier
// it uses, and the real module is not loaded. [Mocks.Patch] instead replaces exports of a module that is
// already loaded, for its existing importers too, and can be undone.
package mocking

import (
	"context"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/mocks"
	"github.com/cloche/cloche/sandbox"
)

// Mocks controls the mocks of one realm. Like the realm, it must be used by one goroutine at a time.
type Mocks struct {
	realm    *sandbox.Realm
	registry *mocks.Registry
}

// For returns the mocks of realm. All results for one realm share their state.
func For(realm *sandbox.Realm) *Mocks {
	return &Mocks{realm: realm, registry: mocks.For(extension.For(realm))}
}

// Target identifies a module to mock. [Mocks.Find] returns one.
type Target struct {
	Specifier string
	// From is the path of the file that Specifier is relative to, or "" for the working directory.
	From string
	// URL is the result of resolving Specifier, or a placeholder if the module does not exist.
	URL string

	requireURL string
}

func toPublicTarget(t mocks.Target) Target {
	return Target{Specifier: t.Specifier, From: t.From, URL: t.URL, requireURL: t.RequireURL}
}

func (t Target) toInternal() mocks.Target {
	return mocks.Target{Specifier: t.Specifier, From: t.From, URL: t.URL, RequireURL: t.requireURL}
}

// Mock replaces a module for later requests. specifier is relative to the working directory.
// It returns an error if the module does not exist; use [Mocks.Find] and [Mocks.Set] for such a module.
func (m *Mocks) Mock(specifier string, replacement Replacement) error {
	target, err := m.Find(specifier, "")
	if err != nil {
		return err
	}
	m.Set(target, replacement)
	return nil
}

// Unmock makes later requests for specifier receive the real module.
func (m *Mocks) Unmock(specifier string) error {
	return m.Mock(specifier, Actual)
}

// Find resolves specifier relative to the file at the path from, or to the working directory if from is "".
// If the error satisfies loader.IsNotFound, the target is still valid, and [Mocks.Set] creates a virtual module for it.
func (m *Mocks) Find(specifier, from string) (Target, error) {
	target, err := m.registry.Find(specifier, from)
	return toPublicTarget(target), err
}

// Set makes later requests for target receive replacement. It overrides any earlier replacement.
func (m *Mocks) Set(target Target, replacement Replacement) {
	m.registry.Set(target.toInternal(), replacement.toInternal())
}

// Patch replaces the named exports of a loaded module for all its importers, including those already loaded, until
// undo is called. The other exports stay live. specifier is relative to the working directory.
// It returns an error, and changes nothing, if the module is not loaded or lacks one of the exports.
func (m *Mocks) Patch(specifier string, exports Exports) (undo func(), err error) {
	target, err := m.registry.Find(specifier, "")
	if err != nil {
		return nil, err
	}
	realmErr := m.realm.Do(context.Background(), func() {
		undo, err = m.registry.Patch(target, extension.For(m.realm).NewExports(exports))
	})
	if realmErr != nil {
		return nil, realmErr
	}
	return undo, err
}

// RequireActual returns the result of require for the real module, and throws as require does.
// It must be called inside the VM, for example from [Factory.Make].
func (m *Mocks) RequireActual(target Target) goja.Value {
	return m.registry.RequireActual(target.toInternal())
}

// ImportActual returns the promise of import() for the real module.
// It must be called inside the VM, for example from [Factory.Make].
func (m *Mocks) ImportActual(target Target) goja.Value {
	return m.registry.ImportActual(target.toInternal())
}
