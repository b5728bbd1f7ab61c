package cli

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// hugeHeapSize is reserved address space. Physical memory is used only as the heap grows into it.
const hugeHeapSize = 512 << 20

// preferHugePages asks the kernel to back the heap with transparent huge pages, which avoids most of a test run's page faults.
// The Go runtime does not request them, but it reuses the mapping of a freed block, with that block's madvise flag.
func preferHugePages() {
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) != nil {
		return
	}
	// With little memory, the kernel would refuse even to reserve the address space.
	if uint64(system.Unit)*uint64(system.Totalram) < 4*hugeHeapSize { //nolint:unconvert // Totalram has 32 bits on some platforms.
		return
	}
	// An allocation of this size would otherwise start a collection.
	percent := debug.SetGCPercent(-1)
	// Madvise fails harmlessly on a kernel without huge pages.
	_ = unix.Madvise(make([]byte, hugeHeapSize), unix.MADV_HUGEPAGE)
	debug.SetGCPercent(percent)
	debug.FreeOSMemory()
}
