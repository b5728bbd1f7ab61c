package engine

import (
	"errors"
	"strings"
)

// checkPatternGroups returns the error for a group that only .NET has, and that regexp2
// accepts: inline flags, atomic groups, comments, conditionals and names in quotes.
func checkPatternGroups(source string) error {
	inClass := false
	for index := 0; index < len(source); index++ {
		switch {
		case source[index] == '\\':
			index++
		case inClass:
			inClass = source[index] != ']'
		case source[index] == '[':
			inClass = true
		case strings.HasPrefix(source[index:], "(?"):
			if err := checkGroupPrefix(source[index+len("(?"):]); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkGroupPrefix checks the text after "(?". goja checks the names of groups.
func checkGroupPrefix(rest string) error {
	if rest != "" && strings.ContainsAny(rest[:1], ":=!<") {
		return nil
	}
	afterFlags := strings.TrimLeft(rest, "ims-")
	flags := rest[:len(rest)-len(afterFlags)]
	switch {
	case !strings.HasPrefix(afterFlags, ":"):
		return errors.New("Invalid group")
	case flags == "-":
		return errors.New("Invalid flag group")
	case strings.Count(flags, "-") > 1:
		return errors.New("Multiple dashes in flag group")
	case strings.Count(flags, "i") > 1, strings.Count(flags, "m") > 1, strings.Count(flags, "s") > 1:
		return errors.New("Repeated flag in flag group")
	}
	return nil
}
