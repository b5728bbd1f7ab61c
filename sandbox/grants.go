package sandbox

import (
	"cmp"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// Grants list the external resources that a realm may access. The zero value grants none.
type Grants struct {
	// Read and Write list files and directories on the disk. Write implies read access.
	// A path cannot escape from them through `..` or a symbolic link.
	Read, Write []string
	// Disk grants read and write access to the whole disk.
	Disk bool
	// Hosts lists the addresses that the realm may connect to or listen on, each as "host" or "host:port". "*" matches any.
	Hosts []string
	// Subprocesses lets the realm start programs, which the other grants do not restrict.
	Subprocesses bool
}

// GrantAll returns the grants that a Node process has.
func GrantAll() Grants {
	return Grants{Disk: true, Hosts: []string{"*"}, Subprocesses: true}
}

func (g Grants) allowsHost(host string, port int) bool {
	address := net.JoinHostPort(host, strconv.Itoa(port))
	return slices.ContainsFunc(g.Hosts, func(granted string) bool {
		return granted == "*" || strings.EqualFold(granted, host) || strings.EqualFold(granted, address)
	})
}

// openFileSystem returns the realm's file system, and its working directory in that file system.
func (o Options) openFileSystem() (files vfs.FS, dir string, err error) {
	root := string(filepath.Separator)
	switch grants := o.Grants; {
	case !grants.Disk && len(grants.Read)+len(grants.Write) == 0:
		if o.FS == nil {
			return vfs.None(), filepath.Join(root, o.Dir), nil
		}
		return vfs.FromFS(o.FS), filepath.Join(root, o.Dir), nil
	case o.FS != nil:
		return nil, "", errors.New("sandbox: Options.FS cannot be combined with Grants.Disk, Grants.Read or Grants.Write")
	case grants.Disk:
		files = vfs.Disk()
	default:
		files, err = vfs.Grant(grants.Read, grants.Write)
		if err != nil {
			return nil, "", err
		}
	}
	dir, err = filepath.Abs(cmp.Or(o.Dir, "."))
	return files, dir, err
}
