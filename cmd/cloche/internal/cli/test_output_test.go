package cli

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/jestcompat"
)

func TestNewTestOutput(t *testing.T) {
	stderr := redirectStderr(t)
	type destinations struct {
		writesJSON, writesJUnit bool
		jsonFile, junitFile     string
		isConsoleOnStderr       bool
	}
	for commandLine, expected := range map[string]destinations{
		"--reporter=dot":                             {},
		"--json":                                     {writesJSON: true, isConsoleOnStderr: true},
		"--json --outputFile=a.json":                 {writesJSON: true, jsonFile: "a.json"},
		"--reporter=junit --outputFile=a.xml":        {writesJUnit: true, junitFile: "a.xml"},
		"--reporter=jest-junit":                      {},
		"--reporter=jest-junit --outputFile=a.xml":   {writesJUnit: true, junitFile: "a.xml"},
		"--json --reporter=junit --outputFile=a.txt": {writesJSON: true, writesJUnit: true, jsonFile: "a.txt", isConsoleOnStderr: true},
	} {
		t.Run(commandLine, func(t *testing.T) {
			g := NewWithT(t)
			line, err := jestcompat.TestFlags().Parse(strings.Fields(commandLine))
			g.Expect(err).NotTo(HaveOccurred())
			o, err := newTestOutput(line)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(destinations{o.writesJSON, o.writesJUnit, o.jsonFile, o.junitFile, o.console.Output == stderr}).To(Equal(expected))
		})
	}
}

func TestNewTestOutputRejects(t *testing.T) {
	for commandLine, expected := range map[string]string{
		"--reporter=tap":          `the reporter "tap" is not supported`,
		"--json --reporter=junit": "cannot both go to stdout",
	} {
		t.Run(commandLine, func(t *testing.T) {
			g := NewWithT(t)
			line, err := jestcompat.TestFlags().Parse(strings.Fields(commandLine))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(newTestOutput(line)).Error().To(MatchError(ContainSubstring(expected)))
		})
	}
}
