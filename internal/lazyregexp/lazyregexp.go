// Package lazyregexp compiles package-level regular expressions on first use, so that they add nothing to process startup.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that compiles expression once and returns the result. That function panics if expression is invalid.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
