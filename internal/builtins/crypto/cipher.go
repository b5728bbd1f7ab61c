package crypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/crypto/chacha20"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

const chaCha20Poly1305 = "chacha20-poly1305"

// cipherSpec is the mode and the key size in bytes that a cipher name denotes.
type cipherSpec struct {
	mode    string
	keySize int
}

var cipherSpecs = func() map[string]cipherSpec {
	all := map[string]cipherSpec{chaCha20Poly1305: {chaCha20Poly1305, chacha20poly1305.KeySize}}
	for _, bits := range []int{128, 192, 256} {
		all[fmt.Sprint("aes", bits)] = cipherSpec{"cbc", bits / 8}
		for _, mode := range []string{"cbc", "ctr", "ecb", "gcm"} {
			all[fmt.Sprintf("aes-%d-%s", bits, mode)] = cipherSpec{mode, bits / 8}
		}
	}
	return all
}()

func (s cipherSpec) isValidIV(iv []byte) bool {
	switch s.mode {
	case "ecb":
		return len(iv) == 0
	case "gcm":
		return len(iv) > 0
	case chaCha20Poly1305:
		return len(iv) == chacha20poly1305.NonceSize
	default:
		return len(iv) == aes.BlockSize
	}
}

func listCiphers(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	return ecma.NewArray(h.Runtime, slices.Sorted(maps.Keys(cipherSpecs)))
}

// newCipher(name, key, iv, decrypt) returns an object with the methods update and final.
func newCipher(h *builtins.Host, call goja.FunctionCall) goja.Value {
	key := readBytes(call, 1)
	iv := slices.Clone(readBytes(call, 2))
	decrypt := call.Argument(3).ToBoolean()
	spec, ok := cipherSpecs[strings.ToLower(call.Argument(0).String())]
	switch {
	case !ok:
		panic(h.NewError("Error", "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher: %s", call.Argument(0)))
	case !spec.isValidIV(iv):
		panic(h.NewError("TypeError", "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector"))
	case len(key) != spec.keySize:
		panic(h.NewError("RangeError", "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length"))
	}
	if spec.mode == chaCha20Poly1305 {
		aead, err := chacha20poly1305.New(key)
		ecma.Must(err)
		stream, err := chacha20.NewUnauthenticatedCipher(key, iv)
		ecma.Must(err)
		stream.SetCounter(1)
		return newStreamCipher(h, stream, aead, iv, decrypt)
	}
	block, err := aes.NewCipher(key)
	ecma.Must(err)
	switch {
	case spec.mode == "ctr":
		return newStreamCipher(h, cipher.NewCTR(block, iv), nil, iv, decrypt)
	case spec.mode == "gcm":
		aead, err := cipher.NewGCMWithNonceSize(block, len(iv))
		ecma.Must(err)
		return newStreamCipher(h, newGCMStream(block, aead, iv), aead, iv, decrypt)
	case spec.mode == "cbc" && decrypt:
		return newBlockCipher(h, cipher.NewCBCDecrypter(block, iv).CryptBlocks, decrypt)
	case spec.mode == "cbc":
		return newBlockCipher(h, cipher.NewCBCEncrypter(block, iv).CryptBlocks, decrypt)
	case decrypt:
		return newBlockCipher(h, newECBMode(block.Decrypt), decrypt)
	default:
		return newBlockCipher(h, newECBMode(block.Encrypt), decrypt)
	}
}

// newECBMode returns a function that applies cryptBlock to each block independently.
func newECBMode(cryptBlock func(to, from []byte)) func(to, from []byte) {
	return func(to, from []byte) {
		for i := 0; i < len(from); i += aes.BlockSize {
			cryptBlock(to[i:], from[i:])
		}
	}
}

// newBlockCipher returns an object with the methods update(data, padded) and final(padded), for ECB and CBC with optional PKCS #7
// padding.
func newBlockCipher(h *builtins.Host, crypt func(to, from []byte), decrypt bool) goja.Value {
	var pending []byte
	cryptPending := func(size int) []byte {
		output := make([]byte, size)
		crypt(output, pending[:size])
		pending = pending[size:]
		return output
	}
	return h.BindNatives(builtins.MakeUnscaled(map[string]builtins.Function{
		"update": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			pending = append(pending, readBytes(call, 0)...)
			readySize := len(pending)
			if decrypt && call.Argument(1).ToBoolean() {
				readySize = max(readySize-1, 0) // The last block holds the padding.
			}
			return buffer.New(h, cryptPending(readySize-readySize%aes.BlockSize))
		},
		"final": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			padded := call.Argument(0).ToBoolean()
			if padded && !decrypt {
				count := aes.BlockSize - len(pending)
				pending = append(pending, bytes.Repeat([]byte{byte(count)}, count)...)
			}
			if len(pending)%aes.BlockSize != 0 || padded && len(pending) == 0 {
				panic(h.NewError("Error", "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", "error:1C80006B:Provider routines::wrong final block length"))
			}
			output := cryptPending(len(pending))
			if padded && decrypt {
				count := int(output[len(output)-1])
				if count == 0 || count > aes.BlockSize || !bytes.HasSuffix(output, bytes.Repeat([]byte{byte(count)}, count)) {
					panic(h.NewError("Error", "ERR_OSSL_BAD_DECRYPT", "error:1C800064:Provider routines::bad decrypt"))
				}
				output = output[:len(output)-count]
			}
			return buffer.New(h, output)
		},
	}))
}

// newStreamCipher returns an object with the methods update(data) and final(). If aead is not nil it also has tag(aad, expected),
// which returns the authentication tag and, when decrypting, verifies it against expected.
//
// Node returns output from every update, but Go's AEADs process only complete messages. So update applies the key stream directly, and
// retains the plaintext to compute the tag.
func newStreamCipher(h *builtins.Host, stream cipher.Stream, aead cipher.AEAD, nonce []byte, decrypt bool) goja.Value {
	var plaintext []byte
	methods := map[string]builtins.Function{
		"update": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			input := readBytes(call, 0)
			output := make([]byte, len(input))
			stream.XORKeyStream(output, input)
			if aead != nil && decrypt {
				plaintext = append(plaintext, output...)
			} else if aead != nil {
				plaintext = append(plaintext, input...)
			}
			return buffer.New(h, output)
		},
		"final": func(*builtins.Host, goja.FunctionCall) goja.Value { return buffer.New(h, nil) },
	}
	if aead != nil {
		methods["tag"] = func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			tag := aead.Seal(nil, nonce, plaintext, readBytes(call, 0))[len(plaintext):]
			expected := readBytes(call, 1)
			if decrypt && (len(expected) == 0 || subtle.ConstantTimeCompare(tag[:min(len(expected), len(tag))], expected) == 0) {
				panic(h.NewError("Error", "", "Unsupported state or unable to authenticate data"))
			}
			return buffer.New(h, slices.Clone(tag))
		}
	}
	return h.BindNatives(builtins.MakeUnscaled(methods))
}

// gcmStream is GCM's key stream, in which only the low 32 bits of the counter are incremented.
type gcmStream struct {
	block   cipher.Block
	counter [aes.BlockSize]byte
	current cipher.Stream
	// remainingBytes is the length of the key stream before those bits wrap around.
	remainingBytes uint64
}

func newGCMStream(block cipher.Block, aead cipher.AEAD, nonce []byte) *gcmStream {
	g := &gcmStream{block: block}
	// Sealing a block of zeros yields the encrypted first counter, for a nonce of any length.
	block.Decrypt(g.counter[:], aead.Seal(nil, nonce, g.counter[:], nil))
	return g
}

func (g *gcmStream) XORKeyStream(to, from []byte) {
	for len(from) > 0 {
		if g.remainingBytes == 0 {
			g.current = cipher.NewCTR(g.block, g.counter[:])
			g.remainingBytes = (1<<32 - uint64(binary.BigEndian.Uint32(g.counter[12:]))) * aes.BlockSize
			clear(g.counter[12:])
		}
		size := min(uint64(len(from)), g.remainingBytes)
		g.current.XORKeyStream(to[:size], from[:size])
		to = to[size:]
		from = from[size:]
		g.remainingBytes -= size
	}
}
