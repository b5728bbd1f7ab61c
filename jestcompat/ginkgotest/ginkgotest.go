package ginkgotest

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/cloche/cloche/jestcompat"
)

// Describe declares a container with a spec for each test of a Jest or Vitest suite.
// Ginkgo must know all specs before any runs, so the whole suite runs while Ginkgo
// builds its tree: before BeforeSuite, and once in each parallel process.
func Describe(text string, options jestcompat.Options) bool {
	return ginkgo.Describe(text, ginkgo.Offset(1), func() {
		report, err := jestcompat.Run(context.Background(), options)
		if err != nil {
			ginkgo.It("runs", func() { ginkgo.Fail(err.Error()) })
			return
		}
		declareFailures(report.Failures)
		for _, file := range report.Files {
			ginkgo.Describe(filepath.Base(file.Path), func() {
				declareFailures(file.Failures)
				for _, test := range file.Tests {
					ginkgo.It(test.Name(" "), func() { reportTest(file, &test) })
				}
			})
		}
	})
}

func declareFailures(failures []jestcompat.Failure) {
	for _, failure := range failures {
		ginkgo.It(failure.During, func() { ginkgo.Fail(failure.String()) })
	}
}

func reportTest(file *jestcompat.File, test *jestcompat.Test) {
	for _, log := range file.Logs {
		if log.Test == test.Name(" > ") {
			ginkgo.GinkgoWriter.Print(log.Text)
		}
	}
	switch test.Status {
	case jestcompat.Failed:
		var messages []string
		for _, failure := range test.Failures {
			messages = append(messages, failure.String())
		}
		ginkgo.Fail(strings.Join(messages, "\n\n"))
	case jestcompat.Skipped, jestcompat.Todo:
		ginkgo.Skip(string(test.Status))
	}
}
