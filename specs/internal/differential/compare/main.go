// Command compare runs generated programs in cloche and in the node on PATH, and prints those whose logs differ.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"runtime/debug"
	"strings"

	"github.com/cloche/cloche/specs/internal/differential"
)

var (
	firstSeed  = flag.Uint64("first", 0, "the first seed")
	seedCount  = flag.Uint64("count", 1000, "the number of seeds")
	maxReduced = flag.Int("reduce", 3, "the number of differing programs to reduce and print")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	// The live heap is a few megabytes, so the default would collect several times for each program.
	debug.SetGCPercent(1000)
	node, err := differential.StartNode()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(compareSeeds(node), node.Close()); err != nil {
		log.Fatal(err)
	}
}

func compareSeeds(node *differential.Node) error {
	var differingCount, finishedCount, lineCount int
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		program := differential.Generate(seed)
		expected, err := node.Run(program)
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
		lineCount += strings.Count(expected, "\n")
		if strings.HasSuffix(expected, "finished") {
			finishedCount++
		}
		found := findDifference(program, expected)
		if found == (difference{}) {
			continue
		}
		differingCount++
		fmt.Printf("seed %d (%s): %s\n", seed, program.Name, found)
		if differingCount <= *maxReduced {
			printReduced(node, program, found)
		}
	}
	fmt.Printf("%d programs logged %d lines in Node, and %d ran to their end\n", *seedCount, lineCount, finishedCount)
	if differingCount > 0 {
		return fmt.Errorf("%d of %d programs differ", differingCount, *seedCount)
	}
	fmt.Println("all agree")
	return nil
}

// difference is the first line in which the logs of a program differ. The zero value means that they are equal.
type difference struct {
	lineNumber       int
	expected, actual string
}

func (d difference) String() string {
	return fmt.Sprintf("line %d is %.200s in Node and %.200s in cloche", d.lineNumber, d.expected, d.actual)
}

// findDifference runs a program in cloche, and compares its log, or else its error, with the expected log.
func findDifference(program differential.Program, expected string) difference {
	actual, err := differential.Run(context.Background(), program)
	if err != nil {
		actual = err.Error()
	}
	expectedLines := strings.Split(expected+"\n", "\n")
	actualLines := strings.Split(actual+"\n", "\n")
	for index := range min(len(expectedLines), len(actualLines)) {
		if expectedLines[index] != actualLines[index] {
			return difference{index + 1, expectedLines[index], actualLines[index]}
		}
	}
	return difference{}
}

// printReduced prints a smaller program in which the differing lines are unchanged, so that it likely has the same cause.
func printReduced(node *differential.Node, program differential.Program, original difference) {
	last := original
	reduced := differential.Reduce(program, func(candidate differential.Program) bool {
		expected, err := node.Run(candidate)
		if err != nil || strings.HasPrefix(expected, "did not start") {
			return false
		}
		found := findDifference(candidate, expected)
		if found.expected != original.expected || found.actual != original.actual {
			return false
		}
		last = found
		return true
	})
	fmt.Printf("%s\nreduced: %s\n\n", strings.TrimSpace(reduced.Source()), last)
}
