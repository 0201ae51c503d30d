package process

import (
	"math"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A runtimeReader reads the Go runtime's figures without stopping the world.
type runtimeReader struct {
	samples []metrics.Sample
}

func (r *runtimeReader) read(p *protocol.Process) {
	if r.samples == nil {
		r.samples = []metrics.Sample{
			{Name: "/memory/classes/heap/objects:bytes"},
			{Name: "/gc/cycles/total:gc-cycles"},
			{Name: "/sched/pauses/total/gc:seconds"},
			{Name: "/sched/latencies:seconds"},
		}
	}
	metrics.Read(r.samples)
	p.MaxProcs, p.Goroutines = runtime.GOMAXPROCS(0), runtime.NumGoroutine()
	p.Heap = r.samples[0].Value.Uint64()
	p.GCCycles = r.samples[1].Value.Uint64()
	p.GCPause = time.Duration(rebucket(r.samples[2].Value.Float64Histogram()).Seconds * float64(time.Second))
	p.SchedLatency = rebucket(r.samples[3].Value.Float64Histogram())
}

// rebucket counts each of h's buckets at its middle.
func rebucket(h *metrics.Float64Histogram) protocol.Histogram {
	var (
		counts  [protocol.MaxBucket + 1]uint64
		seconds float64
	)
	for i, n := range h.Counts {
		if n == 0 {
			continue
		}
		low, high := max(0, h.Buckets[i]), h.Buckets[i+1]
		if math.IsInf(high, 1) {
			high = low
		}
		middle := (low + high) / 2
		counts[protocol.BucketOf(time.Duration(middle*float64(time.Second)))] += n
		seconds += middle * float64(n)
	}
	// Sub trims the empty buckets at both ends.
	return protocol.Histogram{Counts: counts[:], Seconds: seconds}.Sub(protocol.Histogram{})
}
