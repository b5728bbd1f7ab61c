package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// reporter is an entry of the reporters setting. For an entry that is an object, name is its class name.
type reporter struct {
	name    string
	options configValue
}

var (
	// builtinReporters are the reporters of either runner that cloche's console output or GitHub annotations replace.
	builtinReporters = strings.Fields("agent basic default dot github-actions minimal summary tree verbose")
	// omittedReporters only write a report in a format that cloche lacks, so omitting them cannot change the result of a run.
	omittedReporters = strings.Fields(`blob hanging-process html tap tap-flat
		jest-html-reporter jest-html-reporters jest-silent-reporter jest-sonar jest-sonar-reporter vitest-sonar-reporter`)
)

// readReporters reads the reporters key of options. An entry is a reporter or a [reporter, options] pair.
func readReporters(options configValue) []reporter {
	return mapSlice(options.get("reporters").readElements(), func(entry configValue) reporter {
		reporterOptions := entry.newEmptyConfig()
		if entry.isKind(ecma.KindArray) {
			reporterOptions = entry.get("1")
			entry = entry.get("0")
		}
		if !entry.isString() {
			entry = entry.get("constructor", "name")
		}
		return reporter{entry.readString("an object"), reporterOptions}
	})
}

// checkOtherReporter handles a reporter that cloche writes no file for. It accepts one of builtinReporters,
// warns about one of omittedReporters, and rejects any other, which could change the exit code.
func (v configValue) checkOtherReporter(name string) {
	isOmitted := func(known string) bool {
		return name == known || strings.Contains(filepath.ToSlash(name)+"/", "/node_modules/"+known+"/")
	}
	switch {
	case slices.Contains(builtinReporters, name) || slices.Contains(v.ignored, name):
	case slices.ContainsFunc(omittedReporters, isOmitted):
		v.printWarning("the reporter %s is not run", name)
	default:
		v.rejectUnsupported(v.file, name, "the reporter "+name, "cloche does not run it, and a reporter can fail a run")
	}
}

func (r vitestReader) readReporting() result.Reporting {
	findReportPath := func(format string, options configValue) string {
		setting := r.test.get("outputFile")
		if !setting.isString() {
			setting = setting.get(format)
		}
		if path := options.get("outputFile").orElse(setting).readString(""); path != "" {
			return vfs.Abs(r.root, path)
		}
		return ""
	}
	noOptions := r.test.newEmptyConfig()
	reporting := result.Reporting{JSONFile: findReportPath("json", noOptions), JUnitFile: findReportPath("junit", noOptions)}
	for _, entry := range readReporters(r.test) {
		switch entry.name {
		case "json":
			reporting.JSON = true
			reporting.JSONFile = cmp.Or(findReportPath("json", entry.options), r.findDefaultReportPath("json/output.json"))
		case "junit":
			reporting.JUnit = true
			reporting.JUnitFile = cmp.Or(findReportPath("junit", entry.options), r.findDefaultReportPath("junit/output.xml"))
			reporting.JUnitNames.Run = entry.options.get("suiteName").readString("vitest tests")
			reporting.JUnitNames.Class = entry.options.get("classnameTemplate").readNameTemplate()
			reporting.JUnitNames.Class = strings.NewReplacer("{filename}", "{filepath}", "{filepath}", "{absolute}").Replace(reporting.JUnitNames.Class)
		default:
			r.test.checkOtherReporter(entry.name)
		}
	}
	return reporting
}

// findDefaultReportPath returns the file to which Vitest 5 writes a configured report without an outputFile, or "" for stdout.
func (r vitestReader) findDefaultReportPath(name string) string {
	if !r.dialect.Has(dialect.ReportFilesByDefault) || r.test.isOverridden("reporters") {
		return ""
	}
	return filepath.Join(r.root, ".vitest", name)
}

// readNameTemplate returns a template for JUnit names, or "". It ignores a function, whose realm is closed before the tests run.
func (v configValue) readNameTemplate() string {
	if v.isKind(ecma.KindFunction) {
		v.printWarning("%s is a function, and is ignored", v.name)
		return ""
	}
	if !v.isSet() {
		return ""
	}
	return v.value.String()
}

func (r jestReader) readReporting() (reporting result.Reporting) {
	reporting.FailureExitCode = new(r.get("testFailureExitCode").readCount())
	// Jest writes its outputFile only if a flag requests JSON.
	if path := r.get("outputFile").readString(""); path != "" {
		reporting.JSONFile = r.resolvePath(path)
	}
	reporters := readReporters(r.configValue)
	if name := r.get("testResultsProcessor").readString(""); name != "" {
		reporters = append(reporters, reporter{name, r.newEmptyConfig()})
	}
	for _, entry := range reporters {
		if slices.Contains(strings.Split(filepath.ToSlash(entry.name), "/"), "jest-junit") {
			r.readJestJUnit(&reporting, entry.options)
		} else if !r.isOverridden("reporters") || entry.name != "json" && entry.name != "junit" {
			// On the command line, "json" and "junit" name cloche's own reporters.
			r.checkOtherReporter(entry.name)
		}
	}
	return reporting
}

// readJestJUnit reads the options of jest-junit into reporting.
// In decreasing priority they come from environment variables, its key in package.json, and reporterOptions.
func (r jestReader) readJestJUnit(reporting *result.Reporting, reporterOptions configValue) {
	manifestOptions := r.newEmptyConfig()
	if manifest := filepath.Join(r.dir, manifestName); exists(manifest) {
		manifestOptions = r.loadFile(manifest).get("jest-junit")
	}
	readOption := func(name, variable, fallback string) string {
		return cmp.Or(os.Getenv(variable), manifestOptions.get(name).orElse(reporterOptions.get(name)).readNameTemplate(), fallback)
	}
	name := readOption("outputName", "JEST_JUNIT_OUTPUT_NAME", "junit.xml")
	if readOption("uniqueOutputName", "JEST_JUNIT_UNIQUE_OUTPUT_NAME", "") == "true" {
		name = strings.TrimSuffix(name, ".xml") + "-" + uuid.NewString() + ".xml"
	}
	path := filepath.Join(r.expandRootDir(readOption("outputDirectory", "JEST_JUNIT_OUTPUT_DIR", ".")), name)
	reporting.JUnit = true
	reporting.JUnitFile = vfs.Abs(r.dir, r.expandRootDir(readOption("outputFile", "JEST_JUNIT_OUTPUT_FILE", path)))
	suite := "{title}"
	if readOption("usePathForSuiteName", "JEST_USE_PATH_FOR_SUITE_NAME", "") == "true" {
		suite = "{filepath}"
	}
	reporting.JUnitNames = result.JUnitNames{
		Run:       readOption("suiteName", "JEST_SUITE_NAME", "jest tests"),
		Suite:     readOption("suiteNameTemplate", "JEST_JUNIT_SUITE_NAME", suite),
		Class:     readOption("classNameTemplate", "JEST_JUNIT_CLASSNAME", "{classname} {title}"),
		Case:      readOption("titleTemplate", "JEST_JUNIT_TITLE", "{classname} {title}"),
		Separator: readOption("ancestorSeparator", "JEST_JUNIT_ANCESTOR_SEPARATOR", " "),
	}
}
