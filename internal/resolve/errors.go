package resolve

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Error is a resolution error. Class is the JavaScript error class that Node throws for it, and Code is Node's error code.
type Error struct {
	Class, Code, Message string
}

func (e *Error) Error() string { return e.Message }

// newError returns an [*Error] with the class that Node uses for code.
func newError(code, format string, arguments ...any) error {
	class := "Error"
	if code == "ERR_INVALID_MODULE_SPECIFIER" || code == "ERR_PACKAGE_IMPORT_NOT_DEFINED" {
		class = "TypeError"
	}
	return &Error{Class: class, Code: code, Message: fmt.Sprintf(format, arguments...)}
}

// IsNotFound reports whether err has the code MODULE_NOT_FOUND or ERR_MODULE_NOT_FOUND.
func IsNotFound(err error) bool {
	resolveErr, ok := errors.AsType[*Error](err)
	return ok && strings.HasSuffix(resolveErr.Code, "MODULE_NOT_FOUND")
}

// newNotFoundError returns Node's error for a missing module. That of require names the specifier, and that of import names path.
func (r resolution) newNotFoundError(path string) error {
	if r.Require {
		return newError("MODULE_NOT_FOUND", "Cannot find module '%s'", r.Specifier)
	}
	return newError("ERR_MODULE_NOT_FOUND", "Cannot find module '%s' imported from %s", path, r.Parent)
}

// newDirectoryError returns the error for a path that names a directory where a file is required.
func (r resolution) newDirectoryError(path string) error {
	if r.Require {
		return r.newNotFoundError(path)
	}
	return newError("ERR_UNSUPPORTED_DIR_IMPORT", "Directory import '%s' is not supported resolving ES modules imported from %s", path, r.Parent)
}

// addSuggestion appends "Did you mean" to err if the request resolves with [Options.Probe]. Otherwise it returns err unchanged.
func (r resolution) addSuggestion(err error) error {
	resolveErr, ok := errors.AsType[*Error](err)
	if !ok || r.Probe || !IsNotFound(err) && resolveErr.Code != "ERR_UNSUPPORTED_DIR_IMPORT" {
		return err
	}
	lenient := *r.Resolver
	lenient.Probe = true
	r.Extensions = nil
	result, probeErr := lenient.Resolve(r.Request)
	if probeErr != nil {
		return err
	}
	suggestion, _ := filepath.Rel(r.Dir, result.Path)
	suggestion = filepath.ToSlash(suggestion)
	if parts := strings.Split(suggestion, "node_modules/"); !IsPath(r.Specifier) && len(parts) > 1 {
		suggestion = parts[len(parts)-1]
	} else if !IsPath(suggestion) {
		suggestion = "./" + suggestion
	}
	return &Error{Class: resolveErr.Class, Code: resolveErr.Code, Message: fmt.Sprintf("%s\nDid you mean to import %q?", resolveErr.Message, suggestion)}
}
