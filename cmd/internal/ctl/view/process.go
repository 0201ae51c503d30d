package view

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Process adds an instance's process, from its tasks down to its cores.
func (s *Sheet) Process(m *viewer.Monitor, in *viewer.Instance) {
	totals, lately, raw := viewer.Workforce(m.Pools(in.ID)), m.Activity(in.ID), &in.Frame.Process
	load, p := say.Load(totals.Load), say.Process(in)
	when := Faint.Of("at " + say.Clock(in.Frame.Time))
	if in.Status != viewer.Live {
		when = Warning.Of("as last seen at " + say.Clock(in.Frame.Time))
	}
	s.Line(Strong.Of(in.Label), Faint.Of(fmt.Sprintf(", %s, up %s, ", in.Hello.GoVersion, say.Uptime(in))), when)
	cpu := p.CPU.Text + " of " + p.CPULimit + " cores"
	if p.Children != "" {
		cpu += ", and " + p.Children
	}
	for _, row := range [][2]string{
		{"Tasks", activeWords(load) + ", " + load.Queued.Text + " queued"},
		{"Workers", load.Workers.Text + " in " + human.Count(totals.Pools, "pool")},
		{"Goroutines", p.Goroutines.Text + "; lately p99 " + say.P99(lately.SchedLatency).Text + " from runnable to running, at worst"},
		{"OS threads", fmt.Sprintf("%s; GOMAXPROCS is %d", p.Threads, raw.MaxProcs)},
		{"CPU", cpu},
		{"Host", p.Host},
		{"Memory", p.Memory.Text + " of " + p.MemoryLimit + "; heap " + human.Bytes(raw.Heap)},
		{"GC", human.Count(int(raw.GCCycles), "cycle") + " and " + human.Duration(raw.GCPause) + " of pauses so far"},
	} {
		s.Line(Faint.Of(fmt.Sprintf("%-12s", row[0])), Plain.Of(row[1]))
	}
}

func activeWords(load say.LoadRow) string {
	if load.Waiting == "" {
		return load.Active.Text + " active"
	}
	return load.Active.Text + " active and " + load.Waiting + " waiting for their own pool"
}
