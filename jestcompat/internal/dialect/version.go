package dialect

import "math"

// version is a major and a minor version, packed so that versions compare as integers.
type version int

func packVersion(major, minor int) version { return version(major<<16 | minor) }

// versionRange includes from and excludes to. The zero value is empty.
type versionRange struct{ from, to version }

func (r versionRange) contains(candidate version) bool {
	return r.from <= candidate && candidate < r.to
}

var always = versionRange{0, math.MaxInt32}

func since(major, minor int) versionRange { return versionRange{packVersion(major, minor), always.to} }

func before(major, minor int) versionRange { return versionRange{0, packVersion(major, minor)} }

// until returns r ending before the given version.
func (r versionRange) until(major, minor int) versionRange {
	return versionRange{r.from, packVersion(major, minor)}
}
