package viewer

import (
	"math"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A ProcessPoint is one point of a process's charts. Its gauges are the highest
// since the point before.
type ProcessPoint struct {
	Time time.Time
	Gap  bool // the line is broken before this point

	CPU, CPULimit                float64 // cores; CPU is the mean
	ChildCPU, HostCPU, HostCores float64 // cores; the first two are means
	Memory, MemoryLimit, Heap    uint64  // bytes
	Goroutines, Threads          int
	Workers, Active              int // of all its pools
	// SchedLatency is from runnable to running, in the worst sample.
	SchedLatency Percentiles

	CPUKnown, ChildCPUKnown, HostCPUKnown, MemoryKnown, ThreadsKnown bool
}

// Stamp places the point on a chart.
func (p ProcessPoint) Stamp() (at time.Time, afterGap bool) { return p.Time, p.Gap }

// A processSample is the process's part of an interval. Unknown gauges are negative.
type processSample struct {
	cpu, childCPU, hostCPU    coreTime
	cpuLimit, hostCores       float32
	gcCycles, gcPause         float32
	latency                   [3]float32
	memory, memoryLimit, heap int64
	goroutines, threads       int32
	workers, active           int32
}

// mostCores is above any real machine's.
const mostCores = 1 << 16

// A coreTime is some use of cores, and the time over which it was measured.
type coreTime struct{ used, seconds float32 }

func coreTimeOf(cores *float64, elapsed time.Duration) coreTime {
	if cores == nil || *cores < 0 || *cores > mostCores {
		return coreTime{}
	}
	return coreTime{float32(*cores * elapsed.Seconds()), float32(elapsed.Seconds())}
}

func (c coreTime) add(d coreTime) coreTime { return coreTime{c.used + d.used, c.seconds + d.seconds} }

func (c coreTime) mean() (cores float64, known bool) {
	if c.seconds <= 0 {
		return 0, false
	}
	return float64(c.used / c.seconds), true
}

func sampleProcess(prev, f *protocol.Frame) processSample {
	p, old, elapsed := &f.Process, &prev.Process, f.Time.Sub(prev.Time)
	s := processSample{
		cpu: coreTimeOf(p.CPU, elapsed), childCPU: coreTimeOf(p.ChildCPU, elapsed), hostCPU: coreTimeOf(p.HostCPU, elapsed),
		cpuLimit: float32(min(max(p.CPULimit, 0), mostCores)), hostCores: float32(gauge(p.HostCores)),
		memory: -1, memoryLimit: size(p.MemoryLimit), heap: size(p.Heap),
		goroutines: gauge(p.Goroutines), threads: -1,
	}
	if p.Memory != nil {
		s.memory = size(*p.Memory)
	}
	if p.Threads != nil && *p.Threads >= 0 {
		s.threads = gauge(*p.Threads)
	}
	if p.GCCycles >= old.GCCycles && p.GCCycles-old.GCCycles <= uint64(elapsed.Microseconds()) {
		s.gcCycles = float32(p.GCCycles - old.GCCycles)
		s.gcPause = float32(min(max(p.GCPause-old.GCPause, 0), elapsed).Seconds())
	}
	latency := percentiles(p.SchedLatency.Sub(old.SchedLatency))
	s.latency = [3]float32{float32(latency.P50), float32(latency.P95), float32(latency.P99)}
	var total protocol.Gauges
	for i := range f.Pools {
		if p := &f.Pools[i]; !lends(p.Kind) {
			total = addGauges(total, p.Gauges)
		}
	}
	s.workers, s.active = gauge(total.Workers), gauge(total.Active)
	return s
}

// lends reports whether a kind of pool hands out connections or permits. They
// are no goroutines, and the tasks that hold them are another pool's.
func lends(k protocol.Kind) bool { return k == "sql" || k == "pgxpool" || k == "semaphore" }

func size(n uint64) int64 { return int64(min(n, math.MaxInt64)) }

func mergeProcess(intervals []interval[processSample]) processSample {
	m := intervals[len(intervals)-1].data
	for i := range intervals[:len(intervals)-1] {
		s := &intervals[i].data
		m.cpu, m.childCPU, m.hostCPU = m.cpu.add(s.cpu), m.childCPU.add(s.childCPU), m.hostCPU.add(s.hostCPU)
		m.gcCycles += s.gcCycles
		m.gcPause += s.gcPause
		if s.latency[2] > m.latency[2] {
			m.latency = s.latency
		}
		m.memory, m.heap = max(m.memory, s.memory), max(m.heap, s.heap)
		m.goroutines, m.threads = max(m.goroutines, s.goroutines), max(m.threads, s.threads)
		m.workers, m.active = max(m.workers, s.workers), max(m.active, s.active)
	}
	return m
}

// ProcessSeries returns the points of an instance's process, oldest first.
func (m *Monitor) ProcessSeries(id ID, r Range) []ProcessPoint {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := m.byID[id]
	if in == nil {
		return nil
	}
	return plot(&in.process, r, func(intervals []interval[processSample], gap bool, _ float64) ProcessPoint {
		s := mergeProcess(intervals)
		p := ProcessPoint{
			Time: time.Unix(0, intervals[len(intervals)-1].to), Gap: gap,
			CPULimit: float64(s.cpuLimit), HostCores: float64(s.hostCores),
			Memory: uint64(max(s.memory, 0)), MemoryLimit: uint64(s.memoryLimit), Heap: uint64(s.heap),
			Goroutines: int(s.goroutines), Threads: int(max(s.threads, 0)),
			Workers: int(s.workers), Active: int(s.active),
			SchedLatency: s.schedLatency(),
			MemoryKnown:  s.memory >= 0, ThreadsKnown: s.threads >= 0,
		}
		p.CPU, p.CPUKnown = s.cpu.mean()
		p.ChildCPU, p.ChildCPUKnown = s.childCPU.mean()
		p.HostCPU, p.HostCPUKnown = s.hostCPU.mean()
		return p
	})
}

// Activity is how a process's runtime has done lately.
type Activity struct {
	Known        bool
	GCRate       float64     // cycles a second
	GCPause      float64     // the share of the time spent in pauses
	SchedLatency Percentiles // in the worst sample
}

// Activity covers an instance's last minute, or as much of it as is known.
func (m *Monitor) Activity(id ID) Activity {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := m.byID[id]
	if in == nil {
		return Activity{}
	}
	recent := in.process.ending(in.now-int64(time.Minute), in.now)
	if len(recent) == 0 {
		return Activity{}
	}
	var seconds float64
	for i := range recent {
		seconds += recent[i].seconds()
	}
	s := mergeProcess(recent)
	return Activity{true, float64(s.gcCycles) / seconds, float64(s.gcPause) / seconds, s.schedLatency()}
}

func (s *processSample) schedLatency() Percentiles {
	return Percentiles{s.latency[2] > 0, time.Duration(s.latency[0]), time.Duration(s.latency[1]), time.Duration(s.latency[2])}
}
