package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/cloche/cloche/jestcompat/internal/result"
)

func TestOutputBufferJoinsWritesOfOneTestAndStream(t *testing.T) {
	var buffer outputBuffer
	buffer.writeText("a", false)
	buffer.writeText("b", false)
	buffer.setTestName("test")
	buffer.writeText("c", false)
	buffer.writeText("d", true)
	expected := []result.Log{{Text: "ab"}, {Test: "test", Text: "c"}, {Test: "test", Stderr: true, Text: "d"}}
	if actual := buffer.takeLogs(); !slices.Equal(actual, expected) {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}
}

func TestOutputBufferReportsDroppedBytes(t *testing.T) {
	var buffer outputBuffer
	buffer.writeText(strings.Repeat("x", maxOutputSize+3), false)
	buffer.writeText("yy", true)
	expected := []result.Log{{Text: strings.Repeat("x", maxOutputSize)}, {Stderr: true, Text: "... 5 more bytes of output are not shown\n"}}
	if actual := buffer.takeLogs(); !slices.Equal(actual, expected) {
		t.Errorf("got %.60v, expected %.60v", actual, expected)
	}
}
