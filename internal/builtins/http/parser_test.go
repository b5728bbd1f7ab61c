package http_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cloche/cloche/internal/builtins/http"
)

// recorder is a handler that writes each message as "<head|body|trailers>".
type recorder struct {
	strings.Builder
	action http.BodyAction
}

func (r *recorder) Begin()                { r.WriteString("<") }
func (r *recorder) Body(data []byte)      { r.Write(data) }
func (r *recorder) End(trailers []string) { fmt.Fprintf(r, "|%s>", strings.Join(trailers, ",")) }

func (r *recorder) Head(head *http.Head) http.BodyAction {
	if head.Target != "" {
		fmt.Fprintf(r, "%s %s", http.RequestMethods[head.Method], head.Target)
	} else {
		fmt.Fprintf(r, "%d %s", head.Status, head.Reason)
	}
	fmt.Fprintf(r, " %d.%d %v", head.Major, head.Minor, head.Headers)
	if !head.KeepAlive {
		r.WriteString(" close")
	}
	if head.Upgrade {
		r.WriteString(" upgrade")
	}
	r.WriteString("|")
	return r.action
}

const maxHeaderSize = 200

// parseInChunks parses all of input, and returns the recorded messages and the first error.
func parseInChunks(input string, chunkSize int, responses bool, action http.BodyAction) (string, *http.ParseError) {
	handler := &recorder{action: action}
	parser := http.Parser{Handler: handler, Responses: responses, MaxHeaderSize: maxHeaderSize}
	for chunk := range slices.Chunk([]byte(input), chunkSize) {
		_, _ = parser.Execute(chunk) // Finish returns the same error.
	}
	err := parser.Finish()
	return handler.String(), err
}

func TestParseMessages(t *testing.T) {
	for _, test := range []struct {
		name, input string
		responses   bool
		action      http.BodyAction
		expected    string
	}{
		{
			name:     "header order, case and whitespace",
			input:    "GET /a?b HTTP/1.1\r\nb:  1 \r\nA:2\r\nb:\r\n\r\n",
			expected: "<GET /a?b 1.1 [b 1 A 2 b ]||>",
		},
		{
			name:     "pipelined requests",
			input:    "POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nab\r\nGET / HTTP/1.0\r\n\r\n",
			expected: "<POST / 1.1 [Content-Length 2]|ab|><GET / 1.0 [] close||>",
		},
		{
			name:     "chunks, extensions and trailers",
			input:    "PUT / HTTP/1.1\r\nTransfer-Encoding: gzip, Chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n",
			expected: "<PUT / 1.1 [Transfer-Encoding gzip, Chunked]|abc|T,1>",
		},
		{
			name:     "keep-alive in HTTP/1.0",
			input:    "GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n",
			expected: "<GET / 1.0 [Connection Keep-Alive]||>",
		},
		{
			name:     "upgrade request",
			input:    "GET / HTTP/1.1\r\nConnection: a, upgrade\r\nUpgrade: b\r\n\r\n",
			expected: "<GET / 1.1 [Connection a, upgrade Upgrade b] upgrade||>",
		},
		{
			name:      "body until the end of the input",
			input:     "HTTP/1.1 200 OK\r\n\r\nab",
			responses: true,
			expected:  "<200 OK 1.1 [] close|ab|>",
		},
		{
			name:      "statuses without a body",
			input:     "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 304 Not Modified\r\nContent-Length: 2\r\n\r\n",
			responses: true,
			expected:  "<100 Continue 1.1 []||><304 Not Modified 1.1 [Content-Length 2]||>",
		},
		{
			name:      "response to HEAD",
			input:     "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n",
			responses: true,
			action:    http.SkipBody,
			expected:  "<200 OK 1.1 [Content-Length 2]||>",
		},
	} {
		for chunkSize := 1; chunkSize <= len(test.input); chunkSize++ {
			actual, err := parseInChunks(test.input, chunkSize, test.responses, test.action)
			if err != nil || actual != test.expected {
				t.Errorf("%s, in chunks of %d: actual %q, %v, expected %q", test.name, chunkSize, actual, err, test.expected)
				break
			}
		}
	}
}

// The expected codes are those of the HTTPParser in Node 26.
func TestParseErrors(t *testing.T) {
	for _, test := range []struct {
		name, input  string
		responses    bool
		expectedCode string
	}{
		{"unknown method", "FETCH / HTTP/1.1\r\n\r\n", false, "HPE_INVALID_METHOD"},
		{"control character in the target", "GET /\u0001 HTTP/1.1\r\n\r\n", false, "HPE_INVALID_URL"},
		{"unknown version", "GET / HTTP/1.2\r\n\r\n", false, "HPE_INVALID_VERSION"},
		{"space in a header name", "GET / HTTP/1.1\r\nA b: 1\r\n\r\n", false, "HPE_INVALID_HEADER_TOKEN"},
		{"control character in a header value", "GET / HTTP/1.1\r\nA: \u0001\r\n\r\n", false, "HPE_INVALID_HEADER_TOKEN"},
		{"LF without CR", "GET / HTTP/1.1\r\nA: 1\n\r\n", false, "HPE_CR_EXPECTED"},
		{"duplicate length", "GET / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 1\r\n\r\n", false, "HPE_UNEXPECTED_CONTENT_LENGTH"},
		{"negative length", "GET / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", false, "HPE_INVALID_CONTENT_LENGTH"},
		{"length and chunked", "GET / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", false, "HPE_INVALID_TRANSFER_ENCODING"},
		{"request coding other than chunked", "GET / HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n", false, "HPE_INVALID_TRANSFER_ENCODING"},
		{"invalid chunk size", "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nx\r\n", false, "HPE_INVALID_CHUNK_SIZE"},
		{"chunk longer than its size", "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nab\r\n", false, "HPE_STRICT"},
		{"request after close", "GET / HTTP/1.1\r\nConnection: close\r\n\r\nGET", false, "HPE_CLOSED_CONNECTION"},
		{"truncated body", "GET / HTTP/1.1\r\nContent-Length: 2\r\n\r\na", false, "HPE_INVALID_EOF_STATE"},
		{"other protocol", "SSH-2.0", true, "HPE_INVALID_CONSTANT"},
		{"two-digit status", "HTTP/1.1 20 OK\r\n\r\n", true, "HPE_INVALID_STATUS"},
	} {
		_, err := parseInChunks(test.input, len(test.input), test.responses, http.ReadBody)
		if err == nil || err.Code != test.expectedCode {
			t.Errorf("%s: error %#v, expected the code %s", test.name, err, test.expectedCode)
		}
	}
}

func TestHeadSizeLimit(t *testing.T) {
	_, err := parseInChunks("GET / HTTP/1.1\r\nA: "+strings.Repeat("a", maxHeaderSize), 10, false, http.ReadBody)
	if err == nil || err.Code != "HPE_HEADER_OVERFLOW" {
		t.Errorf("error %#v, expected the code HPE_HEADER_OVERFLOW", err)
	}
}

func TestUpgradeStopsParsing(t *testing.T) {
	const head = "CONNECT example.com:443 HTTP/1.1\r\n\r\n"
	parser := http.Parser{Handler: &recorder{action: http.Upgrade}}
	consumed, err := parser.Execute([]byte(head + "other protocol"))
	if err != nil || consumed != len(head) {
		t.Errorf("Execute = %d, %v, expected %d", consumed, err, len(head))
	}
}

// FuzzParser checks that how the input is split never changes what is parsed.
func FuzzParser(f *testing.F) {
	f.Add([]byte("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a\r\nab\r\n0\r\nT: 1\r\n\r\nGET /b HTTP/1.0\r\n\r\n"), uint8(0), false)
	f.Add([]byte("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nabHTTP/1.0 200\r\n\r\nrest"), uint8(2), true)
	f.Add([]byte("GET / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"), uint8(4), false)
	f.Fuzz(func(t *testing.T, input []byte, size uint8, responses bool) {
		whole, wholeErr := parseInChunks(string(input), len(input)+1, responses, http.ReadBody)
		split, splitErr := parseInChunks(string(input), int(size)+1, responses, http.ReadBody)
		if whole != split || (wholeErr == nil) != (splitErr == nil) {
			t.Errorf("whole: %q, %v\nsplit: %q, %v", whole, wholeErr, split, splitErr)
		}
	})
}
