//go:build unix

package node

import "golang.org/x/sys/unix"

func getSystemInfo() (m systemInfo) {
	var name unix.Utsname
	_ = unix.Uname(&name) // Uname fails only for an invalid pointer.
	m.system, m.release = unix.ByteSliceToString(name.Sysname[:]), unix.ByteSliceToString(name.Release[:])
	m.version, m.machine = unix.ByteSliceToString(name.Version[:]), unix.ByteSliceToString(name.Machine[:])
	m.readUsage()
	return m
}
