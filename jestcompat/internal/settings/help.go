package settings

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// DescribeFlags returns the text of --help for the applied flags of the tables.
func DescribeFlags(tables ...*Table) string {
	var text strings.Builder
	for _, table := range tables {
		fmt.Fprintf(&text, "\n%s:\n", table.Title)
		columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, setting := range table.Settings {
			if setting.Status == Applied && len(setting.Flags) > 0 {
				fmt.Fprintf(columns, "  %s\t%s\n", setting.formatUsage(), strings.ReplaceAll(setting.Description, "`", ""))
			}
		}
		columns.Flush()
	}
	return text.String()
}

// ListFlags returns the first long form of each applied flag of the tables, sorted.
func ListFlags(tables ...*Table) []string {
	var flags []string
	for _, table := range tables {
		for _, setting := range table.Settings {
			if setting.Status == Applied && len(setting.Flags) > 0 {
				flags = append(flags, FormatFlag(setting.Flags[0]))
			}
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// FormatFlag returns a flag's name with its dashes.
func FormatFlag(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

var placeholders = map[Type]string{
	Count: " N", OptionalCount: " [N]", Number: " N", String: " TEXT", OptionalString: " [TEXT]", Choice: " NAME",
	Path: " PATH", List: " TEXT", VariadicList: " TEXT...", Object: " JSON",
}

// formatUsage returns the setting's short flag, if it has one, its first long flag, and a placeholder for its value.
func (s *Setting) formatUsage() string {
	usage := FormatFlag(s.Flags[0]) + placeholders[s.Type]
	if index := slices.IndexFunc(s.Flags, func(name string) bool { return len(name) == 1 }); index >= 0 {
		return FormatFlag(s.Flags[index]) + ", " + usage
	}
	return usage
}
