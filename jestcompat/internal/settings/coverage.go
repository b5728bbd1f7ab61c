package settings

import "github.com/cloche/cloche/jestcompat/internal/dialect"

func jestCoverageSettings() []Setting {
	return []Setting{
		keyAndFlag("collectCoverage", Bool).withFlags("coverage", "collectCoverage").withScope(PerRun).applied("Collect and report coverage."),
		keyAndFlag("collectCoverageFrom", List, "coverage.include").withScope(PerRun).applied("Globs of the files to count, even if no test loads them."),
		keyAndFlag("coveragePathIgnorePatterns", VariadicList).withDefault([]string{"/node_modules/"}).applied("Regular expressions for files that are not counted."),
		keyAndFlag("coverageDirectory", String, "coverage.reportsDirectory").withScope(PerRun).withDefault("coverage").applied("The directory for the reports."),
		keyAndFlag("coverageReporters", VariadicList, "coverage.reporter").withScope(PerRun).applied("The formats of the reports."),
		keyAndFlag("coverageThreshold", Object).withScope(PerRun).applied("The minimum coverage; the run fails below it."),
		keyAndFlag("coverageProvider", Choice).withChoices("babel", "v8").withDefault("babel").withScope(PerRun).applied("The provider whose counting rules apply."),
		key("forceCoverageMatch", List).applied("Globs of files to count even if they are tests."),
		keyAndFlag("collectCoverageOnlyFrom", VariadicList).rejected(notImplemented),
	}
}

func vitestCoverageSettings() []Setting {
	return []Setting{
		keyAndFlag("coverage.enabled", Bool).withFlags("coverage", "coverage.enabled").withScope(PerRun).applied("Collect and report coverage."),
		keyAndFlag("coverage.provider", String).withDefault("v8").withScope(PerRun).
			applied("The provider whose counting rules apply: `v8` or `istanbul`. Any other is rejected when coverage is on."),
		keyAndFlag("coverage.include", List, "collectCoverageFrom").withScope(PerRun).applied("Globs of the files to count."),
		keyAndFlag("coverage.exclude", List).withScope(PerRun).applied("Globs of files that are not counted."),
		keyAndFlag("coverage.all", Bool).withScope(PerRun).applied("Count the files that no test loads, before Vitest 4."),
		keyAndFlag("coverage.reportsDirectory", String, "coverageDirectory").withScope(PerRun).withDefault("coverage").applied("The directory for the reports."),
		keyAndFlag("coverage.reporter", List, "coverageReporters").withScope(PerRun).applied("The formats of the reports."),
		keyAndFlag("coverage.thresholds.lines", Number).withScope(PerRun).applied("The minimum coverage for this metric; the run fails below it."),
		keyAndFlag("coverage.thresholds.statements", Number).withScope(PerRun).applied("The minimum coverage for this metric; the run fails below it."),
		keyAndFlag("coverage.thresholds.functions", Number).withScope(PerRun).applied("The minimum coverage for this metric; the run fails below it."),
		keyAndFlag("coverage.thresholds.branches", Number).withScope(PerRun).applied("The minimum coverage for this metric; the run fails below it."),
		keyAndFlag("coverage.thresholds.100", Bool).withScope(PerRun).applied("Set all four thresholds to 100."),
		keyAndFlag("coverage.thresholds.perFile", Bool).withScope(PerRun).applied("Check the thresholds for each file. Since Vitest 5 it may be an object with its own thresholds."),
		key("coverage.thresholds.*", Object).withScope(PerRun).applied("The thresholds for the files that match a glob."),
		keyAndFlag("coverage.extension", List).withScope(PerRun).applied("The extensions of the files to count, before Vitest 4."),
		keyAndFlag("coverage.allowExternal", Bool).withScope(PerRun).applied("Count files outside the root."),
		keyAndFlag("coverage.ignoreClassMethods", List).withScope(PerRun).applied("The names of methods that are not counted."),
		keyAndFlag("coverage.reportOnFailure", Bool).withScope(PerRun).applied("Report coverage even if a test failed."),
		keyAndFlag("coverage.changed", OptionalString).requires(dialect.CoverageOnlyOfChangedFiles).withScope(PerRun).applied("Count only changed files."),
		key("coverage.ignoreEmptyLines", Bool).withScope(PerRun).applied("Exclude lines without code, when the provider counts every line as a statement."),
		key("coverage.experimentalAstAwareRemapping", Bool).withScope(PerRun).applied("Count statements and branches by syntax node, as Vitest 4 does."),

		keyAndFlag("coverage.thresholds.autoUpdate", Bool).noEffect("cloche does not modify configuration files"),
		keyAndFlag("coverage.clean", Bool).noEffect("cloche does not delete reports"),
		keyAndFlag("coverage.cleanOnRerun", Bool).noEffect("cloche does not delete reports"),
		keyAndFlag("coverage.excludeAfterRemap", Bool).noEffect("cloche counts the source files themselves"),
		keyAndFlag("coverage.processingConcurrency", Count).noEffect(noWorkerPool),
		keyAndFlag("coverage.customProviderModule", String).noEffect("only the coverage provider `custom` reads it"),
		keyAndFlag("coverage.htmlDir", String).noEffect(noUIServer),
		keyAndFlag("coverage.skipFull", Bool).noEffect(affectsOnlyOutput),
		keyAndFlag("coverage.watermarks.*", String).noEffect(affectsOnlyOutput),

		key("coverage.instrumenter", Function).rejected(noProjectTools),
		key("coverage.ignoreNode", Function).rejected(noProjectTools),
		keyAndFlag("coverage.autoAttachSubprocess", Bool).rejected(notImplemented),
	}
}
