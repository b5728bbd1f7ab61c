package crypto

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/ecma"
)

// asymmetricKey is a key pair or a public key. private is nil for a public key.
type asymmetricKey struct {
	private any
	public  crypto.PublicKey
}

// newPrivateKey wraps the results of a function that parses or generates a private key, and derives the public key.
func newPrivateKey(private any, err error) (*asymmetricKey, error) {
	if err != nil {
		return nil, err
	}
	return &asymmetricKey{private, private.(interface{ Public() crypto.PublicKey }).Public()}, nil
}

// newPublicKey wraps the results of a function that parses a public key.
func newPublicKey(public any, err error) (*asymmetricKey, error) {
	return &asymmetricKey{public: public}, err
}

func readKey(call goja.FunctionCall, index int) *asymmetricKey {
	return call.Argument(index).Export().(*asymmetricKey)
}

// openSSLCurveNames maps each supported curve to the name that Node reports.
var openSSLCurveNames = map[elliptic.Curve]string{elliptic.P256(): "prime256v1", elliptic.P384(): "secp384r1", elliptic.P521(): "secp521r1"}

// lookupCurve returns the curve with an OpenSSL or NIST name, or throws ERR_CRYPTO_INVALID_CURVE.
func lookupCurve(h *builtins.Host, name string) elliptic.Curve {
	for curve, alias := range openSSLCurveNames {
		if name == alias || name == curve.Params().Name {
			return curve
		}
	}
	panic(h.NewError("TypeError", "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name: %s is not supported", name))
}

// generateKey(type, options, callback) generates a key pair. callback is optional; see runJob.
func generateKey(h *builtins.Host, call goja.FunctionCall) goja.Value {
	var generate func() (*asymmetricKey, error)
	switch kind, options := call.Argument(0).String(), call.Argument(1); kind {
	case "rsa":
		bits := int(ecma.Get(options, "modulusLength").ToInteger())
		generate = func() (*asymmetricKey, error) { return newPrivateKey(rsa.GenerateKey(rand.Reader, bits)) }
	case "ec":
		curve := lookupCurve(h, ecma.Get(options, "namedCurve").String())
		generate = func() (*asymmetricKey, error) { return newPrivateKey(ecdsa.GenerateKey(curve, rand.Reader)) }
	case "ed25519":
		generate = func() (*asymmetricKey, error) {
			_, private, err := ed25519.GenerateKey(rand.Reader)
			return newPrivateKey(private, err)
		}
	case "x25519":
		generate = func() (*asymmetricKey, error) { return newPrivateKey(ecdh.X25519().GenerateKey(rand.Reader)) }
	default:
		panic(h.NewError("TypeError", "ERR_INVALID_ARG_VALUE", "The argument 'type' must be a supported key type. Received '%s'", kind))
	}
	return runJob(h, call.Argument(2), generate, func(h *builtins.Host, k *asymmetricKey) goja.Value { return h.ToValue(k) })
}

// parseKey(data, isPEM, needsPrivate) parses a key in any format of keyParsers. Of several PEM blocks it uses the first that is
// suitable.
func parseKey(h *builtins.Host, call goja.FunctionCall) goja.Value {
	data := readBytes(call, 0)
	candidates := [][]byte{data}
	if call.Argument(1).ToBoolean() {
		candidates = nil
		for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
			if strings.HasPrefix(block.Type, "ENCRYPTED") || block.Headers["DEK-Info"] != "" {
				panic(h.NewError("Error", "ERR_OSSL_UNSUPPORTED", "Private keys with a passphrase are not supported"))
			}
			candidates = append(candidates, block.Bytes)
		}
	}
	for _, der := range candidates {
		for _, parse := range keyParsers {
			if k, err := parse(der); err == nil && (k.private != nil || !call.Argument(2).ToBoolean()) {
				return h.ToValue(k)
			}
		}
	}
	panic(h.NewError("Error", "ERR_OSSL_UNSUPPORTED", "error:1E08010C:DECODER routines::unsupported"))
}

var keyParsers = []func(der []byte) (*asymmetricKey, error){
	func(der []byte) (*asymmetricKey, error) { return newPrivateKey(x509.ParsePKCS8PrivateKey(der)) },
	func(der []byte) (*asymmetricKey, error) { return newPrivateKey(x509.ParsePKCS1PrivateKey(der)) },
	func(der []byte) (*asymmetricKey, error) { return newPrivateKey(x509.ParseECPrivateKey(der)) },
	func(der []byte) (*asymmetricKey, error) { return newPublicKey(x509.ParsePKIXPublicKey(der)) },
	func(der []byte) (*asymmetricKey, error) { return newPublicKey(x509.ParsePKCS1PublicKey(der)) },
	func(der []byte) (*asymmetricKey, error) {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, err
		}
		return newPublicKey(certificate.PublicKey, nil)
	},
}

// exportKey(key, isPrivate, structure, asPEM) returns a PEM string or a DER Buffer. structure is "pkcs1", "pkcs8", "sec1" or "spki".
func exportKey(h *builtins.Host, call goja.FunctionCall) goja.Value {
	block, err := readKey(call, 0).marshal(call.Argument(1).ToBoolean(), call.Argument(2).String())
	throwIfError(h, err, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS")
	if call.Argument(3).ToBoolean() {
		return h.ToValue(string(pem.EncodeToMemory(&block)))
	}
	return buffer.New(h, block.Bytes)
}

func (k *asymmetricKey) marshal(private bool, structure string) (block pem.Block, err error) {
	rsaKey, isRSA := k.public.(*rsa.PublicKey)
	ecKey, isEC := k.private.(*ecdsa.PrivateKey)
	switch {
	case private && structure == "pkcs8":
		block.Type = "PRIVATE KEY"
		block.Bytes, err = x509.MarshalPKCS8PrivateKey(k.private)
	case private && structure == "pkcs1" && isRSA:
		block.Type = "RSA PRIVATE KEY"
		block.Bytes = x509.MarshalPKCS1PrivateKey(k.private.(*rsa.PrivateKey))
	case private && structure == "sec1" && isEC:
		block.Type = "EC PRIVATE KEY"
		block.Bytes, err = x509.MarshalECPrivateKey(ecKey)
	case !private && structure == "spki":
		block.Type = "PUBLIC KEY"
		block.Bytes, err = x509.MarshalPKIXPublicKey(k.public)
	case !private && structure == "pkcs1" && isRSA:
		block.Type = "RSA PUBLIC KEY"
		block.Bytes = x509.MarshalPKCS1PublicKey(rsaKey)
	default:
		err = fmt.Errorf("The selected key encoding %s cannot be used for this key.", structure)
	}
	return block, err
}

// getKeyDetails(key) returns [asymmetricKeyType, asymmetricKeyDetails].
func getKeyDetails(h *builtins.Host, call goja.FunctionCall) goja.Value {
	kind := "dsa"
	details := h.NewObject()
	switch public := readKey(call, 0).public.(type) {
	case *rsa.PublicKey:
		kind = "rsa"
		ecma.Define(details, "modulusLength", h.ToValue(public.N.BitLen()))
		ecma.Define(details, "publicExponent", h.ToValue(big.NewInt(int64(public.E))))
	case *ecdsa.PublicKey:
		kind = "ec"
		ecma.Define(details, "namedCurve", h.ToValue(openSSLCurveNames[public.Curve]))
	case ed25519.PublicKey:
		kind = "ed25519"
	case *ecdh.PublicKey:
		kind = "x25519"
	}
	return h.NewArray(kind, details)
}
