package compile

import "strings"

// ImportReference is a module specifier that appears literally in a source.
type ImportReference struct {
	Specifier string
	// IsPrefix is set if Specifier is only a prefix, and the rest is computed or is a glob pattern.
	IsPrefix bool
}

// importingCallees are the functions and methods whose first argument is a module specifier.
var importingCallees = map[string]bool{
	"import": true, "require": true, "resolve": true, "URL": true, "glob": true, "mock": true, "doMock": true, "unstable_mockModule": true,
	"requireActual": true, "requireMock": true, "importActual": true, "importMock": true, "createMockFromModule": true,
}

// FindImportReferences lists the specifiers that text may load, at any nesting depth, without parsing it. The result may
// contain false positives. text may be TypeScript or JSX, and may have syntax errors.
func FindImportReferences(text string) (references []ImportReference) {
	t := tokenize(text)
	for i := range t.list {
		isArgument := t.matches(i-1, "(") && importingCallees[t.textAt(i-2)]
		if !isArgument && !t.matches(i-1, "from") && !t.matches(i-1, "import") {
			continue
		}
		specifier, ok := t.readValue(i)
		if template, isTemplate := strings.CutPrefix(t.textAt(i), "`"); isTemplate {
			specifier = strings.TrimSuffix(template, "`")
		} else if !ok || t.tokenAt(i).kind != stringToken {
			continue
		}
		if end := strings.IndexAny(strings.Replace(specifier, "${", "*", 1), "*{"); end >= 0 {
			references = append(references, ImportReference{specifier[:end], true})
		} else {
			references = append(references, ImportReference{specifier, isArgument && t.matches(i+1, "+")})
		}
	}
	return references
}
