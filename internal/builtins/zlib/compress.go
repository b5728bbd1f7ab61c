package zlib

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"

	"github.com/andybalholm/brotli"

	"github.com/cloche/cloche/internal/ecma"
)

// compressor is the codec that compresses. It writes to memory, so its writes cannot fail.
type compressor struct {
	output bytes.Buffer
	writer interface {
		io.WriteCloser
		Flush() error
	}
}

func newCompressor(format string, level int, dictionary []byte) *compressor {
	c := &compressor{}
	var err error
	switch format {
	case "gzip":
		const gzipOSUnix = 3
		var writer *gzip.Writer
		writer, err = gzip.NewWriterLevel(&c.output, level)
		if err == nil {
			writer.OS = gzipOSUnix
			c.writer = writer
		}
	case "deflate":
		c.writer, err = zlib.NewWriterLevelDict(&c.output, level, dictionary)
	case "deflate-raw":
		c.writer, err = flate.NewWriterDict(&c.output, level, dictionary)
	default:
		c.writer = brotli.NewWriterLevel(&c.output, level)
	}
	ecma.Must(err)
	return c
}

func (c *compressor) write(data []byte, mode string) {
	if c.writer == nil {
		return
	}
	_, _ = c.writer.Write(data)
	switch mode {
	case "flush", "stop":
		_ = c.writer.Flush()
	case "finish":
		c.writer.Close()
		c.close()
	}
}

func (c *compressor) readChunk() ([]byte, error) {
	defer c.output.Reset()
	return bytes.Clone(c.output.Bytes()), nil
}

func (c *compressor) close() { c.writer = nil }
