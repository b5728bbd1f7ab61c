package settings

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// formatCommandLine formats each flag as NAME=VALUE, followed by the positional arguments.
func formatCommandLine(line CommandLine) string {
	var parts []string
	for _, flag := range line.Flags {
		value := fmt.Sprint(flag.Value)
		if flag.Setting.Type == Object {
			value = fmt.Sprintf("%s", flag.Value)
		}
		parts = append(parts, flag.Setting.Name+"="+filepath.ToSlash(value))
	}
	return strings.Join(slices.Concat(parts, line.Positionals), " ")
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		table               *Table
		arguments, expected string
	}{
		{Jest(), "--coverage false a", "collectCoverage=false a"},
		{Jest(), "--coverage a --no-coverage", "collectCoverage=true collectCoverage=false a"},
		{Jest(), "--bail a --bail 3 -b2", "bail=true bail=3 bail=2 a"},
		{Jest(), "--roots a b -i c", "roots=[a b] runInBand=true c"},
		{Jest(), "--roots=a b", "roots=[a b]"},
		{Jest(), "--no-stack-trace --test-timeout=0", "noStackTrace=true testTimeout=0"},
		{Jest(), "-iu -w2 -w=50% -tname", "runInBand=true updateSnapshot=true maxWorkers=2 maxWorkers=50% testNamePattern=name"},
		{Jest(), "--seed -5 -t -x", "seed=-5 testNamePattern=-x"},
		{Jest(), `--collectCoverageFrom=["a","b"] --collectCoverageFrom [id]/*`, "collectCoverageFrom=[a b] collectCoverageFrom=[[id]/*]"},
		{Jest(), `--globals {"b":1,"a":2}`, `globals={"b":1,"a":2}`},
		{Jest(), "--rootDir app -- --x -", "rootDir=/cwd/app --x -"},
		{Vitest(), "--globals a --retry 0", "globals=true retry=0 a"},
		{Vitest(), "-u a --update none", "update=true update=none a"},
		{Vitest(), "--changed main --changed --isolate test --no-isolate", "changed=main changed=true isolate=test isolate=false"},
		{Vitest(), "--exclude a b --no-file-parallelism", "cliExclude=[a] fileParallelism=false b"},
		{Vitest(), "--diff.contextLines 3 --pool-options.forks.single-fork", "diff.*=3 poolOptions.forks.singleFork=true"},

		{Jest(), "--bail=soon", `--bail takes a non-negative integer, not "soon"`},
		{Jest(), "--testTimeout", "--testTimeout needs a value"},
		{Jest(), "--config --json", "--config needs a value"},
		{Jest(), "--globals a", `--globals takes a JSON object, not "a"`},
		{Jest(), "--no-config", "unknown flag: --no-config (did you mean --config?)"},
		{Jest(), "-iz", "unknown flag: -iz"},
		{Vitest(), "--isolate=suite", `--isolate takes file or test, not "suite"`},
		{Vitest(), "--hookTimout=1", "unknown flag: --hookTimout (did you mean --hookTimeout?)"},
	} {
		line, err := Parse(strings.Fields(test.arguments), "/cwd", Command(), test.table)
		actual := formatCommandLine(line)
		if err != nil {
			actual = err.Error()
		}
		if actual != test.expected {
			t.Errorf("%s: got %q, expected %q", test.arguments, actual, test.expected)
		}
	}
}

// FuzzParse checks that parsing the arguments recorded for a flag returns the same flag.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-iu -w2 a", "--roots a b --no-coverage", "--bail 3 -- -x", `--globals={"a":1}`, "--- -= --no- -é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tables := []*Table{Command(), Jest(), Vitest()}
		line, err := Parse(strings.Split(text, " "), "/cwd", tables...)
		if err != nil {
			return
		}
		for _, flag := range line.Flags {
			again, err := Parse(flag.Arguments, "/cwd", tables...)
			if err != nil || !reflect.DeepEqual(again, CommandLine{Flags: []Flag{flag}}) {
				t.Errorf("%q: got %+v and %v, expected %+v", flag.Arguments, again, err, flag)
			}
		}
	})
}

func TestCollectValues(t *testing.T) {
	line, err := Parse(strings.Fields("--roots a --bail --coverage --roots b c --bail=2 --no-coverage"), "/cwd", Jest())
	if err != nil {
		t.Fatal(err)
	}
	expected := Values{"roots": []string{"a", "b", "c"}, "bail": 2, "collectCoverage": false}
	if actual := CollectValues(line.Flags); !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
