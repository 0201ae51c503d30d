package plot

import "github.com/lifeguard-pools/lifeguard/internal/viewer"

type (
	point       = viewer.ProcessPoint
	processLine = Line[point]
)

// A line this many times above the others would flatten them, and is left out.
const farAbove = 4

// The places of two of the [ProcessCharts].
const (
	CPUChart = iota
	MemoryChart
)

// ProcessCharts are those of one instance.
var ProcessCharts = [4]Spec[point]{
	CPUChart: {Title: "CPU", Axis: RateAxis, Lines: []processLine{
		{Name: "in use", Tone: Blue, Style: Area, Value: func(p *point) (float64, bool) { return p.CPU, p.CPUKnown }},
		{Name: "children", Tone: Violet, Style: Solid, Rare: true, Value: func(p *point) (float64, bool) { return p.ChildCPU, p.ChildCPUKnown }},
		{Name: "whole host", Tone: Amber, Style: Thin, Rare: true, Value: func(p *point) (float64, bool) {
			return p.HostCPU, p.HostCPUKnown && float64(p.HostCores) <= farAbove*p.CPULimit
		}},
		{Name: "limit", Tone: Muted, Style: Dashed, Value: func(p *point) (float64, bool) { return p.CPULimit, p.CPULimit > 0 }},
	}},
	MemoryChart: {Title: "Memory", Axis: BytesAxis, Lines: []processLine{
		{Name: "resident", Tone: Violet, Style: Area, Value: func(p *point) (float64, bool) { return float64(p.Memory), p.MemoryKnown }},
		{Name: "heap", Tone: Green, Style: Solid, Value: func(p *point) (float64, bool) { return float64(p.Heap), true }},
		{Name: "limit", Tone: Muted, Style: Dashed, Rare: true, Value: func(p *point) (float64, bool) {
			return float64(p.MemoryLimit), p.MemoryLimit/farAbove <= max(p.Memory, p.Heap)
		}},
	}},
	{Title: "Goroutines and threads", Axis: CountAxis, Lines: []processLine{
		{Name: "goroutines", Tone: Green, Style: Solid, Value: func(p *point) (float64, bool) { return float64(p.Goroutines), true }},
		{Name: "workers", Tone: Violet, Style: Thin, Value: func(p *point) (float64, bool) { return float64(p.Workers), true }},
		{Name: "busy", Tone: Blue, Style: Area, Value: func(p *point) (float64, bool) { return float64(p.Active), true }},
		{Name: "OS threads", Tone: Amber, Style: Solid, Value: func(p *point) (float64, bool) { return float64(p.Threads), p.ThreadsKnown }},
	}},
	{
		Title: "Wait for a core", Note: "runnable to running, log scale", Axis: DurationAxis,
		Lines: percentiles("", Amber, func(p *point) viewer.Percentiles { return p.SchedLatency }),
	},
}
