package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// controlPattern matches an SGR escape sequence, or a control character other than a tab or line feed.
var controlPattern = lazyregexp.New(`\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]`)

// escapeControl converts a match of controlPattern: a control character to \xNN, and an SGR sequence to "".
func escapeControl(control string) string {
	if runes := []rune(control); len(runes) == 1 {
		return fmt.Sprintf(`\x%02x`, runes[0])
	}
	return ""
}

// sanitizeText removes colors and escapes control characters, so that text is safe for a terminal or a document.
func sanitizeText(text string) string {
	return controlPattern().ReplaceAllStringFunc(strings.ReplaceAll(text, "\r\n", "\n"), escapeControl)
}

// toSingleLine sanitizes text, escapes its line feeds, and limits it to maxColumns.
func toSingleLine(text string) string {
	return truncateToWidth(strings.ReplaceAll(sanitizeText(text), "\n", `\n`), maxColumns)
}

// makeRelative returns path relative to dir, with forward slashes, or unchanged if it is outside dir.
func makeRelative(dir, path string) string {
	if short, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return path
}

func formatDuration(elapsed time.Duration) string {
	if elapsed < time.Second {
		return fmt.Sprintf("%d ms", elapsed.Milliseconds())
	}
	return fmt.Sprintf("%.2f s", elapsed.Seconds())
}

// truncateToWidth replaces the middle of line by an ellipsis if it is wider than columns.
func truncateToWidth(line string, columns int) string {
	if len(line) <= columns {
		return line
	}
	runes := []rune(line)
	for keptCount := min(len(runes), columns); keptCount > 1 && inspect.DisplayWidth(line) > columns; keptCount -= 1 + keptCount/20 {
		line = string(runes[:keptCount/2]) + "…" + string(runes[len(runes)-keptCount/2:])
	}
	return line
}
