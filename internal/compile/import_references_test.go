package compile

import "testing"

// FuzzFindImportReferences checks that no input causes a panic, or hides an import that precedes it.
func FuzzFindImportReferences(f *testing.F) {
	for _, seed := range []string{"require(`./a/${b}`)", "import(`", "from '", "<a>it's</a>; import('./x' + y)", "glob('{')"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if references := FindImportReferences("import './first.js';\n" + text); len(references) == 0 || references[0] != (ImportReference{Specifier: "./first.js"}) {
			t.Errorf("the first import is not first among %v", references)
		}
	})
}
