package fs

import (
	"io/fs"
	"path/filepath"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

func (r request) newDirent(name goja.Value, mode fs.FileMode, parent string) goja.Value {
	return r.Construct(ecma.Get(loadScript(r.Host, "entries.js"), "Dirent"), name, r.ToValue(getFileType(mode).dirent), r.ToValue(parent))
}

// listedEntry is an entry of directory. Its path is relative to the root of the listing.
type listedEntry struct {
	fs.DirEntry
	directory, path string
}

func readdir(r request) task {
	root := r.readPath(0, "path")
	encoding := r.readEncoding(1)
	recursive := r.readOption(1, "recursive").ToBoolean()
	withFileTypes := r.readOption(1, "withFileTypes").ToBoolean()
	return func(w worker) outcome {
		var listed []listedEntry
		for pending := []string{""}; len(pending) > 0; pending = pending[1:] {
			dir := root
			if pending[0] != "" {
				dir = root.join(pending[0])
				w.yield()
			}
			entries, err := w.ReadDir(dir.absolute)
			if err != nil {
				return r.toErrorOutcome(err, "scandir", dir)
			}
			for _, entry := range entries {
				relative := filepath.Join(pending[0], entry.Name())
				listed = append(listed, listedEntry{entry, dir.original, relative})
				if recursive && entry.IsDir() {
					pending = append(pending, relative)
				}
			}
		}
		return func() goja.Value {
			values := make([]goja.Value, len(listed))
			for i, entry := range listed {
				if withFileTypes {
					values[i] = r.newDirent(r.encodeName(entry.Name(), encoding), entry.Type(), entry.directory)
				} else {
					values[i] = r.encodeName(entry.path, encoding)
				}
			}
			return ecma.NewArray(r.Runtime, values)
		}
	}
}
