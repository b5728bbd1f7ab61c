package fs

import (
	"os"
	"strings"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// copyFileExclusive is fs.constants.COPYFILE_EXCL.
const copyFileExclusive = 1

var constantsSlot = engine.NewRealmSlot[*goja.Object]()

// getConstants returns fs.constants, which node:fs and node:fs/promises share.
func getConstants(h *builtins.Host) goja.Value {
	return constantsSlot.GetOrCreate(h.VM, func() *goja.Object {
		object := h.NewRecord("F_OK", 0, "R_OK", 4, "W_OK", 2, "X_OK", 1, "S_IFMT", 0o170000,
			"O_RDONLY", os.O_RDONLY, "O_WRONLY", os.O_WRONLY, "O_RDWR", os.O_RDWR, "O_CREAT", os.O_CREATE,
			"O_EXCL", os.O_EXCL, "O_TRUNC", os.O_TRUNC, "O_APPEND", os.O_APPEND, "O_SYNC", os.O_SYNC,
			"O_NOCTTY", syscall.O_NOCTTY, "O_NONBLOCK", syscall.O_NONBLOCK,
			"COPYFILE_EXCL", copyFileExclusive, "COPYFILE_FICLONE", 2, "COPYFILE_FICLONE_FORCE", 4)
		for _, t := range fileTypes {
			ecma.Define(object, "S_IF"+t.name, h.ToValue(t.bits))
		}
		for i, name := range strings.Fields("UNKNOWN FILE DIR LINK FIFO SOCKET CHAR BLOCK") {
			ecma.Define(object, "UV_DIRENT_"+name, h.ToValue(i))
		}
		for i, owner := range []string{"OTH", "GRP", "USR"} {
			ecma.Define(object, "S_IRWX"+owner[:1], h.ToValue(7<<(3*i)))
			for j, permission := range []string{"X", "W", "R"} {
				ecma.Define(object, "S_I"+permission+owner, h.ToValue(1<<(3*i+j)))
			}
		}
		ecma.Must(object.SetPrototype(nil))
		return object
	})
}
