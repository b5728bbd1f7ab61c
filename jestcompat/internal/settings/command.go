package settings

// selectionFlags are the flags of [Command] that select projects, files and tests.
func selectionFlags() []Setting {
	return []Setting{
		flag("config", String, "c").applied("Use this configuration file, or for Jest this JSON object."),
		flag("root", String, "r").applied("Use this directory as the project's root."),
		flag("testNamePattern", String, "t").applied("Run only the tests whose full name matches this regular expression."),
		flag("testPathPatterns", List, "testPathPattern").applied("Run only the files that match this pattern, like a positional argument."),
		flag("runTestsByPath", Bool).applied("Treat the arguments as paths of test files, never as patterns."),
		flag("project", List, "p").applied("Run only the projects with this name. In Vitest's dialect it may contain `*`, or start with `!` to exclude."),
		flag("selectProjects", VariadicList).applied("Run only the projects with these names."),
		flag("ignoreProjects", VariadicList).applied("Exclude the projects with these names."),
		flag("shard", String).applied("Run one shard of the test files, given as index/count, such as `2/5`."),
		flag("changed", OptionalString).applied("Run the tests that depend on uncommitted changes, or on changes since this revision."),
		flag("onlyChanged", Bool, "o").applied("Run the tests that depend on uncommitted changes."),
		flag("changedSince", String).applied("Run the tests that depend on changes since this revision."),
		flag("findRelatedTests", Bool).applied("Treat the arguments as source files, and run the tests that depend on them."),
	}
}

// executionFlags are the flags of [Command] that control how tests run.
func executionFlags() []Setting {
	return []Setting{
		flag("listTests", Bool).applied("List the test files without running them."),
		flag("watch", Bool).applied("After each change, run the tests that depend on it."),
		flag("watchAll", Bool).applied("After each change, run all tests."),
		flag("run", Bool).applied("Run once, even if another argument requests watch mode."),
		flag("compare", Bool).applied("Run the project's own runner too, and list each test whose status differs."),
		flag("isolate", Bool).withChoices("file", "test").
			applied("Create a new realm for each `file` or each `test`. Vitest's `true` and `false` have no effect."),
		flag("checkIsolation", Bool).applied("Run both isolation modes, and explain each status that differs."),
		flag("runInBand", Bool, "i").applied("Run one file at a time."),
		flag("maxMemory", Count).withDefault(4096).applied("Fail a test if the live heap exceeds this many megabytes; 0 is unlimited."),
		flag("cache", Bool).withDefault(true).
			applied("Record the durations of slow files in `node_modules/.cache/cloche`, to start those files first. `--no-cache` neither reads nor writes that record."),
		flag("version", Bool, "v").rejected("`cloche --version` prints the version"),
	}
}

// reportFlags are the flags of [Reports], which [Command] includes.
func reportFlags() []Setting {
	return []Setting{
		flag("verbose", Bool).applied("List every test."),
		flag("silent", Bool).withChoices("passed-only").applied("Suppress the console output of tests."),
		flag("color", Bool, "colors").applied("Use colours, which is the default on a terminal."),
		flag("json", Bool).applied("Write Jest's JSON report."),
		flag("reporter", List).applied("Replace the configured reporters: `default`, `verbose`, `json`, `junit`, `jest-junit` or `github-actions`."),
		flag("reporters", VariadicList).applied("The same as `--reporter`."),
		flag("outputFile", String).applied("Write the JSON or JUnit report to this file. Without a file, the report is the only output on stdout."),
		flag("outputFile.json", String).applied("Write the JSON report to this file."),
		flag("outputFile.junit", String).applied("Write the JUnit report to this file."),
		flag("help", Bool, "h").applied("Print the flags."),
	}
}

// clocheSettings are the rows of [Cloche].
func clocheSettings() []Setting {
	return []Setting{
		key("isolate", Choice).withChoices("file", "test").withDefault("file").applied("Create a new realm for each `file` or each `test`."),
		key("dialect", Choice).withChoices("jest", "vitest").applied("The runner to emulate, instead of the detected one."),
		key("computeFactor", Number).withDefault(10).applied("The number of seconds of interpreted JavaScript that count as one second, on a test's clock and against its timeout. At 1, with `skipWaits` off, the clock is the wall clock."),
		key("loadTimeout", Count).withDefault(120_000).applied("The timeout for loading a setup or test file, in milliseconds, not scaled by `computeFactor`; Jest's `setupFilesAfterEnv` count towards the test file. It also limits how long a test that blocks or polls the clock may run past its timeout."),
		key("skipWaits", Bool).withDefault(true).applied("`false` makes a test wait for its timers in real time."),
		key("ignore", List).applied("The names of rejected settings, plugins and reporters to ignore."),
	}
}
