package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// JavaScript code allocates much short-lived garbage beside little live data, so with the default GOGC the
// collector takes a quarter of the CPU time. The command therefore lets the heap grow between collections by
// a headroom that is a bounded multiple of the live size. The library packages do not change GOGC.
const (
	headroomFactor = 8
	// baseHeapSize is not multiplied. Most runs have that much live data, and one that has no more should stay small.
	baseHeapSize = 16 << 20
	minHeadroom  = 64 << 20
	// maxHeadroom bounds the multiple. A larger live heap doubles between collections, as by default.
	maxHeadroom = 384 << 20
	// minLiveHeapSize is the lower bound that Go's collector applies to the live size.
	minLiveHeapSize = 4 << 20
)

// startGCTuner maintains that headroom for the rest of the process, unless GOGC is set.
func startGCTuner() {
	if os.Getenv("GOGC") == "" {
		new(gcTuner).updateGCPercent()
	}
}

// gcTuner has a finalizer that runs after each collection and recomputes the GC percentage from the live heap size.
type gcTuner struct {
	previousLiveSize uint64
	// A pointer field keeps the object out of the tiny allocator, whose shared blocks can delay a finalizer indefinitely.
	_ *int
}

// updateGCPercent sets the GC percentage for the current live heap, and schedules itself for the next collection.
func (t *gcTuner) updateGCPercent() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	liveSize := max(sample[0].Value.Uint64(), minLiveHeapSize)
	debug.SetGCPercent(computeGCPercent(liveSize, t.previousLiveSize))
	t.previousLiveSize = liveSize
	// runtime.AddCleanup would wait for the end of the sweep, by which time the heap may have exceeded the old target.
	runtime.SetFinalizer(t, (*gcTuner).updateGCPercent)
}

// computeGCPercent returns the GOGC value for a live heap of liveSize bytes. Only the part that was also live at the
// previous collection adds headroom, because one large temporary buffer would otherwise cost several times its size.
func computeGCPercent(liveSize, previousLiveSize uint64) int {
	stableSize := max(min(liveSize, previousLiveSize), baseHeapSize)
	headroom := max(min(headroomFactor*(stableSize-baseHeapSize), maxHeadroom), minHeadroom, stableSize)
	return max(int(100*headroom/liveSize), 1)
}
