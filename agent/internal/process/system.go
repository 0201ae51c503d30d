package process

import (
	"errors"
	"io/fs"
)

// system is what the operating system can tell.
type system struct {
	cpuSeconds      func() (float64, error)
	childCPUSeconds func() (float64, error)
	hostCPUSeconds  func() (float64, error)
	resident        func() (uint64, error)
	threads         func() (int, error)

	// size gives the cores that the process may run on, and the host's cores
	// and memory. The memory is 0 if it is unknown.
	size func() (usableCores, hostCores int, hostMemory uint64)
	root fs.FS // for the cgroup files
}

var errNoFigure = errors.New("the system gave no figure")

func unknown[T any]() (none T, _ error) { return none, errNoFigure }
