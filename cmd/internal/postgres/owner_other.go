//go:build !linux

package postgres

import "syscall"

// handOver leaves the server to the present user.
func handOver(string) (*syscall.SysProcAttr, error) { return nil, nil }
