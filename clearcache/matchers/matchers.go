// Package matchers provides a Gomega matcher for package clearcache. It is separate so that other programs do not link Gomega.
package matchers

import (
	"errors"
	"fmt"

	"github.com/onsi/gomega/format"
	"github.com/onsi/gomega/types"

	"github.com/cloche/cloche/clearcache"
)

// BeReleased succeeds for a [*clearcache.Report] whose modules have all been garbage-collected.
// Its failure message lists their holders. It does not run the event loop.
//
//	Expect(clearcache.Clear(realm, "./users.js")).To(BeReleased())
func BeReleased() types.GomegaMatcher { return &releasedMatcher{} }

type releasedMatcher struct {
	report  *clearcache.Report
	holders []clearcache.Holder
}

func (m *releasedMatcher) Match(actual any) (success bool, err error) {
	m.report, _ = actual.(*clearcache.Report)
	if m.report == nil {
		return false, fmt.Errorf("BeReleased expects a *clearcache.Report. Got:\n%s", format.Object(actual, 1))
	}
	if len(m.report.Cleared) == 0 {
		return false, errors.New("BeReleased was given a report in which nothing was cleared")
	}
	m.holders, err = m.report.Holders()
	return len(m.holders) == 0, err
}

func (m *releasedMatcher) FailureMessage(any) string {
	return "Expected the modules to be released, but " + (&clearcache.HeldError{Holders: m.holders}).Error()
}

func (m *releasedMatcher) NegatedFailureMessage(any) string {
	return format.Message(m.report.Cleared, "not to be released")
}
