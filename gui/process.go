package gui

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type processLine = lineSpec[viewer.ProcessPoint]

var processCharts = [4]chartSpec[viewer.ProcessPoint]{
	{"CPU", "cores", rateAxis, []processLine{
		{"in use", kit.Blue, chart.Area, func(p *viewer.ProcessPoint) float64 { return when(p.CPUKnown, p.CPU) }, false},
		{"limit", kit.Muted, chart.Dashed, func(p *viewer.ProcessPoint) float64 { return p.CPULimit }, false},
	}},
	{"Memory", "", bytesAxis, []processLine{
		{"resident", kit.Violet, chart.Area, func(p *viewer.ProcessPoint) float64 { return when(p.MemoryKnown, float64(p.Memory)) }, false},
		{"heap", kit.Green, chart.Line, func(p *viewer.ProcessPoint) float64 { return float64(p.Heap) }, false},
		// A limit that is far off would flatten the other lines.
		{"limit", kit.Muted, chart.Dashed, func(p *viewer.ProcessPoint) float64 {
			return when(p.MemoryLimit/4 <= max(p.Memory, p.Heap), float64(p.MemoryLimit))
		}, true},
	}},
	{"Goroutines and threads", "", countAxis, []processLine{
		{"goroutines", kit.Green, chart.Line, func(p *viewer.ProcessPoint) float64 { return float64(p.Goroutines) }, false},
		{"workers", kit.Violet, chart.Thin, func(p *viewer.ProcessPoint) float64 { return float64(p.Workers) }, false},
		{"busy", kit.Blue, chart.Area, func(p *viewer.ProcessPoint) float64 { return float64(p.Active) }, false},
		{"OS threads", kit.Amber, chart.Line, func(p *viewer.ProcessPoint) float64 { return when(p.ThreadsKnown, float64(p.Threads)) }, false},
	}},
	{"Wait for a core", "runnable to running, log scale", durationAxis, []processLine{
		{"p50", kit.Amber, chart.Dotted, func(p *viewer.ProcessPoint) float64 { return when(p.SchedLatency.Known, p.SchedLatency.P50.Seconds()) }, false},
		{"p99", kit.Amber, chart.Line, func(p *viewer.ProcessPoint) float64 { return when(p.SchedLatency.Known, p.SchedLatency.P99.Seconds()) }, false},
	}},
}

// The processPage follows work down from tasks to the cores that run it.
type processPage struct {
	content                                    *fyne.Container
	tasks, workers, goroutines, threads, cores *tile
	charts                                     *chartGrid[viewer.ProcessPoint]
}

func newProcessPage(w *Window) *processPage {
	p := &processPage{
		tasks: newTile("TASKS"), workers: newTile("WORKERS"), goroutines: newTile("GOROUTINES"), threads: newTile("OS THREADS"),
		cores: newTile("CORES"), charts: newChartGrid(w, processCharts),
	}
	chain := []fyne.CanvasObject{kit.Grow(p.tasks.content)}
	for _, t := range []*tile{p.workers, p.goroutines, p.threads, p.cores} {
		chain = append(chain, kit.NewGlyph(kit.Chevron, kit.Faint, 14), kit.Grow(t.content))
	}
	p.content = kit.Column(gutter, kit.Split(4, chain...), kit.Grow(p.charts.content))
	return p
}

func (p *processPage) view() fyne.CanvasObject { return p.content }

func (p *processPage) plot(s *scene) {
	points := s.monitor.ProcessSeries(s.chosen[0].ID, p.charts.span(s, noTime))
	p.charts.plot(points, func(p *viewer.ProcessPoint) (time.Time, bool) { return p.Time, p.Gap }, s.monitor.Events("", s.ids...))
}

func (p *processPage) update(s *scene) {
	t, proc := s.totals(), &s.chosen[0].Frame.Process
	ink := figureTone(t.stale)
	p.tasks.set(count(t.active+t.queued), ink, count(t.active)+" running, "+count(t.queued)+" queued")
	p.workers.set(count(t.workers), ink, count(max(t.workers-t.active, 0))+" idle, in "+protocol.FormatCount(len(s.pools), "pool"))
	p.goroutines.set(count(proc.Goroutines), ink, count(max(proc.Goroutines-t.workers, 0))+" besides the workers")
	p.threads.set(known(proc.Threads, count), ink, "up to "+count(proc.MaxProcs)+" run Go code at once")
	p.cores.set(known(proc.CPU, protocol.FormatNumber), ink, "in use, of "+whose(proc.CPULimited)+protocol.FormatNumber(proc.CPULimit))

	gc := ""
	if recent := s.monitor.ProcessSeries(s.chosen[0].ID, viewer.Range{From: s.now.Add(-time.Minute), To: s.now, Points: 12}); len(recent) > 0 {
		var rate, pause float64
		for i := range recent {
			rate, pause = rate+recent[i].GCRate/float64(len(recent)), pause+recent[i].GCPause/float64(len(recent))
		}
		gc = "GC " + protocol.FormatRate(rate) + ", pausing " + protocol.FormatPercent(pause)
	}
	p.charts.cards[1].spec.unit = dotted("of "+whose(proc.MemoryLimited)+protocol.FormatBytes(proc.MemoryLimit), gc)
	p.charts.readOut()
}

func whose(limited bool) string {
	if limited {
		return "a limit of "
	}
	return "the host's "
}

func known[T int | uint64 | float64](v *T, format func(T) string) string {
	if v == nil {
		return protocol.Unknown
	}
	return format(*v)
}

func cores(n float64) string {
	if n == 1 {
		return "1 core"
	}
	return protocol.FormatNumber(n) + " cores"
}
