package crypto

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"math/big"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

// pssPadding is OpenSSL's RSA_PKCS1_PSS_PADDING.
const pssPadding = 6

// signatureInput holds the arguments that signData and verifySignature share: (key, digest, data, options).
type signatureInput struct {
	*asymmetricKey
	hash crypto.Hash
	// message is the hash of the data, or the data itself for Ed25519.
	message []byte
	pss     *rsa.PSSOptions
	// isP1363 selects the IEEE P1363 encoding of an ECDSA signature, two fixed-size integers, instead of ASN.1.
	isP1363 bool
}

func readSignatureInput(h *builtins.Host, call goja.FunctionCall) signatureInput {
	options := call.Argument(3)
	s := signatureInput{asymmetricKey: readKey(call, 0), hash: crypto.SHA256, message: readBytes(call, 2), isP1363: ecma.Get(options, "dsaEncoding").String() == "ieee-p1363"}
	if _, ok := s.public.(ed25519.PublicKey); ok {
		return s
	}
	if !ecma.IsNullish(call.Argument(1)) {
		s.hash = lookupHash(h, call.Argument(1))
	}
	state := s.hash.New()
	state.Write(s.message)
	s.message = state.Sum(nil)
	if ecma.Get(options, "padding").ToInteger() == pssPadding {
		// In both OpenSSL and Go, -1 means the hash's length. OpenSSL's -2 corresponds to Go's 0.
		s.pss = &rsa.PSSOptions{SaltLength: int(ecma.Get(options, "saltLength").ToInteger())}
		if s.pss.SaltLength < rsa.PSSSaltLengthEqualsHash {
			s.pss.SaltLength = rsa.PSSSaltLengthAuto
		}
	}
	return s
}

// signData(key, digest, data, options) returns the signature as a Buffer.
func signData(h *builtins.Host, call goja.FunctionCall) goja.Value {
	signature, err := readSignatureInput(h, call).sign()
	throwIfError(h, err, "ERR_CRYPTO_OPERATION_FAILED")
	return buffer.New(h, signature)
}

func (s signatureInput) sign() ([]byte, error) {
	switch private := s.private.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(private, s.message), nil
	case *rsa.PrivateKey:
		if s.pss != nil {
			return rsa.SignPSS(rand.Reader, private, s.hash, s.message, s.pss)
		}
		return rsa.SignPKCS1v15(nil, private, s.hash, s.message)
	case *ecdsa.PrivateKey:
		if !s.isP1363 {
			return ecdsa.SignASN1(rand.Reader, private, s.message)
		}
		first, second, err := ecdsa.Sign(rand.Reader, private, s.message)
		if err != nil {
			return nil, err
		}
		size := getScalarSize(private.Curve)
		return append(first.FillBytes(make([]byte, size)), second.FillBytes(make([]byte, size))...), nil
	default:
		return nil, errors.New("signing requires an RSA, EC or Ed25519 key")
	}
}

func getScalarSize(curve elliptic.Curve) int { return (curve.Params().BitSize + 7) / 8 }

// verifySignature(key, digest, data, options, signature) reports whether signature is valid.
func verifySignature(h *builtins.Host, call goja.FunctionCall) goja.Value {
	s := readSignatureInput(h, call)
	signature := readBytes(call, 4)
	switch public := s.public.(type) {
	case ed25519.PublicKey:
		return h.ToValue(ed25519.Verify(public, s.message, signature))
	case *rsa.PublicKey:
		if s.pss != nil {
			return h.ToValue(rsa.VerifyPSS(public, s.hash, s.message, signature, s.pss) == nil)
		}
		return h.ToValue(rsa.VerifyPKCS1v15(public, s.hash, s.message, signature) == nil)
	case *ecdsa.PublicKey:
		if !s.isP1363 {
			return h.ToValue(ecdsa.VerifyASN1(public, s.message, signature))
		}
		size := getScalarSize(public.Curve)
		return h.ToValue(len(signature) == 2*size &&
			ecdsa.Verify(public, s.message, new(big.Int).SetBytes(signature[:size]), new(big.Int).SetBytes(signature[size:])))
	default:
		panic(h.NewError("Error", "ERR_CRYPTO_OPERATION_FAILED", "verification requires an RSA, EC or Ed25519 key"))
	}
}

// cryptOAEP(key, digest, data, label, decrypt) encrypts or decrypts data with RSA-OAEP.
func cryptOAEP(h *builtins.Host, call goja.FunctionCall) goja.Value {
	k := readKey(call, 0)
	state := lookupHash(h, call.Argument(1)).New()
	var output []byte
	err := errors.New("the key is not an RSA key")
	if private, ok := k.private.(*rsa.PrivateKey); ok && call.Argument(4).ToBoolean() {
		output, err = rsa.DecryptOAEP(state, nil, private, readBytes(call, 2), readBytes(call, 3))
	} else if public, ok := k.public.(*rsa.PublicKey); ok {
		output, err = rsa.EncryptOAEP(state, rand.Reader, public, readBytes(call, 2), readBytes(call, 3))
	}
	throwIfError(h, err, "ERR_CRYPTO_OPERATION_FAILED")
	return buffer.New(h, output)
}

// diffieHellman(privateKey, publicKey) returns the ECDH shared secret.
func diffieHellman(h *builtins.Host, call goja.FunctionCall) goja.Value {
	const code = "ERR_CRYPTO_INCOMPATIBLE_KEY"
	private, err := toECDH[*ecdh.PrivateKey](readKey(call, 0).private)
	throwIfError(h, err, code)
	public, err := toECDH[*ecdh.PublicKey](readKey(call, 1).public)
	throwIfError(h, err, code)
	secret, err := private.ECDH(public)
	throwIfError(h, err, code)
	return buffer.New(h, secret)
}

// toECDH converts an ECDSA or X25519 key to the ECDH key type T.
func toECDH[T any](key any) (converted T, err error) {
	switch key := key.(type) {
	case interface{ ECDH() (T, error) }:
		return key.ECDH()
	case T:
		return key, nil
	default:
		return converted, errors.New("Incompatible key types for Diffie-Hellman")
	}
}
