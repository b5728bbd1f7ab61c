package process

import (
	"cmp"
	"strings"

	"github.com/cloche/cloche/internal/builtins"
)

// ColorDepth returns a terminal's color depth in bits, according to the environment variables that lookup returns. 1 means no color.
func ColorDepth(lookup func(name string) (string, bool)) int {
	get := func(name string) string {
		value, _ := lookup(name)
		return value
	}
	if level, forced := lookup("FORCE_COLOR"); forced {
		return cmp.Or(map[string]int{"": 4, "1": 4, "true": 4, "2": 8, "3": 24}[level], 1)
	}
	switch {
	case get("NO_COLOR") != "", get("NODE_DISABLE_COLORS") != "", get("TERM") == "dumb":
		return 1
	case get("COLORTERM") == "truecolor", get("COLORTERM") == "24bit":
		return 24
	case strings.Contains(get("TERM"), "256"):
		return 8
	}
	return 4
}

// ShouldUseColors reports whether output should be colored. terminal is true if the output stream is a terminal.
func ShouldUseColors(h *builtins.Host, terminal bool) bool {
	_, forced := LookupEnv(h, "FORCE_COLOR")
	return (terminal || forced) && ColorDepth(func(name string) (string, bool) { return LookupEnv(h, name) }) > 1
}
