package loader

import (
	"fmt"
	"strings"

	"github.com/cloche/cloche/vmmodules"
)

// importChainMargin is the number of imports that [FormatErrorContext] prints at each end of a long import chain.
const importChainMargin = 10

// FormatErrorContext formats the code frame, phase, position and import chain of failure, for printing below its message.
func FormatErrorContext(failure *vmmodules.Error) string {
	var text strings.Builder
	if failure.CodeFrame != "" {
		text.WriteString(failure.CodeFrame + "\n\n")
	}
	fmt.Fprintf(&text, "Failed in the %s phase", failure.Phase)
	if failure.Code != "" {
		fmt.Fprintf(&text, " (%s)", failure.Code)
	}
	if failure.Position.File != "" {
		fmt.Fprintf(&text, " at %s", failure.Position)
	}
	chain := failure.ImportChain()
	for i, position := range chain {
		if i < importChainMargin || i >= len(chain)-importChainMargin {
			fmt.Fprintf(&text, "\n  imported from %s", position)
		} else if i == importChainMargin {
			fmt.Fprintf(&text, "\n  ... %d more", len(chain)-2*importChainMargin)
		}
	}
	return text.String()
}
