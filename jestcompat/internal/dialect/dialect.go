// Package dialect identifies the runner and version that a suite was written for, and maps them to named behaviours.
//
// [ForVersion] returns the [Dialect] for a version or range. features.go declares each [Feature] with the versions that have it,
// and other packages call [Dialect.Has] instead of comparing versions.
package dialect

// Dialect is a runner at the version that the project installs or declares, or else at the newest supported version.
type Dialect struct {
	Runner       Runner
	Major, Minor int
}

// Runner is Jest or Vitest.
type Runner string

// The runners.
const (
	Jest   Runner = "jest"
	Vitest Runner = "vitest"
)

// IsJest reports whether the dialect is any version of Jest.
func (d Dialect) IsJest() bool { return d.Runner == Jest }

// IsVitest reports whether the dialect is any version of Vitest.
func (d Dialect) IsVitest() bool { return d.Runner == Vitest }

// Has reports whether the dialect's runner has a feature at the dialect's version.
func (d Dialect) Has(feature Feature) bool {
	versions := feature.jest
	if d.IsVitest() {
		versions = feature.vitest
	}
	return versions.contains(packVersion(d.Major, d.Minor))
}
