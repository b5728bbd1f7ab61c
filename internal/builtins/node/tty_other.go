//go:build !linux && !darwin

package node

func enableOutputProcessing(int) error { return nil }
