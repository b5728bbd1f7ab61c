package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

var (
	commandDataEscaper     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandPropertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes each failure of run as an error annotation for GitHub Actions, with paths relative to workspace.
func WriteGitHub(output io.Writer, run *result.Run, workspace string) error {
	var text strings.Builder
	writeAnnotation := func(path, title string, failure result.Failure) {
		text.WriteString("::error title=" + commandPropertyEscaper.Replace(sanitizeText(title)))
		path = cmp.Or(failure.Position.File, path)
		if path != "" {
			text.WriteString(",file=" + commandPropertyEscaper.Replace(makeRelative(workspace, path)))
		}
		if failure.Position.Line > 0 {
			fmt.Fprintf(&text, ",line=%d,col=%d", failure.Position.Line, failure.Position.Column)
		}
		failure.CodeFrame = ""
		text.WriteString("::" + commandDataEscaper.Replace(sanitizeText(failure.String())) + "\n")
	}
	for _, failure := range run.Failures {
		writeAnnotation("", failure.During, failure)
	}
	for _, file := range run.Files {
		for _, failure := range file.Failures {
			writeAnnotation(file.Path, makeRelative(workspace, file.Path)+": "+failure.During, failure)
		}
		for i := range file.Tests {
			for _, failure := range file.Tests[i].Failures {
				writeAnnotation(file.Path, file.Tests[i].FormatFullName(" > "), failure)
			}
		}
	}
	_, err := io.WriteString(output, text.String())
	return err
}
