//go:build linux || (darwin && !cgo)

package process

import (
	"syscall"
	"time"
)

func rusageSeconds(who int) (float64, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(who, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(), err
}
