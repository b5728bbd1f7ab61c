// Package crypto implements node:crypto, which also backs the Web Crypto API. The algorithms are Go's; the scripts implement Node's classes
// and convert arguments.
package crypto

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"math/big"

	"github.com/dop251/goja"
	"github.com/google/uuid"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("node:crypto", scriptFiles, "js")

// Load returns the exports of node:crypto.
func Load(h *builtins.Host) goja.Value {
	return h.LoadScript(library, "crypto.js", h.BindNatives(natives))
}

// natives expect binary arguments as ArrayBuffer views.
var natives = builtins.MakeUnscaled(map[string]builtins.Function{
	"hashNames":       listHashes,
	"newHash":         newHash,
	"copyHash":        copyHash,
	"updateHash":      updateHash,
	"digest":          computeDigest,
	"pbkdf2":          derivePBKDF2,
	"scrypt":          deriveScrypt,
	"hkdf":            deriveHKDF,
	"randomFill":      randomFill,
	"randomInt":       randomInt,
	"randomUUID":      func(h *builtins.Host, _ goja.FunctionCall) goja.Value { return h.ToValue(uuid.NewString()) },
	"randomUUIDv7":    randomUUIDv7,
	"timingSafeEqual": timingSafeEqual,
	"cipherNames":     listCiphers,
	"newCipher":       newCipher,
	"generateKey":     generateKey,
	"parseKey":        parseKey,
	"exportKey":       exportKey,
	"getKeyDetails":   getKeyDetails,
	"parseJWK":        parseJWK,
	"exportJWK":       exportJWK,
	"sign":            signData,
	"verify":          verifySignature,
	"cryptOAEP":       cryptOAEP,
	"diffieHellman":   diffieHellman,
})

func readBytes(call goja.FunctionCall, index int) []byte {
	data, _ := ecma.GetBytes(call.Argument(index))
	return data
}

func readInt(call goja.FunctionCall, index int) int {
	return int(call.Argument(index).ToInteger())
}

// throwIfError throws an Error with the given code if err is not nil.
func throwIfError(h *builtins.Host, err error, code string) {
	if err != nil {
		panic(h.NewError("Error", code, "%s", err))
	}
}

// runJob runs work synchronously and returns its result if callback is undefined. Otherwise it runs work on another goroutine and
// passes the result to callback, so work must not reference JavaScript's memory.
func runJob[T any, V goja.Value](h *builtins.Host, callback goja.Value, work func() (T, error), toValue func(*builtins.Host, T) V) goja.Value {
	const code = "ERR_CRYPTO_OPERATION_FAILED"
	if goja.IsUndefined(callback) {
		result, err := work()
		throwIfError(h, err, code)
		return toValue(h, result)
	}
	h.Loop.RunInGoroutine("CryptoJob", func(context.Context) func() {
		result, err := work()
		return func() {
			if err != nil {
				h.Call(callback, nil, h.NewError("Error", code, "%s", err))
				return
			}
			h.Call(callback, nil, goja.Null(), toValue(h, result))
		}
	}).MarkLocal()
	return nil
}

func randomFill(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	rand.Read(readBytes(call, 0))
	return call.Argument(0)
}

// randomUUIDv7 returns a UUID that contains a wall clock timestamp, so it counts as an external call.
func randomUUIDv7(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	var id uuid.UUID
	h.Loop.CallExternal(func() { id = uuid.Must(uuid.NewV7()) })
	return h.ToValue(id.String())
}

// randomInt(limit) returns a uniformly distributed integer in [0, limit).
func randomInt(h *builtins.Host, call goja.FunctionCall) goja.Value {
	value, err := rand.Int(rand.Reader, big.NewInt(call.Argument(0).ToInteger()))
	ecma.Must(err)
	return h.ToValue(value.Int64())
}

func timingSafeEqual(h *builtins.Host, call goja.FunctionCall) goja.Value {
	return h.ToValue(subtle.ConstantTimeCompare(readBytes(call, 0), readBytes(call, 1)) == 1)
}
