package crypto

import (
	"crypto"
	"crypto/hmac"
	_ "crypto/md5" // The blank imports register their hashes.
	_ "crypto/sha1"
	_ "crypto/sha256"
	"crypto/sha3"
	_ "crypto/sha512"
	"encoding"
	"encoding/hex"
	"hash"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384,
	"sha512": crypto.SHA512, "sha512-224": crypto.SHA512_224, "sha512-256": crypto.SHA512_256,
	"sha3-224": crypto.SHA3_224, "sha3-256": crypto.SHA3_256, "sha3-384": crypto.SHA3_384, "sha3-512": crypto.SHA3_512,
	"blake2b512": crypto.BLAKE2b_512, "blake2s256": crypto.BLAKE2s_256,
}

// shakeHashes are the extendable-output functions, with their default output size in bytes.
var shakeHashes = map[string]struct {
	new  func() *sha3.SHAKE
	size int
}{"shake128": {sha3.NewSHAKE128, 16}, "shake256": {sha3.NewSHAKE256, 32}}

var hashNameNormalizer = strings.NewReplacer("rsa-", "", "ecdsa-with-", "", "withrsaencryption", "", "sha-", "sha", "sha2-", "sha", "/", "-")

// normalizeHashName converts OpenSSL's aliases, such as "RSA-SHA256", to the keys of hashes.
func normalizeHashName(name goja.Value) string {
	return hashNameNormalizer.Replace(strings.ToLower(name.String()))
}

// lookupHash returns the fixed-size hash called name, or throws ERR_CRYPTO_INVALID_DIGEST.
func lookupHash(h *builtins.Host, name goja.Value) crypto.Hash {
	id, ok := hashes[normalizeHashName(name)]
	if !ok {
		panic(h.NewError("TypeError", "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest: %s", name))
	}
	return id
}

func listHashes(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	names := slices.AppendSeq(slices.Collect(maps.Keys(hashes)), maps.Keys(shakeHashes))
	slices.Sort(names)
	return ecma.NewArray(h.Runtime, names)
}

// digester is the state of a Hash or Hmac. Exactly one of hash and shake is set.
type digester struct {
	hash  hash.Hash
	shake *sha3.SHAKE
	name  string
	size  int
}

// newHash(name, outputLength, key) returns a digester, which computes an HMAC if key is given.
func newHash(h *builtins.Host, call goja.FunctionCall) goja.Value {
	if key, ok := ecma.GetBytes(call.Argument(2)); ok {
		return h.ToValue(&digester{hash: hmac.New(lookupHash(h, call.Argument(0)).New, key)})
	}
	return h.ToValue(newDigester(h, normalizeHashName(call.Argument(0)), call.Argument(1)))
}

// newDigester returns a digester for the normalized name. length is the output size in bytes, or undefined for the default.
func newDigester(h *builtins.Host, name string, length goja.Value) *digester {
	d := &digester{name: name}
	if id, ok := hashes[name]; ok {
		d.hash = id.New()
		d.size = id.Size()
	} else if shake, ok := shakeHashes[name]; ok {
		d.shake = shake.new()
		d.size = shake.size
	} else {
		panic(h.NewError("Error", "", "Digest method not supported: %s", name))
	}
	if !goja.IsUndefined(length) {
		if d.shake == nil && d.size != int(length.ToInteger()) {
			panic(h.NewError("Error", "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", "The output of %s has a fixed length", name))
		}
		d.size = int(length.ToInteger())
	}
	return d
}

func (d *digester) writer() io.Writer {
	if d.shake != nil {
		return d.shake
	}
	return d.hash
}

// copyHash(state, outputLength) returns a copy of a digester.
func copyHash(h *builtins.Host, call goja.FunctionCall) goja.Value {
	original := call.Argument(0).Export().(*digester)
	state, err := original.writer().(encoding.BinaryMarshaler).MarshalBinary()
	ecma.Must(err)
	d := newDigester(h, original.name, call.Argument(1))
	ecma.Must(d.writer().(encoding.BinaryUnmarshaler).UnmarshalBinary(state))
	return h.ToValue(d)
}

// updateHash(state, data) hashes a view, or a string encoded as UTF-8.
func updateHash(_ *builtins.Host, call goja.FunctionCall) goja.Value {
	data, ok := ecma.GetBytes(call.Argument(1))
	if !ok {
		data = []byte(call.Argument(1).String())
	}
	_, err := call.Argument(0).Export().(*digester).writer().Write(data)
	ecma.Must(err)
	return nil
}

// computeDigest(state, asHex) returns a Buffer, or a hexadecimal string, which avoids allocating a Buffer in the most common case.
func computeDigest(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var sum []byte
	if d := call.Argument(0).Export().(*digester); d.shake != nil {
		sum = make([]byte, d.size)
		_, _ = d.shake.Read(sum) // Reading from a SHAKE never fails.
	} else {
		sum = d.hash.Sum(nil)
	}
	if call.Argument(1).ToBoolean() {
		return h.ToValue(hex.EncodeToString(sum))
	}
	return buffer.New(h, sum)
}
