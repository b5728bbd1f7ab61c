package http

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// defaultMaxHeaderSize is Node's default limit on the size of a message's head, in bytes.
const defaultMaxHeaderSize = 16 << 10

// ParseError reports a malformed message.
type ParseError struct {
	// Code is llhttp's error code, such as HPE_INVALID_METHOD.
	Code, Reason string
}

func (e *ParseError) Error() string { return "Parse Error: " + e.Reason }

// BodyAction is a handler's instruction for the bytes that follow a head.
type BodyAction int

// The values are llhttp's.
const (
	// ReadBody parses the body as the headers specify.
	ReadBody BodyAction = iota
	// SkipBody parses no body, as for the response to a HEAD request.
	SkipBody
	// Upgrade ends the message and stops parsing, because another protocol follows.
	Upgrade
)

// MessageHandler receives the parts of each message in order.
type MessageHandler interface {
	Begin()
	Head(head *Head) BodyAction
	// Body receives a subslice of the data passed to Execute.
	Body(data []byte)
	// End receives the trailers, as alternating names and values.
	End(trailers []string)
}

type parserState int

const (
	stateIdle parserState = iota
	stateStartLine
	stateHeaders
	stateFixedLengthBody
	stateBodyUntilEOF
	stateChunkSize
	stateChunkData
	stateChunkEnd
	stateTrailers
	stateClosed
)

// Parser is an incremental parser for a sequence of HTTP/1 requests or responses, with the strictness and error codes of Node's llhttp.
// After an error, every call returns that error.
//
// net/http's parser cannot be used: it pulls from a blocking reader, and preserves neither the order nor the case of headers.
type Parser struct {
	Handler   MessageHandler
	Responses bool
	// MaxHeaderSize limits the head, the trailers and each chunk-size line. Zero means defaultMaxHeaderSize.
	MaxHeaderSize int

	state parserState
	// partialLine buffers a line whose terminator has not been received.
	partialLine []byte
	// lineBytes is the size that is compared with MaxHeaderSize.
	lineBytes      int
	head           *Head
	trailerFields  []string
	remainingBytes uint64
	upgrading      bool
	err            *ParseError
}

// Execute parses data and returns the number of bytes consumed, which is less than len(data) only after an error or an upgrade.
func (p *Parser) Execute(data []byte) (int, *ParseError) {
	consumed := 0
	for consumed < len(data) && p.err == nil {
		consumed += p.parseNext(data[consumed:])
		if p.upgrading && p.state == stateIdle {
			p.upgrading = false
			break
		}
	}
	return consumed, p.err
}

// Finish signals the end of the input. That completes a response without a declared length, and is an error inside any other message.
func (p *Parser) Finish() *ParseError {
	if p.err == nil && p.state == stateBodyUntilEOF {
		p.endMessage()
	} else if p.err == nil && p.state != stateIdle && p.state != stateClosed {
		p.err = &ParseError{"HPE_INVALID_EOF_STATE", "Invalid EOF state"}
	}
	return p.err
}

func (p *Parser) parseNext(data []byte) (consumed int) {
	switch p.state {
	case stateIdle, stateClosed:
		if data[0] == '\r' || data[0] == '\n' {
			return 1
		}
		if p.state == stateClosed {
			p.err = &ParseError{"HPE_CLOSED_CONNECTION", "Data after `Connection: close`"}
			return 0
		}
		p.state = stateStartLine
		p.head = &Head{}
		p.trailerFields = nil
		p.lineBytes = 0
		p.Handler.Begin()
		return 0
	case stateBodyUntilEOF:
		p.Handler.Body(data)
		return len(data)
	case stateFixedLengthBody, stateChunkData:
		return p.readBody(data)
	default:
		return p.readLine(data)
	}
}

func (p *Parser) readBody(data []byte) int {
	data = data[:min(uint64(len(data)), p.remainingBytes)]
	p.remainingBytes -= uint64(len(data))
	last := p.remainingBytes == 0 && p.state == stateFixedLengthBody
	if p.remainingBytes == 0 && p.state == stateChunkData {
		p.state = stateChunkEnd
	}
	p.Handler.Body(data)
	if last {
		p.endMessage()
	}
	return len(data)
}

func (p *Parser) readLine(data []byte) (consumed int) {
	line, _, complete := bytes.Cut(data, []byte{'\n'})
	p.lineBytes += len(line)
	if p.lineBytes > cmp.Or(p.MaxHeaderSize, defaultMaxHeaderSize) {
		p.err = &ParseError{"HPE_HEADER_OVERFLOW", "Header overflow"}
		return 0
	}
	consumed = len(line)
	if len(p.partialLine) > 0 || !complete {
		p.partialLine = append(p.partialLine, line...)
		line = p.partialLine
	}
	if p.state == stateStartLine {
		// Fail early, because a peer that speaks another protocol may never send a line terminator.
		p.err = validateStartLinePrefix(line, p.Responses)
		if p.err != nil {
			return 0
		}
	}
	if !complete {
		return consumed
	}
	text, ok := strings.CutSuffix(string(line), "\r")
	p.partialLine = p.partialLine[:0]
	if !ok {
		p.err = &ParseError{"HPE_CR_EXPECTED", "Missing expected CR"}
		return consumed + 1
	}
	if err := p.parseLine(text); err != nil {
		p.err = err
	}
	return consumed + 1
}

func (p *Parser) parseLine(line string) *ParseError {
	switch {
	case p.state == stateStartLine && p.Responses:
		p.state = stateHeaders
		return p.head.parseStatusLine(line)
	case p.state == stateStartLine:
		p.state = stateHeaders
		return p.head.parseRequestLine(line)
	case p.state == stateChunkSize:
		return p.parseChunkSize(line)
	case p.state == stateChunkEnd && line != "":
		return &ParseError{"HPE_STRICT", "Expected LF after chunk data"}
	case p.state == stateChunkEnd:
		p.state = stateChunkSize
		p.lineBytes = 0
	case p.state == stateHeaders && line == "":
		return p.endHead()
	case p.state == stateHeaders:
		return p.head.parseHeader(line)
	case line == "":
		p.endMessage()
	default:
		name, value, err := parseField(line)
		p.trailerFields = append(p.trailerFields, name, value)
		return err
	}
	return nil
}

func (p *Parser) parseChunkSize(line string) *ParseError {
	digits, extensions, _ := strings.Cut(line, ";")
	size, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || !httpguts.ValidHeaderFieldValue(extensions) {
		return &ParseError{"HPE_INVALID_CHUNK_SIZE", "Invalid character in chunk size"}
	}
	p.state = stateChunkData
	p.remainingBytes = size
	p.lineBytes = 0
	if size == 0 {
		p.state = stateTrailers
	}
	return nil
}

// endHead determines the body's length (RFC 9112, section 6.3) and calls the handler.
func (p *Parser) endHead() *ParseError {
	head := p.head
	next, err := head.finalize(p.Responses)
	if err != nil {
		return err
	}
	// Update the state first, because the handler panics if a JavaScript callback throws.
	p.state = next
	p.remainingBytes = head.contentLength
	p.lineBytes = 0
	action := p.Handler.Head(head)
	p.upgrading = action == Upgrade
	if action != ReadBody || next == stateIdle {
		p.endMessage()
	}
	return nil
}

func (p *Parser) endMessage() {
	p.state = stateIdle
	if !p.head.KeepAlive && !p.upgrading && !p.Responses {
		p.state = stateClosed
	}
	p.Handler.End(p.trailerFields)
}
