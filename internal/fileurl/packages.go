package fileurl

import (
	"path/filepath"
	"strings"
)

// InPackage reports whether location, a path or a URL, is inside a node_modules directory.
func InPackage(location string) bool {
	return strings.Contains(filepath.ToSlash(location), "/node_modules/")
}
