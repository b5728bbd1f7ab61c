package crypto

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGCMStreamMatchesSeal(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	generateBytes := func(size int) []byte {
		data := make([]byte, size)
		_, _ = random.Read(data) // Read never fails.
		return data
	}
	for _, nonceSize := range []int{1, 12, 16, 40} {
		block, err := aes.NewCipher(generateBytes(16))
		if err != nil {
			t.Fatal(err)
		}
		aead, err := cipher.NewGCMWithNonceSize(block, nonceSize)
		if err != nil {
			t.Fatal(err)
		}
		nonce, plaintext := generateBytes(nonceSize), generateBytes(100)
		expected := aead.Seal(nil, nonce, plaintext, nil)[:len(plaintext)]

		stream := newGCMStream(block, aead, nonce)
		actual := slices.Clone(plaintext)
		for chunk := range slices.Chunk(actual, 7) {
			stream.XORKeyStream(chunk, chunk)
		}
		if !bytes.Equal(actual, expected) {
			t.Errorf("nonce of %d bytes: ciphertext %x, expected %x", nonceSize, actual, expected)
		}
	}
}
