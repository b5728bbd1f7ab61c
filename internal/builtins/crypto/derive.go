package crypto

import (
	"crypto/hkdf"
	_ "crypto/md5" // The blank imports register their hashes.
	"crypto/pbkdf2"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"slices"

	"github.com/dop251/goja"
	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"
	"golang.org/x/crypto/scrypt"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
)

// derivePBKDF2(password, salt, iterations, length, digest, callback) derives a Buffer. callback is optional; see runJob.
func derivePBKDF2(h *builtins.Host, call goja.FunctionCall) goja.Value {
	password := string(readBytes(call, 0))
	salt := slices.Clone(readBytes(call, 1))
	iterations := readInt(call, 2)
	length := readInt(call, 3)
	id := lookupHash(h, call.Argument(4))
	return runJob(h, call.Argument(5), func() ([]byte, error) { return pbkdf2.Key(id.New, password, salt, iterations, length) }, buffer.New)
}

// deriveScrypt(password, salt, length, cost, blockSize, parallelization, callback) derives a Buffer. callback is optional; see runJob.
func deriveScrypt(h *builtins.Host, call goja.FunctionCall) goja.Value {
	password := slices.Clone(readBytes(call, 0))
	salt := slices.Clone(readBytes(call, 1))
	length := readInt(call, 2)
	n := readInt(call, 3)
	r := readInt(call, 4)
	p := readInt(call, 5)
	return runJob(h, call.Argument(6), func() ([]byte, error) {
		if length == 0 {
			return nil, nil
		}
		return scrypt.Key(password, salt, n, r, p, length)
	}, buffer.New)
}

// deriveHKDF(digest, key, salt, info, length, callback) derives an ArrayBuffer. callback is optional; see runJob.
func deriveHKDF(h *builtins.Host, call goja.FunctionCall) goja.Value {
	id := lookupHash(h, call.Argument(0))
	key := slices.Clone(readBytes(call, 1))
	salt := slices.Clone(readBytes(call, 2))
	info := string(readBytes(call, 3))
	length := readInt(call, 4)
	return runJob(h, call.Argument(5), func() ([]byte, error) { return hkdf.Key(id.New, key, salt, info, length) },
		func(h *builtins.Host, data []byte) goja.Value { return h.ToValue(h.NewArrayBuffer(data)) })
}
