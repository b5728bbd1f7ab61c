package intrinsics

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// maxCachedPatternBytes is the total length of patterns above which a cache is emptied.
const maxCachedPatternBytes = 1 << 20

// patternCache holds immutable compilations of patterns for all realms. It is safe for concurrent use.
type patternCache[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]*V
	bytes   int
}

func (c *patternCache[K, V]) get(key K) *V {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.entries[key]
}

func (c *patternCache[K, V]) add(key K, value *V, patternLength int) {
	// Even the shortest pattern compiles to some kilobytes.
	const overhead = 200
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries == nil || c.bytes+overhead+patternLength > maxCachedPatternBytes {
		c.entries = map[K]*V{}
		c.bytes = 0
	}
	c.entries[key] = value
	c.bytes += overhead + patternLength
}

// A pattern that is passed to the constructor is compiled as a literal, since any realm can run that program.
var patternPrograms patternCache[[2]string, goja.Program]

// getPatternProgram returns a program that creates a RegExp. It returns nil if the caller must use goja's constructor
// instead, because the pattern is invalid or may have lost a lone surrogate in the conversion to a Go string.
func getPatternProgram(source, flags string) *goja.Program {
	key := [2]string{source, flags}
	program := patternPrograms.get(key)
	if program != nil || strings.ContainsRune(source, utf8.RuneError) {
		return program
	}
	// The text may be a slice of a far longer one.
	key = [2]string{strings.Clone(source), strings.Clone(flags)}
	lowered, gojaFlags, err := lowerPattern(key[0], key[1])
	if err != nil {
		return nil
	}
	literal := &ast.RegExpLiteral{Idx: 1, Pattern: lowered, Flags: gojaFlags}
	program, err = goja.CompileAST(&ast.Program{Body: []ast.Statement{&ast.ExpressionStatement{Expression: literal}}, File: file.NewFile("", "", 1)}, false)
	if err != nil {
		return nil
	}
	patternPrograms.add(key, program, len(source))
	return program
}
