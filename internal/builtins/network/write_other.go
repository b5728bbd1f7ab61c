//go:build !unix

package network

import "io"

func tryWrite(io.Writer, []byte) int { return 0 }
