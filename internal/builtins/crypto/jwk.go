package crypto

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

// parseJWK(object) parses a JSON Web Key (RFC 7518, RFC 8037).
func parseJWK(h *builtins.Host, call goja.FunctionCall) goja.Value {
	const code = "ERR_CRYPTO_INVALID_JWK"
	jwk := call.Argument(0)
	readField := func(name string) []byte {
		if !goja.IsString(ecma.Get(jwk, name)) {
			panic(h.NewError("TypeError", code, "Invalid JWK: %q must be a string", name))
		}
		data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(ecma.Get(jwk, name).String(), "="))
		throwIfError(h, err, code)
		return data
	}
	private := !goja.IsUndefined(ecma.Get(jwk, "d"))
	curve := ecma.Get(jwk, "crv").String()
	var k *asymmetricKey
	var err error
	switch kind := ecma.Get(jwk, "kty").String(); {
	case kind == "RSA":
		k, err = parseRSAFields(readField, private)
	case kind == "EC" && private:
		k, err = newPrivateKey(ecdsa.ParseRawPrivateKey(lookupCurve(h, curve), readField("d")))
	case kind == "EC":
		k, err = newPublicKey(ecdsa.ParseUncompressedPublicKey(lookupCurve(h, curve), slices.Concat([]byte{4}, readField("x"), readField("y"))))
	case curve == "X25519" && private:
		k, err = newPrivateKey(ecdh.X25519().NewPrivateKey(readField("d")))
	case curve == "X25519":
		k, err = newPublicKey(ecdh.X25519().NewPublicKey(readField("x")))
	case curve == "Ed25519" && private && len(readField("d")) == ed25519.SeedSize:
		k, err = newPrivateKey(ed25519.NewKeyFromSeed(readField("d")), nil)
	case curve == "Ed25519" && !private && len(readField("x")) == ed25519.PublicKeySize:
		k, err = newPublicKey(ed25519.PublicKey(readField("x")), nil)
	default:
		err = fmt.Errorf("Invalid or unsupported JWK of type %s", kind)
	}
	throwIfError(h, err, code)
	return h.ToValue(k)
}

func parseRSAFields(readField func(string) []byte, private bool) (*asymmetricKey, error) {
	readNumber := func(name string) *big.Int { return new(big.Int).SetBytes(readField(name)) }
	public := rsa.PublicKey{N: readNumber("n"), E: int(readNumber("e").Int64())}
	if !private {
		return newPublicKey(&public, nil)
	}
	privateKey := &rsa.PrivateKey{PublicKey: public, D: readNumber("d"), Primes: []*big.Int{readNumber("p"), readNumber("q")}}
	privateKey.Precompute()
	return newPrivateKey(privateKey, privateKey.Validate())
}

// exportJWK(key, isPrivate) returns a JSON Web Key, which includes the private fields if isPrivate is true.
func exportJWK(h *builtins.Host, call goja.FunctionCall) goja.Value {
	k := readKey(call, 0)
	jwk := h.NewObject()
	setString := func(name, value string) { ecma.Define(jwk, name, h.ToValue(value)) }
	setBytes := func(name string, data []byte) { setString(name, base64.RawURLEncoding.EncodeToString(data)) }
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		setString("kty", "RSA")
		setBytes("n", public.N.Bytes())
		setBytes("e", big.NewInt(int64(public.E)).Bytes())
	case *ecdsa.PublicKey:
		point, err := public.Bytes()
		throwIfError(h, err, "ERR_CRYPTO_JWK_UNSUPPORTED_CURVE")
		setString("kty", "EC")
		setString("crv", public.Params().Name)
		setBytes("x", point[1:1+len(point)/2])
		setBytes("y", point[1+len(point)/2:])
	case ed25519.PublicKey:
		setString("kty", "OKP")
		setString("crv", "Ed25519")
		setBytes("x", public)
	case *ecdh.PublicKey:
		setString("kty", "OKP")
		setString("crv", "X25519")
		setBytes("x", public.Bytes())
	default:
		panic(h.NewError("Error", "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type."))
	}
	if !call.Argument(1).ToBoolean() {
		return jwk
	}
	switch private := k.private.(type) {
	case *rsa.PrivateKey:
		setBytes("d", private.D.Bytes())
		setBytes("p", private.Primes[0].Bytes())
		setBytes("q", private.Primes[1].Bytes())
		setBytes("dp", private.Precomputed.Dp.Bytes())
		setBytes("dq", private.Precomputed.Dq.Bytes())
		setBytes("qi", private.Precomputed.Qinv.Bytes())
	case *ecdsa.PrivateKey:
		scalar, err := private.Bytes()
		ecma.Must(err)
		setBytes("d", scalar)
	case ed25519.PrivateKey:
		setBytes("d", private.Seed())
	case *ecdh.PrivateKey:
		setBytes("d", private.Bytes())
	}
	return jwk
}
