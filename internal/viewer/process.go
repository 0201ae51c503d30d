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

	CPU, CPULimit             float64 // cores; CPU is the mean
	Memory, MemoryLimit, Heap uint64  // bytes
	Goroutines, Threads       int
	Workers, Active, Queued   int     // of all its pools
	GCRate                    float64 // cycles a second
	GCPause                   float64 // the share of the time spent in pauses
	// SchedLatency is from runnable to running, in the worst sample.
	SchedLatency Percentiles

	CPUKnown, MemoryKnown, ThreadsKnown bool
}

// A processSample is the process's part of a span. Unknown gauges are negative.
type processSample struct {
	cpuSeconds, cpuMeasured, cpuLimit float32
	gcCycles, gcPause                 float32
	latency                           [3]float32
	memory, memoryLimit, heap         int64
	goroutines, threads               int32
	workers, active, queued           int32
}

func sampleProcess(prev, f *protocol.Frame) processSample {
	const mostCores = 1 << 16
	p, old, elapsed := &f.Process, &prev.Process, f.Time.Sub(prev.Time)
	s := processSample{
		cpuLimit: float32(min(max(p.CPULimit, 0), mostCores)),
		memory:   -1, memoryLimit: size(p.MemoryLimit), heap: size(p.Heap),
		goroutines: gauge(p.Goroutines), threads: -1,
	}
	if p.CPU != nil && *p.CPU >= 0 && *p.CPU <= mostCores {
		s.cpuSeconds, s.cpuMeasured = float32(*p.CPU*elapsed.Seconds()), float32(elapsed.Seconds())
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
		total = addGauges(total, f.Pools[i].Gauges)
	}
	s.workers, s.active, s.queued = gauge(total.Workers), gauge(total.Active), gauge(total.Queued)
	return s
}

func size(n uint64) int64 { return int64(min(n, math.MaxInt64)) }

func mergeProcess(spans []span[processSample]) processSample {
	m := spans[len(spans)-1].data
	for i := range spans[:len(spans)-1] {
		s := &spans[i].data
		m.cpuSeconds += s.cpuSeconds
		m.cpuMeasured += s.cpuMeasured
		m.gcCycles += s.gcCycles
		m.gcPause += s.gcPause
		if s.latency[2] > m.latency[2] {
			m.latency = s.latency
		}
		m.memory, m.heap = max(m.memory, s.memory), max(m.heap, s.heap)
		m.goroutines, m.threads = max(m.goroutines, s.goroutines), max(m.threads, s.threads)
		m.workers, m.active, m.queued = max(m.workers, s.workers), max(m.active, s.active), max(m.queued, s.queued)
	}
	return m
}

// ProcessSeries returns the points of an instance's process, oldest first.
func (m *Monitor) ProcessSeries(id ID, r Range) []ProcessPoint {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := m.findLocked(id)
	if in == nil {
		return nil
	}
	return plot(&in.process, r, func(spans []span[processSample], gap bool, seconds float64) ProcessPoint {
		s := mergeProcess(spans)
		p := ProcessPoint{
			Time: time.Unix(0, spans[len(spans)-1].to), Gap: gap,
			CPULimit: float64(s.cpuLimit),
			Memory:   uint64(max(s.memory, 0)), MemoryLimit: uint64(s.memoryLimit), Heap: uint64(s.heap),
			Goroutines: int(s.goroutines), Threads: int(max(s.threads, 0)),
			Workers: int(s.workers), Active: int(s.active), Queued: int(s.queued),
			GCRate: float64(s.gcCycles) / seconds, GCPause: float64(s.gcPause) / seconds,
			SchedLatency: Percentiles{s.latency[2] > 0, time.Duration(s.latency[0]), time.Duration(s.latency[1]), time.Duration(s.latency[2])},
			CPUKnown:     s.cpuMeasured > 0, MemoryKnown: s.memory >= 0, ThreadsKnown: s.threads >= 0,
		}
		if p.CPUKnown {
			p.CPU = float64(s.cpuSeconds / s.cpuMeasured)
		}
		return p
	})
}
