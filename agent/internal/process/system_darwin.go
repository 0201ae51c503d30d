//go:build !cgo

package process

import (
	"os"
	"runtime"
	"runtime/metrics"
	"syscall"

	"golang.org/x/sys/unix"
)

// thisSystem does without gopsutil, which without cgo would start ps and
// vm_stat inside the application. Only C tells the resident memory and the
// host's load.
func thisSystem() system {
	return system{
		cpuSeconds:      func() (float64, error) { return rusageSeconds(syscall.RUSAGE_SELF) },
		childCPUSeconds: childCPUSeconds(),
		hostCPUSeconds:  unknown[float64],
		resident:        unknown[uint64],
		threads: func() (int, error) {
			sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
			metrics.Read(sample)
			return int(sample[0].Value.Uint64()), nil
		},
		size: func() (usableCores, hostCores int, hostMemory uint64) {
			hostMemory, _ = unix.SysctlUint64("hw.memsize")
			return runtime.NumCPU(), runtime.NumCPU(), hostMemory
		},
		root: os.DirFS("/"),
	}
}
