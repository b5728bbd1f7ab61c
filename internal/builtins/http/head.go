package http

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// RequestMethods lists the supported methods in llhttp's order.
var RequestMethods = []string{
	"DELETE", "GET", "HEAD", "POST", "PUT", "CONNECT", "OPTIONS", "TRACE", "COPY", "LOCK", "MKCOL", "MOVE", "PROPFIND",
	"PROPPATCH", "SEARCH", "UNLOCK", "BIND", "REBIND", "UNBIND", "ACL", "REPORT", "MKACTIVITY", "CHECKOUT", "MERGE",
	"M-SEARCH", "NOTIFY", "SUBSCRIBE", "UNSUBSCRIBE", "PATCH", "PURGE", "MKCALENDAR", "LINK", "UNLINK", "SOURCE", "QUERY",
}

// Head is a message's start line and headers. Its strings hold raw bytes, not UTF-8.
type Head struct {
	Major, Minor int
	// Method is an index into RequestMethods. Method and Target are set for a request, Status and Reason for a response.
	Method int
	Target string
	Status int
	Reason string
	// Headers alternates names and values.
	Headers []string
	// Upgrade reports whether the message requests or accepts a protocol switch.
	Upgrade   bool
	KeepAlive bool

	contentLength                                    uint64
	hasContentLength, hasTransferEncoding, isChunked bool
	hasUpgradeHeader                                 bool
	connectionValues                                 []string
}

var (
	errInvalidMethod = &ParseError{"HPE_INVALID_METHOD", "Invalid method encountered"}
	errNotHTTP       = &ParseError{"HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/"}
)

// validateStartLinePrefix returns an error if line cannot be the beginning of a start line.
func validateStartLinePrefix(line []byte, response bool) *ParseError {
	matchesPrefix := func(start string) bool {
		size := min(len(line), len(start))
		return string(line[:size]) == start[:size]
	}
	switch {
	case response && !matchesPrefix("HTTP/"):
		return errNotHTTP
	case !response && !slices.ContainsFunc(RequestMethods, matchesPrefix):
		return errInvalidMethod
	}
	return nil
}

func (h *Head) parseRequestLine(line string) *ParseError {
	method, rest, _ := strings.Cut(line, " ")
	target, version, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	h.Method = slices.Index(RequestMethods, method)
	h.Target = target
	if h.Method < 0 {
		return errInvalidMethod
	}
	if target == "" || strings.ContainsFunc(target, func(r rune) bool { return r < ' ' || r == 0x7f }) ||
		target[0] != '/' && target != "*" && method != "CONNECT" && !strings.Contains(target, "://") {
		return &ParseError{"HPE_INVALID_URL", "Invalid characters in url"}
	}
	return h.parseVersion(version)
}

func (h *Head) parseStatusLine(line string) *ParseError {
	version, rest, _ := strings.Cut(line, " ")
	code, reason, _ := strings.Cut(rest, " ")
	if err := h.parseVersion(version); err != nil {
		return err
	}
	status, err := strconv.ParseUint(code, 10, 16)
	if err != nil || len(code) != 3 || strings.Contains(reason, "\r") {
		return &ParseError{"HPE_INVALID_STATUS", "Invalid status code"}
	}
	h.Status = int(status)
	h.Reason = reason
	return nil
}

func (h *Head) parseVersion(text string) *ParseError {
	switch version, ok := strings.CutPrefix(text, "HTTP/"); {
	case !ok:
		return errNotHTTP
	case version != "1.1" && version != "1.0" && version != "2.0" && version != "0.9":
		return &ParseError{"HPE_INVALID_VERSION", "Invalid HTTP version"}
	default:
		h.Major = int(version[0] - '0')
		h.Minor = int(version[2] - '0')
		return nil
	}
}

// parseField parses a header or trailer line.
func parseField(line string) (name, value string, err *ParseError) {
	name, value, ok := strings.Cut(line, ":")
	if !ok || !httpguts.ValidHeaderFieldName(name) {
		return "", "", &ParseError{"HPE_INVALID_HEADER_TOKEN", "Invalid header token"}
	}
	if !httpguts.ValidHeaderFieldValue(value) {
		return "", "", &ParseError{"HPE_INVALID_HEADER_TOKEN", "Invalid header value char"}
	}
	return name, strings.Trim(value, " \t"), nil
}

func (h *Head) parseHeader(line string) *ParseError {
	name, value, err := parseField(line)
	if err != nil {
		return err
	}
	h.Headers = append(h.Headers, name, value)
	switch {
	case strings.EqualFold(name, "content-length"):
		if h.hasContentLength {
			return &ParseError{"HPE_UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length"}
		}
		length, err := strconv.ParseUint(value, 10, 64)
		if err != nil {
			return &ParseError{"HPE_INVALID_CONTENT_LENGTH", "Invalid character in Content-Length"}
		}
		h.contentLength = length
		h.hasContentLength = true
	case strings.EqualFold(name, "transfer-encoding"):
		last := value[strings.LastIndexByte(value, ',')+1:]
		h.hasTransferEncoding = true
		h.isChunked = strings.EqualFold(strings.TrimLeft(last, " \t"), "chunked")
	case strings.EqualFold(name, "connection"), strings.EqualFold(name, "proxy-connection"):
		h.connectionValues = append(h.connectionValues, value)
	case strings.EqualFold(name, "upgrade"):
		h.hasUpgradeHeader = true
	}
	return nil
}

// finalize validates the framing headers, and sets Upgrade and KeepAlive. It returns the state in which the body is parsed, or
// stateIdle if there is no body.
func (h *Head) finalize(response bool) (next parserState, err *ParseError) {
	switch {
	case h.hasContentLength && h.hasTransferEncoding:
		return 0, &ParseError{"HPE_INVALID_TRANSFER_ENCODING", "Transfer-Encoding can't be present with Content-Length"}
	case h.hasTransferEncoding && !h.isChunked && !response:
		return 0, &ParseError{"HPE_INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`"}
	case response && (h.Status < 200 || h.Status == 204 || h.Status == 304):
		next = stateIdle
	case h.isChunked:
		next = stateChunkSize
	case h.contentLength > 0:
		next = stateFixedLengthBody
	case response && !h.hasContentLength:
		next = stateBodyUntilEOF
	}
	hasConnectionToken := func(token string) bool { return httpguts.HeaderValuesContainsToken(h.connectionValues, token) }
	h.Upgrade = h.hasUpgradeHeader && hasConnectionToken("upgrade")
	if response {
		h.Upgrade = h.Upgrade && h.Status == 101
	} else if RequestMethods[h.Method] == "CONNECT" {
		h.Upgrade = true
	}
	h.KeepAlive = next != stateBodyUntilEOF && !hasConnectionToken("close") && (h.Major > 0 && h.Minor > 0 || hasConnectionToken("keep-alive"))
	return next, nil
}
