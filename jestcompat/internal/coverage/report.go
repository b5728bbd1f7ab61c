package coverage

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/cloche/cloche/internal/vfs"
)

// Report holds the options for writing coverage reports.
type Report struct {
	// Root is the project's root directory, and Dir is the output directory.
	Root, Dir string
	// Reporters are the names of Istanbul reporters, such as "text" and "lcov".
	Reporters []string
	// Output receives the text reports.
	Output io.Writer
}

// Write writes the report of each of r.Reporters for m. It prints a notice for an unsupported reporter.
func (r Report) Write(m Map) error {
	var errs []error
	files := m.listSortedFiles()
	for _, reporter := range r.Reporters {
		switch reporter {
		case "none":
		case "text":
			writeTable(r.Output, files)
		case "text-summary":
			writeSummary(r.Output, summarizeFiles(files...))
		case "text-lcov":
			_, err := r.Output.Write(r.formatLCOV(files))
			errs = append(errs, err)
		case "lcovonly":
			errs = append(errs, r.saveFile("lcov.info", lcovSignature(), r.formatLCOV(files)))
		case "lcov":
			errs = append(errs, r.saveFile("lcov.info", lcovSignature(), r.formatLCOV(files)), r.writeHTML("lcov-report", files))
		case "html":
			errs = append(errs, r.writeHTML("", files))
		case "json":
			errs = append(errs, r.saveJSON("coverage-final.json", jsonSignature(), buildIstanbulMap(files)))
		case "json-summary":
			errs = append(errs, r.saveJSON("coverage-summary.json", summarySignature(), buildIstanbulSummary(files)))
		default:
			fmt.Fprintf(r.Output, "The coverage reporter %q is not supported, so its report was not written.\n", reporter)
		}
	}
	return errors.Join(errs...)
}

// findCommonDirectory returns the deepest directory that contains all files.
func findCommonDirectory(files []*File) string {
	var dirs []string
	for _, file := range files {
		dirs = append(dirs, filepath.Dir(file.Path))
	}
	return vfs.CommonAncestor(dirs)
}

// newlineEscaper prevents a file name from injecting a line into a report.
var newlineEscaper = strings.NewReplacer("\n", `\n`, "\r", `\r`)
