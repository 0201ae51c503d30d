//go:build !darwin || cgo

package process

import (
	"context"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v3/common"
	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/mem"
	"github.com/shirou/gopsutil/v3/process"
)

// thisSystem takes a zero for no figure, as gopsutil answers some failures so.
func thisSystem() system {
	// HOST_PROC points gopsutil at another /proc, where this process has another ID.
	ctx := context.WithValue(context.Background(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: "/proc", common.HostSysEnvKey: "/sys"})
	self := &process.Process{Pid: int32(os.Getpid())}
	return system{
		cpuSeconds: func() (float64, error) {
			t, err := self.TimesWithContext(ctx)
			if err != nil {
				return 0, err
			}
			return t.User + t.System, nil
		},
		childCPUSeconds: childCPUSeconds(),
		hostCPUSeconds: func() (float64, error) {
			all, err := cpu.TimesWithContext(ctx, false)
			if err != nil || len(all) == 0 {
				return unknown[float64]()
			}
			t := all[0]
			return t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal, nil
		},
		resident: func() (uint64, error) {
			m, err := self.MemoryInfoWithContext(ctx)
			if err != nil || m.RSS == 0 {
				return unknown[uint64]()
			}
			return m.RSS, nil
		},
		threads: func() (int, error) {
			n, err := self.NumThreadsWithContext(ctx)
			if err != nil || n <= 0 {
				return unknown[int]()
			}
			return int(n), nil
		},
		size: func() (usableCores, hostCores int, hostMemory uint64) {
			hostCores, _ = cpu.CountsWithContext(ctx, true)
			if m, err := mem.VirtualMemoryWithContext(ctx); err == nil {
				hostMemory = m.Total
			}
			return runtime.NumCPU(), max(hostCores, runtime.NumCPU()), hostMemory
		},
		root: os.DirFS("/"),
	}
}
