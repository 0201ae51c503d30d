package view

import (
	"fmt"
	"strconv"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return protocol.Unknown
	}
	return format(*value)
}

func bound(limited bool, size string) string {
	if limited {
		return "(limit " + size + ")"
	}
	return "(host " + size + ")"
}

func cpu(p protocol.Process) string {
	return optional(p.CPU, protocol.FormatNumber) + " cores " + bound(p.CPULimited, protocol.FormatNumber(p.CPULimit))
}

func memory(p protocol.Process) string {
	return optional(p.Memory, protocol.FormatBytes) + " " + bound(p.MemoryLimited, protocol.FormatBytes(p.MemoryLimit))
}

// Process adds an instance's process, from its tasks down to its cores, with
// the worst of its recent points.
func (s *Sheet) Process(in viewer.Instance, recent []viewer.ProcessPoint) {
	var active, queued, workers int
	for _, p := range in.Frame.Pools {
		active, queued, workers = active+p.Active, queued+p.Queued, workers+p.Workers
	}
	var latency viewer.Percentiles
	for _, point := range recent {
		if point.SchedLatency.P99 >= latency.P99 && point.SchedLatency.Known {
			latency = point.SchedLatency
		}
	}
	p := in.Frame.Process
	s.Line(Strong.Of(in.Label), Faint.Of(fmt.Sprintf(", %s, at %s", in.Hello.GoVersion, Clock(in.Frame.Time))))
	for _, row := range [][2]string{
		{"Tasks", fmt.Sprintf("%d active, %d queued", active, queued)},
		{"Workers", fmt.Sprintf("%d in %s", workers, protocol.FormatCount(len(in.Frame.Pools), "pool"))},
		{"Goroutines", fmt.Sprintf("%d; lately p99 %s from runnable to running, at worst", p.Goroutines, p99(latency))},
		{"OS threads", fmt.Sprintf("%s; GOMAXPROCS is %d", optional(p.Threads, strconv.Itoa), p.MaxProcs)},
		{"CPU", cpu(p) + "; " + optional(p.HostCPU, protocol.FormatNumber) + " busy on the whole host"},
		{"Memory", memory(p) + "; heap " + protocol.FormatBytes(p.Heap)},
		{"GC", fmt.Sprintf("%s and %s of pauses so far", protocol.FormatCount(int(p.GCCycles), "cycle"), protocol.FormatDuration(p.GCPause))},
	} {
		s.Line(Faint.Of(fmt.Sprintf("%-12s", row[0])), Plain.Of(row[1]))
	}
}
