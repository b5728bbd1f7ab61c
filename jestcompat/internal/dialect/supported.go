package dialect

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// supportedMajors are the oldest and newest major versions that the feature table describes.
var supportedMajors = map[Runner]struct{ oldest, newest int }{Jest: {26, 30}, Vitest: {1, 5}}

// highestNumber represents the newest minor or patch version of a release line.
const highestNumber = 99

// DescribeVersions names the supported versions of a runner, as in "jest 26 to 30".
func DescribeVersions(runner Runner) string {
	return fmt.Sprintf("%s %d to %d", runner, supportedMajors[runner].oldest, supportedMajors[runner].newest)
}

// ForVersion returns the dialect for text, which is a version or a range from package.json. A range selects its newest
// supported version. Any other text, such as "", "latest" or "catalog:", selects the newest supported version of the runner.
// If no supported version matches, it returns the nearest one and false.
func ForVersion(runner Runner, text string) (d Dialect, isSupported bool) {
	majors := supportedMajors[runner]
	newest := Dialect{runner, majors.newest, highestNumber}
	// An alias is "npm:NAME@RANGE".
	text = strings.TrimPrefix(text[strings.LastIndexByte(text, '@')+1:], "workspace:")
	matched, err := semver.StrictNewVersion(strings.TrimLeft(text, "=v"))
	if err != nil {
		constraints, err := semver.NewConstraint(text)
		if err != nil {
			return newest, true
		}
		matched = findHighestMatch(constraints, majors.newest)
	}
	switch {
	case matched == nil || int(matched.Major()) > majors.newest:
		return newest, false
	case int(matched.Major()) < majors.oldest:
		return Dialect{runner, majors.oldest, 0}, false
	}
	return Dialect{runner, int(matched.Major()), int(matched.Minor())}, true
}

// IsExact reports whether the version is known, and not assumed to be the newest of a range.
func (d Dialect) IsExact() bool { return d.Minor != highestNumber }

// findHighestMatch returns the highest version up to a major version that satisfies the constraints, or nil.
func findHighestMatch(constraints *semver.Constraints, newestMajor int) *semver.Version {
	for major := newestMajor; major >= 0; major-- {
		for minor := highestNumber; minor >= 0; minor-- {
			for _, patch := range []uint64{highestNumber, 0} {
				if candidate := semver.New(uint64(major), uint64(minor), patch, "", ""); constraints.Check(candidate) {
					return candidate
				}
			}
		}
	}
	return nil
}
