package errs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/vfs"
)

// Errno is one of libuv's error codes.
type Errno struct {
	Number        syscall.Errno
	Code, Message string
}

// Errnos lists the system errors that have a libuv name.
var Errnos = []Errno{
	{syscall.E2BIG, "E2BIG", "argument list too long"},
	{syscall.EACCES, "EACCES", "permission denied"},
	{syscall.EADDRINUSE, "EADDRINUSE", "address already in use"},
	{syscall.EADDRNOTAVAIL, "EADDRNOTAVAIL", "address not available"},
	{syscall.EAFNOSUPPORT, "EAFNOSUPPORT", "address family not supported"},
	{syscall.EAGAIN, "EAGAIN", "resource temporarily unavailable"},
	{syscall.EALREADY, "EALREADY", "connection already in progress"},
	{syscall.EBADF, "EBADF", "bad file descriptor"},
	{syscall.EBUSY, "EBUSY", "resource busy or locked"},
	{syscall.ECANCELED, "ECANCELED", "operation canceled"},
	{syscall.ECONNABORTED, "ECONNABORTED", "software caused connection abort"},
	{syscall.ECONNREFUSED, "ECONNREFUSED", "connection refused"},
	{syscall.ECONNRESET, "ECONNRESET", "connection reset by peer"},
	{syscall.EEXIST, "EEXIST", "file already exists"},
	{syscall.EFBIG, "EFBIG", "file too large"},
	{syscall.EHOSTUNREACH, "EHOSTUNREACH", "host is unreachable"},
	{syscall.EINTR, "EINTR", "interrupted system call"},
	{syscall.EINVAL, "EINVAL", "invalid argument"},
	{syscall.EIO, "EIO", "i/o error"},
	{syscall.EISCONN, "EISCONN", "socket is already connected"},
	{syscall.EISDIR, "EISDIR", "illegal operation on a directory"},
	{syscall.ELOOP, "ELOOP", "too many symbolic links encountered"},
	{syscall.EMFILE, "EMFILE", "too many open files"},
	{syscall.EMLINK, "EMLINK", "too many links"},
	{syscall.EMSGSIZE, "EMSGSIZE", "message too long"},
	{syscall.ENAMETOOLONG, "ENAMETOOLONG", "name too long"},
	{syscall.ENETDOWN, "ENETDOWN", "network is down"},
	{syscall.ENETUNREACH, "ENETUNREACH", "network is unreachable"},
	{syscall.ENFILE, "ENFILE", "file table overflow"},
	{syscall.ENOBUFS, "ENOBUFS", "no buffer space available"},
	{syscall.ENODEV, "ENODEV", "no such device"},
	{syscall.ENOENT, "ENOENT", "no such file or directory"},
	{syscall.ENOEXEC, "ENOEXEC", "exec format error"},
	{syscall.ENOMEM, "ENOMEM", "not enough memory"},
	{syscall.ENOSPC, "ENOSPC", "no space left on device"},
	{syscall.ENOSYS, "ENOSYS", "function not implemented"},
	{syscall.ENOTCONN, "ENOTCONN", "socket is not connected"},
	{syscall.ENOTDIR, "ENOTDIR", "not a directory"},
	{syscall.ENOTEMPTY, "ENOTEMPTY", "directory not empty"},
	{syscall.ENOTSOCK, "ENOTSOCK", "socket operation on non-socket"},
	{syscall.ENOTSUP, "ENOTSUP", "operation not supported on socket"},
	{syscall.ENOTTY, "ENOTTY", "inappropriate ioctl for device"},
	{syscall.ENXIO, "ENXIO", "no such device or address"},
	{syscall.EPERM, "EPERM", "operation not permitted"},
	{syscall.EPIPE, "EPIPE", "broken pipe"},
	{syscall.ERANGE, "ERANGE", "result too large"},
	{syscall.EROFS, "EROFS", "read-only file system"},
	{syscall.ESPIPE, "ESPIPE", "invalid seek"},
	{syscall.ESRCH, "ESRCH", "no such process"},
	{syscall.ETIMEDOUT, "ETIMEDOUT", "connection timed out"},
	{syscall.ETXTBSY, "ETXTBSY", "text file is busy"},
	{syscall.EXDEV, "EXDEV", "cross-device link not permitted"},
}

// portableErrors maps Go's platform-independent errors to error numbers.
var portableErrors = []struct {
	err    error
	number syscall.Errno
}{
	{fs.ErrNotExist, syscall.ENOENT},
	{fs.ErrExist, syscall.EEXIST},
	{fs.ErrPermission, syscall.EACCES},
	{fs.ErrInvalid, syscall.EINVAL},
	{fs.ErrClosed, syscall.EBADF},
	{os.ErrDeadlineExceeded, syscall.ETIMEDOUT},
	{io.ErrClosedPipe, syscall.EPIPE},
}

// ToErrno returns the libuv error for err. If there is none, it returns UNKNOWN with the message of err.
func ToErrno(err error) Errno {
	if denied, ok := errors.AsType[vfs.AccessDenied](err); ok {
		return Errno{syscall.EACCES, "EACCES", string(denied)}
	}
	number, _ := errors.AsType[syscall.Errno](err)
	if index := slices.IndexFunc(Errnos, func(errno Errno) bool { return errno.Number == number }); index >= 0 {
		return Errnos[index]
	}
	for _, row := range portableErrors {
		if errors.Is(err, row.err) {
			return ToErrno(row.number)
		}
	}
	const unknown = 4094
	return Errno{unknown, "UNKNOWN", err.Error()}
}

// NewSystemError creates the error of a failed file system call, such as "ENOENT: no such file or directory, open 'a'". paths holds up
// to two paths, which become its path and dest properties.
func NewSystemError(vm *engine.VM, err error, syscall string, paths ...string) *goja.Object {
	errno := ToErrno(err)
	message := errno.Code + ": " + errno.Message + ", " + syscall
	if len(paths) > 0 {
		message += " '" + strings.Join(paths, "' -> '") + "'"
	}
	object := errno.NewError(vm, syscall, message)
	for i, path := range paths {
		ecma.Define(object, []string{"path", "dest"}[i], vm.ToValue(path))
	}
	return object
}

// NewError creates an Error with message, and the properties errno, code and syscall.
func (e Errno) NewError(vm *engine.VM, syscall, message string) *goja.Object {
	object := vm.NewError("Error", "", "%s", message)
	ecma.Define(object, "errno", vm.ToValue(-int(e.Number)))
	ecma.Define(object, "code", vm.ToValue(e.Code))
	ecma.Define(object, "syscall", vm.ToValue(syscall))
	return object
}
