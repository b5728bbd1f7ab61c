package differential

import "strings"

// Reduce returns a smaller program for which isFailing still holds. It removes statements, and replaces
// statements and expressions with their own parts, from the outermost inwards.
func Reduce(program Program, isFailing func(Program) bool) Program {
	for previous := ""; previous != program.markedSource; {
		previous = program.markedSource
		for start := 0; start < len(program.markedSource); start++ {
			source := program.markedSource
			if !isPartStart(source[start]) {
				continue
			}
			end := findPartEnd(source, start)
			for _, replacement := range listReplacements(source[start:end]) {
				candidate := Program{Name: program.Name, markedSource: source[:start] + replacement + source[end:]}
				if isFailing(candidate) {
					program = candidate
					start--
					break
				}
			}
		}
	}
	return program
}

func isPartStart(character byte) bool {
	return character == statementStart[0] || character == expressionStart[0]
}

// findPartEnd returns the index after the delimiter that closes the part at start.
func findPartEnd(source string, start int) int {
	end := start + 1
	for source[end] != partEnd[0] {
		if isPartStart(source[end]) {
			end = findPartEnd(source, end)
		} else {
			end++
		}
	}
	return end + 1
}

// listReplacements returns the texts to try instead of a part: the minimal one, then the outermost parts of the same kind within it.
func listReplacements(part string) []string {
	replacements := []string{""}
	if strings.HasPrefix(part, expressionStart) {
		replacements[0] = "(0)"
	}
	for index := 1; index < len(part); index++ {
		if part[index] == part[0] {
			end := findPartEnd(part, index)
			replacements = append(replacements, part[index:end])
			index = end - 1
		}
	}
	return replacements
}
