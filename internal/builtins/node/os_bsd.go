//go:build unix && !linux

package node

import (
	"time"

	"golang.org/x/sys/unix"
)

func (s *systemInfo) readUsage() {
	s.totalMemory, _ = unix.SysctlUint64("hw.memsize")
	if pages, err := unix.SysctlUint32("vm.page_free_count"); err == nil {
		s.freeMemory = uint64(pages) * uint64(unix.Getpagesize())
	}
	if boot, err := unix.SysctlTimeval("kern.boottime"); err == nil {
		s.uptime = uint64(time.Since(time.Unix(boot.Unix())).Seconds())
	}
}
