package zlib

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

func compressText(t *testing.T, format, text string) []byte {
	t.Helper()
	codec := newCompressor(format, 6, nil)
	codec.write([]byte(text), "finish")
	data, err := codec.readChunk()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestNewReader(t *testing.T) {
	for _, test := range []struct {
		name, format string
		input        []byte
		expected     string
	}{
		{"gzip", "gzip", compressText(t, "gzip", "text"), "text"},
		{"deflate", "deflate", compressText(t, "deflate", "text"), "text"},
		{"raw deflate", "deflate-raw", compressText(t, "deflate-raw", "text"), "text"},
		{"brotli", "brotli", compressText(t, "brotli", "text"), "text"},
		{"detected gzip", "unzip", compressText(t, "gzip", "text"), "text"},
		{"detected deflate", "unzip", compressText(t, "deflate", "text"), "text"},
		{"HTTP deflate with a header", "deflate-any", compressText(t, "deflate", "text"), "text"},
		{"HTTP deflate without a header", "deflate-any", compressText(t, "deflate-raw", "text"), "text"},
		{"two gzip members", "gzip", slices.Concat(compressText(t, "gzip", "a"), compressText(t, "gzip", "b")), "ab"},
		{"trailing data", "gzip", append(compressText(t, "gzip", "text"), 0, 0), "text"},
	} {
		actual, err := io.ReadAll(NewReader(test.format, iotest.OneByteReader(bytes.NewReader(test.input)), nil))
		if err != nil || string(actual) != test.expected {
			t.Errorf("%s: actual %q, %v, expected %q", test.name, actual, err, test.expected)
		}
	}
}

func TestNewReaderErrors(t *testing.T) {
	for _, test := range []struct {
		name, format string
		input        []byte
		expected     string
	}{
		{"empty input", "gzip", nil, "unexpected EOF"},
		{"truncated input", "gzip", compressText(t, "gzip", "text")[:12], "unexpected EOF"},
		{"deflate as gzip", "gzip", compressText(t, "deflate", "text"), "gzip: invalid header"},
		{"gzip as deflate", "deflate", compressText(t, "gzip", "text"), "zlib: invalid header"},
	} {
		_, err := io.ReadAll(NewReader(test.format, bytes.NewReader(test.input), nil))
		if err == nil || err.Error() != test.expected {
			t.Errorf("%s: error %v, expected %q", test.name, err, test.expected)
		}
	}
}
