//go:build linux || darwin

package node

import "golang.org/x/sys/unix"

// enableOutputProcessing sets OPOST, which term.MakeRaw clears and Node's raw mode preserves.
func enableOutputProcessing(descriptor int) error {
	settings, err := unix.IoctlGetTermios(descriptor, getSettings)
	if err != nil {
		return err
	}
	settings.Oflag |= unix.OPOST
	return unix.IoctlSetTermios(descriptor, setSettings, settings)
}
