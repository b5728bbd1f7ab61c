//go:build !unix

package scheduler

import "io"

func makePollable(input io.Reader) io.Reader { return input }
