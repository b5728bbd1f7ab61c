package network

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/vfs"
)

// libuv's numbers for the failures of getaddrinfo.
const (
	errnoAgain  = 3001
	errnoNoName = 3008
)

// NewSystemError creates Node's error for a failed network call, such as "connect ECONNREFUSED 127.0.0.1:80". address is the zero
// value if the call has none.
func NewSystemError(vm *engine.VM, err error, syscall string, address Address) *goja.Object {
	errno := errs.ToErrno(err)
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		syscall = "getaddrinfo"
		errno = errs.Errno{Number: errnoAgain, Code: "EAI_AGAIN"}
		if lookup.IsNotFound {
			errno = errs.Errno{Number: errnoNoName, Code: "ENOTFOUND"}
		}
	} else if failed, ok := errors.AsType[*net.OpError](err); ok && address.Host != "" {
		if attempted, ok := failed.Addr.(*net.TCPAddr); ok {
			address.Host = attempted.IP.String()
		}
	}

	target := cmp.Or(address.Path, address.Host)
	message := syscall + " " + errno.Code
	if syscall == "listen" || errno.Code == "UNKNOWN" || errors.As(err, new(vfs.AccessDenied)) {
		message += ": " + errno.Message
	}
	if target != "" {
		message += " " + target
	}
	if address.Port > 0 && syscall != "getaddrinfo" {
		message += ":" + strconv.Itoa(address.Port)
	}

	object := engine.AttachGoError(errno.NewError(vm, syscall, message), err)
	switch {
	case syscall == "getaddrinfo":
		ecma.Define(object, "hostname", vm.ToValue(target))
	case target != "":
		ecma.Define(object, "address", vm.ToValue(target))
		if address.Port > 0 {
			ecma.Define(object, "port", vm.ToValue(address.Port))
		}
	}
	return object
}

// certificateErrors maps a verification failure to OpenSSL's code and message.
var certificateErrors = map[x509.InvalidReason][2]string{
	x509.Expired:           {"CERT_HAS_EXPIRED", "certificate has expired"},
	x509.IncompatibleUsage: {"INVALID_PURPOSE", "unsupported certificate purpose"},
}

// NewTLSError converts a handshake or verification error to an Error with OpenSSL's code.
func NewTLSError(vm *engine.VM, err error) *goja.Object {
	description := [2]string{"ERR_SSL_HANDSHAKE_FAILURE", err.Error()}
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		description = [2]string{"UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"}
		if bytes.Equal(unknown.Cert.RawIssuer, unknown.Cert.RawSubject) {
			description = [2]string{"DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"}
		}
	} else if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		description = cmp.Or(certificateErrors[invalid.Reason], [2]string{"CERT_REJECTED", err.Error()})
	} else if _, ok := errors.AsType[x509.HostnameError](err); ok {
		description[0] = "ERR_TLS_CERT_ALTNAME_INVALID"
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		description[0] = "ERR_SSL_WRONG_VERSION_NUMBER"
	} else if errors.Is(err, io.EOF) {
		description = [2]string{"ECONNRESET", "Client network socket disconnected before secure TLS connection was established"}
	}
	return engine.AttachGoError(vm.NewError("Error", description[0], "%s", description[1]), err)
}
