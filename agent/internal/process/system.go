package process

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/mem"
	"github.com/shirou/gopsutil/v3/process"
)

// system is what the operating system can tell.
type system struct {
	cpuSeconds     func() (float64, error)
	hostCPUSeconds func() (float64, error)
	resident       func() (uint64, error)
	threads        func() (int, error)

	// size gives the cores that the process may run on, and the host's cores
	// and memory. The memory is 0 if it is unknown.
	size func() (usableCores, hostCores int, hostMemory uint64)
	root fs.FS // for the cgroup files
}

// gopsutil answers some failures with zero and no error.
var errNoFigure = errors.New("the system gave no figure")

func thisSystem() system {
	self := &process.Process{Pid: int32(os.Getpid())}
	return system{
		cpuSeconds: func() (float64, error) {
			t, err := self.Times()
			if err != nil {
				return 0, err
			}
			return t.User + t.System, nil
		},
		hostCPUSeconds: func() (float64, error) {
			all, err := cpu.Times(false)
			if err != nil || len(all) == 0 {
				return 0, errNoFigure
			}
			t := all[0]
			return t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal, nil
		},
		resident: func() (uint64, error) {
			m, err := self.MemoryInfo()
			if err != nil || m.RSS == 0 {
				return 0, errNoFigure
			}
			return m.RSS, nil
		},
		threads: func() (int, error) {
			n, err := self.NumThreads()
			if err != nil || n <= 0 {
				return 0, errNoFigure
			}
			return int(n), nil
		},
		size: func() (usableCores, hostCores int, hostMemory uint64) {
			hostCores, _ = cpu.Counts(true)
			if m, err := mem.VirtualMemory(); err == nil {
				hostMemory = m.Total
			}
			return runtime.NumCPU(), max(hostCores, runtime.NumCPU()), hostMemory
		},
		root: os.DirFS("/"),
	}
}
