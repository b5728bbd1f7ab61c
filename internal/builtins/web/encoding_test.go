package web

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"
)

// The expected values are the results of TextEncoder and TextDecoder in Node 26.

func TestGetCanonicalEncodingName(t *testing.T) {
	for _, test := range []struct {
		label, expected string
	}{
		{"UTF8", "utf-8"},
		{" latin1 ", "windows-1252"},
		{"utf-16", "utf-16le"},
		{"iso-2022-kr", ""},
		{"unknown", ""},
	} {
		if actual := getCanonicalEncodingName(test.label); actual != test.expected {
			t.Errorf("getCanonicalEncodingName(%q) = %q, expected %q", test.label, actual, test.expected)
		}
	}
}

func TestEncodeInto(t *testing.T) {
	for _, test := range []struct {
		text                                    string
		capacity, expectedRead, expectedWritten int
	}{
		{"abc", 2, 2, 2},
		{"a€", 3, 1, 1},
		{"a€", 4, 2, 4},
		{"😀a", 4, 2, 4},
		{"", 0, 0, 0},
	} {
		read, written := encodeInto(test.text, make([]byte, test.capacity))
		if read != test.expectedRead || written != test.expectedWritten {
			t.Errorf("encodeInto(%q, %d bytes) = %d, %d, expected %d, %d", test.text, test.capacity, read, written, test.expectedRead, test.expectedWritten)
		}
	}
}

func TestTextDecoderWithEveryChunkSize(t *testing.T) {
	for _, test := range []struct {
		encoding, dataHex, expected string
	}{
		{"utf-8", "efbbbf61", "a"},
		{"utf-8", "61e282", "a\ufffd"},
		{"utf-16le", "fffe3dd800de", "😀"},
		{"windows-1252", "8081", "€\u0081"},
		{"shift_jis", "82a061", "あa"},
	} {
		data, err := hex.DecodeString(test.dataHex)
		if err != nil {
			t.Fatal(err)
		}
		for chunkSize := 1; chunkSize <= len(data); chunkSize++ {
			decoder := newTextDecoder(test.encoding, false, false)
			var output strings.Builder
			for chunk := range slices.Chunk(data, chunkSize) {
				text, _ := decoder.decode(chunk, true)
				output.WriteString(text)
			}
			text, _ := decoder.decode(nil, false)
			if actual := output.String() + text; actual != test.expected {
				t.Errorf("%s: %s in chunks of %d = %q, expected %q", test.encoding, test.dataHex, chunkSize, actual, test.expected)
			}
		}
	}
}

func TestFatalTextDecoder(t *testing.T) {
	for _, test := range []struct {
		data       string
		expectedOK bool
	}{
		{"a", true},
		{"\xef\xbf\xbd", true},
		{"\xff", false},
		{"\xe2\x82", false},
	} {
		_, ok := newTextDecoder("utf-8", true, false).decode([]byte(test.data), false)
		if ok != test.expectedOK {
			t.Errorf("decode(%q): ok = %t, expected %t", test.data, ok, test.expectedOK)
		}
	}
}
