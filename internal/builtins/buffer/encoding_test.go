package buffer_test

import (
	"encoding/hex"
	"testing"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/engine"
)

func TestParseEncoding(t *testing.T) {
	for _, test := range []struct {
		name     string
		expected buffer.Encoding
	}{
		{"UTF-8", buffer.UTF8},
		{"ucs2", buffer.UTF16},
		{"utf-16le", buffer.UTF16},
		{"binary", buffer.Latin1},
		{"Base64URL", buffer.Base64URL},
		{"utf16", ""},
		{"", ""},
	} {
		actual, ok := buffer.ParseEncoding(test.name)
		if actual != test.expected || ok != (test.expected != "") {
			t.Errorf("ParseEncoding(%q) = %q, %t, expected %q", test.name, actual, ok, test.expected)
		}
	}
}

// The expected values are the results of Buffer.from in Node 26.
func TestEncode(t *testing.T) {
	for _, test := range []struct {
		encoding          buffer.Encoding
		text, expectedHex string
	}{
		{buffer.UTF8, "é€", "c3a9e282ac"},
		{buffer.UTF16, "a😀", "61003dd800de"},
		{buffer.Latin1, "é€", "e9ac"},
		{buffer.ASCII, "aé", "61e9"},
		{buffer.Hex, "0aFF", "0aff"},
		{buffer.Hex, "0azz11", "0a"},
		{buffer.Hex, "abc", "ab"},
		{buffer.Base64, "YQ==", "61"},
		{buffer.Base64, "Y Q\n", "61"},
		{buffer.Base64, "-_8", "fbff"},
		{buffer.Base64, "YQ==YQ==", "61"},
		{buffer.Base64URL, "+/8", "fbff"},
	} {
		text := goja.New().ToValue(test.text)
		if actual := hex.EncodeToString(test.encoding.Encode(text)); actual != test.expectedHex {
			t.Errorf("%s: Encode(%q) = %s, expected %s", test.encoding, test.text, actual, test.expectedHex)
		}
	}
}

// The expected values are the results of buffer.toString in Node 26.
func TestDecode(t *testing.T) {
	for _, test := range []struct {
		encoding          buffer.Encoding
		dataHex, expected string
	}{
		{buffer.UTF8, "e282ac", "€"},
		{buffer.UTF8, "61e28261", "a\ufffda"},
		{buffer.UTF8, "ff", "\ufffd"},
		{buffer.UTF16, "610062", "a"},
		{buffer.Latin1, "e9", "é"},
		{buffer.ASCII, "e9", "i"},
		{buffer.Hex, "0aff", "0aff"},
		{buffer.Base64, "fbff", "+/8="},
		{buffer.Base64URL, "fbff", "-_8"},
	} {
		data, err := hex.DecodeString(test.dataHex)
		if err != nil {
			t.Fatal(err)
		}
		vm := engine.For(goja.New())
		if actual := test.encoding.Decode(vm, data).String(); actual != test.expected {
			t.Errorf("%s: Decode(%s) = %q, expected %q", test.encoding, test.dataHex, actual, test.expected)
		}
	}
}
