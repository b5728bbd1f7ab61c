package errs_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"
	"testing"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/vfs"
)

func TestToErrno(t *testing.T) {
	for _, test := range []struct {
		err                           error
		expectedCode, expectedMessage string
	}{
		{syscall.ENOTDIR, "ENOTDIR", "not a directory"},
		{&fs.PathError{Op: "open", Path: "a", Err: syscall.EROFS}, "EROFS", "read-only file system"},
		{fmt.Errorf("wrapped: %w", fs.ErrNotExist), "ENOENT", "no such file or directory"},
		{io.ErrClosedPipe, "EPIPE", "broken pipe"},
		{vfs.AccessDenied("no grant"), "EACCES", "no grant"},
		{errors.New("other"), "UNKNOWN", "other"},
	} {
		actual := errs.ToErrno(test.err)
		if actual.Code != test.expectedCode || actual.Message != test.expectedMessage {
			t.Errorf("ToErrno(%v) = %s %q, expected %s %q", test.err, actual.Code, actual.Message, test.expectedCode, test.expectedMessage)
		}
	}
}
