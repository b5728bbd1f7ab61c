package result

// Reporting holds a configuration's settings for the reports that other tools read.
type Reporting struct {
	// JSON and JUnit are set if the configuration requests that report.
	JSON, JUnit bool
	// JSONFile and JUnitFile are the paths of the reports, whether the configuration or a flag requests them. Empty means stdout.
	JSONFile, JUnitFile string
	JUnitNames          JUnitNames
	// FailureExitCode is the exit code of a run that fails; nil means 1.
	FailureExitCode *int
}

// JUnitNames are the names in a JUnit report; an empty one selects the default. All but Run and Separator are
// templates with the variables {classname}, {title}, {suitename}, {filepath}, {filename}, {absolute} and {displayName}.
type JUnitNames struct {
	Run, Suite, Class, Case string
	// Separator joins the titles of describe blocks into {classname}.
	Separator string
}
