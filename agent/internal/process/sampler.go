package process

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// The system counts CPU time in ticks of 10 ms, so a shorter interval is
	// mostly noise. It is under a second so that a late sample is not skipped.
	usageInterval = 900 * time.Millisecond

	// Limits can be changed from outside while the process runs.
	limitsInterval = 30 * time.Second
)

// A Sampler measures this process. It is not safe for concurrent use.
type Sampler struct {
	system  system
	runtime runtimeReader

	latest                 protocol.Process
	usageAt, limitsAt      time.Time
	cpu, childCPU, hostCPU meter
}

// NewSampler returns a sampler that has read nothing yet.
func NewSampler() *Sampler { return &Sampler{system: thisSystem()} }

// Sample returns the figures at now. The runtime's are fresh each time; the
// system's are read about once a second and repeated in between.
func (s *Sampler) Sample(now time.Time) protocol.Process {
	p := &s.latest
	if now.Sub(s.limitsAt) >= limitsInterval {
		s.limitsAt = now
		s.readLimits(p)
	}
	if now.Sub(s.usageAt) >= usageInterval {
		s.usageAt = now
		p.CPU = s.cpu.cores(now, known(s.system.cpuSeconds()))
		p.ChildCPU = s.childCPU.cores(now, known(s.system.childCPUSeconds()))
		p.HostCPU = s.hostCPU.cores(now, known(s.system.hostCPUSeconds()))
		p.Memory = known(s.system.resident())
		p.Threads = known(s.system.threads())
	}
	s.runtime.read(p)
	return *p
}

func (s *Sampler) readLimits(p *protocol.Process) {
	var usable int
	usable, p.HostCores, p.MemoryLimit = s.system.size()
	p.CPULimit = float64(usable)

	cores, memory := cgroupLimits(s.system.root)
	if cores < p.CPULimit {
		p.CPULimit = cores
	}
	p.CPULimited = p.CPULimit < float64(p.HostCores) || cores == p.CPULimit
	// Version 1 writes "no limit" as a huge number.
	p.MemoryLimited = memory < 1<<62 && (p.MemoryLimit == 0 || memory <= float64(p.MemoryLimit))
	if p.MemoryLimited {
		p.MemoryLimit = uint64(memory)
	}
}

func known[T any](value T, err error) *T {
	if err != nil {
		return nil
	}
	return &value
}

// A meter turns a total of CPU seconds into the cores in use.
type meter struct {
	at    time.Time
	total *float64
}

// cores returns the use since the reading before, or nil unless both are good.
func (m *meter) cores(now time.Time, total *float64) *float64 {
	before := *m
	*m = meter{now, total}
	if total == nil || before.total == nil {
		return nil
	}
	use := (*total - *before.total) / now.Sub(before.at).Seconds()
	if !(use >= 0) || math.IsInf(use, 0) {
		return nil
	}
	return new(math.Round(use*1000) / 1000)
}
