package node

import (
	"fmt"

	"golang.org/x/sys/windows"

	"github.com/cloche/cloche/internal/builtins/process"
)

func getSystemInfo() systemInfo {
	version := windows.RtlGetVersion()
	release := fmt.Sprintf("%d.%d.%d", version.MajorVersion, version.MinorVersion, version.BuildNumber)
	return systemInfo{system: "Windows_NT", release: release, version: "Windows", machine: process.Arch(), uptime: uint64(windows.DurationSinceBoot().Seconds())}
}
