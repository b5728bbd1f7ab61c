package loader

import (
	internal "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/vmmodules"
)

// This file adapts public hooks to the chain of package internal/loader. The internal
// contexts have private fields, so each adapter writes the hook's changes into the context that it received.

func (h Hooks) toInternal() internal.Hooks {
	var adapted internal.Hooks
	if h.Resolve != nil {
		adapted.Resolve = h.callResolve
	}
	if h.Load != nil {
		adapted.Load = h.callLoad
	}
	return adapted
}

func (h Hooks) callResolve(specifier string, original internal.ResolveContext, next internal.ResolveFunc) (internal.Resolved, error) {
	context := ResolveContext{
		ParentURL:   original.ParentURL,
		Conditions:  original.Conditions,
		Attributes:  original.Attributes,
		Require:     original.Require,
		ResolveOnly: original.ResolveOnly,
	}
	resolved, err := h.Resolve(specifier, context, func(specifier string, context ResolveContext) (Resolved, error) {
		updated := original
		updated.ParentURL = context.ParentURL
		updated.Conditions = context.Conditions
		updated.Attributes = context.Attributes
		updated.Require = context.Require
		updated.ResolveOnly = context.ResolveOnly
		resolved, err := next(specifier, updated)
		return Resolved{URL: resolved.URL, Format: Format(resolved.Format)}, err
	})
	return internal.Resolved{URL: resolved.URL, Format: internal.Format(resolved.Format)}, err
}

func (h Hooks) callLoad(url string, original internal.LoadContext, next internal.LoadFunc) (internal.Loaded, error) {
	context := LoadContext{
		Format:     Format(original.Format),
		Conditions: original.Conditions,
		Attributes: original.Attributes,
		Require:    original.Require,
	}
	loaded, err := h.Load(url, context, func(url string, context LoadContext) (Loaded, error) {
		updated := original
		updated.Format = internal.Format(context.Format)
		updated.Conditions = context.Conditions
		updated.Attributes = context.Attributes
		updated.Require = context.Require
		loaded, err := next(url, updated)
		return Loaded{Format: Format(loaded.Format), Source: loaded.Source, object: loaded.Object, isNamespace: loaded.Namespace}, err
	})
	if err == nil && loaded.Format == FormatHost && loaded.object == nil {
		err = vmmodules.Errorf("TypeError", "ERR_INVALID_RETURN_PROPERTY_VALUE",
			"A load hook returned format %q for %s, which is valid only in the result of next: use Options.Modules", FormatHost, url)
	}
	return internal.Loaded{Format: internal.Format(loaded.Format), Source: loaded.Source, Object: loaded.object, Namespace: loaded.isNamespace}, err
}
