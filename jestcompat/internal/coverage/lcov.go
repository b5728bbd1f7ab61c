package coverage

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cloche/cloche/internal/vfs"
)

// formatLCOV returns an LCOV tracefile with one record for each of files.
func (r Report) formatLCOV(files []*File) []byte {
	var out bytes.Buffer
	for _, file := range files {
		total := summarizeFiles(file)
		var functionRecords, branchRecords bytes.Buffer
		fmt.Fprintf(&out, "TN:\nSF:%s\n", newlineEscaper.Replace(vfs.RelSlash(r.Root, file.Path)))
		block := 0
		for _, counter := range file.Counters {
			if counter.Kind == Function {
				fmt.Fprintf(&out, "FN:%d,%s\n", counter.Parts[0].startLine(), counter.Name)
				fmt.Fprintf(&functionRecords, "FNDA:%d,%s\n", counter.Hits[0], counter.Name)
			} else if counter.isBranchGroup() {
				for branch, hits := range counter.Hits {
					fmt.Fprintf(&branchRecords, "BRDA:%d,%d,%d,%d\n", counter.Span.startLine(), block, branch, hits)
				}
				block++
			}
		}
		fmt.Fprintf(&out, "FNF:%d\nFNH:%d\n%s", total[functionMetric].Total, total[functionMetric].Covered, &functionRecords)
		hits := file.countLineHits()
		for _, line := range slices.Sorted(maps.Keys(hits)) {
			fmt.Fprintf(&out, "DA:%d,%d\n", line, hits[line])
		}
		fmt.Fprintf(&out, "LF:%d\nLH:%d\n%sBRF:%d\nBRH:%d\nend_of_record\n",
			total[lineMetric].Total, total[lineMetric].Covered, &branchRecords, total[branchMetric].Total, total[branchMetric].Covered)
	}
	return out.Bytes()
}
