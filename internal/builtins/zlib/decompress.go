package zlib

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/andybalholm/brotli"

	"github.com/cloche/cloche/internal/loop"
)

// chunkSize is the maximum size of an output chunk. It lets the consumer stop before a small input expands to exhaust memory.
const chunkSize = 32 << 10

const gzipMagic = 0x1f

// NewReader returns a reader that decompresses input, and reads nothing before its first Read. In addition to the formats of openCodec
// it accepts "deflate-any", which is HTTP's deflate with or without the zlib header.
func NewReader(format string, input io.Reader, dictionary []byte) io.Reader {
	return &decompressReader{format: format, input: bufio.NewReader(input), dictionary: dictionary}
}

type decompressReader struct {
	format     string
	input      *bufio.Reader
	dictionary []byte
	// member reads the current gzip member, or the entire stream of another format.
	member        io.Reader
	hasReadMember bool
}

func (r *decompressReader) Read(p []byte) (size int, err error) {
	for size == 0 && err == nil {
		if r.member == nil {
			r.member, err = r.openMember()
			if err != nil {
				r.member = nil
				return 0, err
			}
		}
		size, err = r.member.Read(p)
		if errors.Is(err, io.EOF) && r.format == "gzip" {
			r.member = nil
			r.hasReadMember = true
			err = nil
		}
	}
	return size, err
}

// openMember detects the format if necessary, and returns a reader for the next member.
func (r *decompressReader) openMember() (io.Reader, error) {
	first, err := r.input.Peek(1)
	switch {
	case r.hasReadMember && (errors.Is(err, io.EOF) || err == nil && first[0] != gzipMagic):
		return nil, io.EOF // As in zlib, trailing data after the last member is ignored.
	case errors.Is(err, io.EOF):
		return nil, io.ErrUnexpectedEOF
	case err != nil:
		return nil, err
	case r.format == "unzip" && first[0] == gzipMagic:
		r.format = "gzip"
	case r.format == "deflate-any" && first[0]&0x0f != 8:
		r.format = "deflate-raw"
	}
	switch r.format {
	case "gzip":
		if first[0] != gzipMagic {
			return nil, gzip.ErrHeader
		}
		member, err := gzip.NewReader(r.input)
		if err == nil {
			member.Multistream(false)
		}
		return member, err
	case "deflate-raw":
		return flate.NewReaderDict(r.input, r.dictionary), nil
	case "brotli":
		return brotli.NewReader(r.input), nil
	default:
		return zlib.NewReaderDict(r.input, r.dictionary)
	}
}

// decompressor adapts Go's readers, which pull their input, to a codec, to which input is pushed. The reader runs in a coroutine that
// is suspended after each output chunk and when the input is exhausted.
type decompressor struct {
	input  []byte
	mode   string
	pause  func([]byte, error) bool
	resume func() ([]byte, error, bool)
	handle *loop.Handle
}

func newDecompressor(eventLoop *loop.Loop, format string, dictionary []byte) *decompressor {
	d := &decompressor{}
	resume, stop := iter.Pull2(func(yield func([]byte, error) bool) {
		d.pause = yield
		output := NewReader(format, d, dictionary)
		chunk := make([]byte, chunkSize)
		for {
			size, err := output.Read(chunk)
			if size > 0 && !yield(slices.Clone(chunk[:size]), nil) {
				return
			}
			if err != nil {
				if !errors.Is(err, io.EOF) && (d.mode != "stop" || !errors.Is(err, io.ErrUnexpectedEOF)) {
					yield(nil, err)
				}
				return
			}
		}
	})
	d.resume = resume
	d.handle = eventLoop.OpenHandle("Zlib", stop)
	d.handle.SetRef(false)
	return d
}

func (d *decompressor) Read(p []byte) (int, error) {
	for len(d.input) == 0 {
		if d.mode == "finish" || d.mode == "stop" {
			return 0, io.EOF
		}
		if !d.pause(nil, nil) {
			return 0, io.ErrClosedPipe
		}
	}
	size := copy(p, d.input)
	d.input = d.input[size:]
	return size, nil
}

func (d *decompressor) write(data []byte, mode string) {
	if !d.handle.IsClosed() {
		d.input = append(d.input, data...)
		d.mode = mode
	}
}

func (d *decompressor) readChunk() ([]byte, error) {
	data, err, running := d.resume()
	if err != nil || !running {
		d.close()
	}
	return data, err
}

func (d *decompressor) close() { d.handle.Close() }
