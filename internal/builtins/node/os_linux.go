package node

import "golang.org/x/sys/unix"

//nolint:unconvert // The fields are narrower on 32-bit platforms.
func (s *systemInfo) readUsage() {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // Sysinfo fails only for an invalid pointer.
	s.totalMemory = uint64(info.Totalram) * uint64(info.Unit)
	s.freeMemory = uint64(info.Freeram) * uint64(info.Unit)
	s.uptime = uint64(info.Uptime)
	for i, load := range info.Loads {
		s.loadAverages[i] = float64(load) / (1 << unix.SI_LOAD_SHIFT)
	}
}
