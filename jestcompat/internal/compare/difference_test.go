package compare

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

// generateSide returns results that are full of duplicate titles, paths and project names. Equal seeds give equal results.
func generateSide(seed uint64) *Side {
	random := rand.New(rand.NewPCG(seed, 0))
	side := &Side{}
	for range 1 + random.IntN(6) {
		file := File{Path: strconv.Itoa(random.IntN(2)), Project: []string{"", "x"}[random.IntN(2)]}
		for range 1 + random.IntN(5) {
			status := []result.Status{result.Passed, result.Failed, result.Skipped}[random.IntN(3)]
			file.Tests = append(file.Tests, Test{Titles: []string{strconv.Itoa(random.IntN(2))}, Status: status})
		}
		side.Files = append(side.Files, file)
	}
	return side
}

func TestOrderOfFilesIsNoDifference(t *testing.T) {
	for seed := range uint64(300) {
		reversed := generateSide(seed)
		slices.Reverse(reversed.Files)
		if differences := FindDifferences(generateSide(seed), reversed); len(differences) > 0 {
			t.Fatalf("seed %d: expected no difference, got %v", seed, differences)
		}
	}
}

func TestEveryChangeIsADifference(t *testing.T) {
	for name, change := range map[string]func(*Side){
		"status":       func(side *Side) { side.Files[0].Tests[0].Status = result.Todo },
		"title":        func(side *Side) { side.Files[0].Tests[0].Titles = []string{"other"} },
		"missing test": func(side *Side) { side.Files[0].Tests = side.Files[0].Tests[1:] },
		"missing file": func(side *Side) { side.Files = side.Files[1:] },
		"file error":   func(side *Side) { side.Files[0].Errors = []string{""} },
		"run error":    func(side *Side) { side.Errors = []string{""} },
		"success":      func(side *Side) { side.Success = true },
	} {
		for seed := range uint64(300) {
			changed := generateSide(seed)
			change(changed)
			if len(FindDifferences(generateSide(seed), changed)) == 0 || len(FindDifferences(changed, generateSide(seed))) == 0 {
				t.Fatalf("seed %d: the change %q was not found", seed, name)
			}
		}
	}
}

func TestTimeInATitleIsNoDifference(t *testing.T) {
	createSide := func(title string) *Side {
		return &Side{Files: []File{{Tests: []Test{{Titles: []string{title}, Status: result.Passed}}}}}
	}
	if differences := FindDifferences(createSide("rejects 01:52:58.544"), createSide("rejects 01:52:46.700")); len(differences) > 0 {
		t.Fatalf("expected no difference, got %v", differences)
	}
}
