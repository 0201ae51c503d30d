// Package process has the pages about processes: one that follows work down
// from its tasks to the cores that run it, and a list of a fleet's.
package process

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Page shows a [part.View].
type Page struct {
	Content                                          *fyne.Container
	Charts                                           *chartgrid.Grid[viewer.ProcessPoint]
	tasks, workers, goroutines, threads, cores, host *kit.Tile
}

// New returns an empty page.
func New(r intent.Range) *Page {
	p := &Page{
		tasks: kit.NewTile("TASKS"), workers: kit.NewTile("WORKERS"), goroutines: kit.NewTile("GOROUTINES"), threads: kit.NewTile("OS THREADS"),
		cores: kit.NewTile("CORES IN USE"), host: kit.NewTile("WHOLE HOST"),
		Charts: chartgrid.New(plot.ProcessCharts[:], r),
	}
	chain := []fyne.CanvasObject{kit.Grow(p.tasks.Content)}
	for _, t := range []*kit.Tile{p.workers, p.goroutines, p.threads, p.cores, p.host} {
		chain = append(chain, kit.NewGlyph(kit.Chevron, kit.Faint, 10), kit.Grow(t.Content))
	}
	for _, t := range []*kit.Tile{p.tasks, p.workers, p.goroutines, p.threads, p.cores, p.host} {
		t.Wrap()
	}
	p.Content = kit.Column(kit.Gutter, kit.Split(1, chain...), kit.Grow(p.Charts.Content))
	return p
}

// Show draws v's one instance, which has a frame.
func (p *Page) Show(v *part.View, lately viewer.Activity) {
	in := &v.Chosen[0]
	sum, proc, words := viewer.Workforce(v.Pools), &in.Frame.Process, say.Process(in)
	ink := part.FigureTone(in.Status != viewer.Live)
	load := say.Load(sum.Load)
	running := say.Figure(!load.Active.Unknown, sum.Active+sum.Waiting, say.Count)
	tasks := say.Figure(!running.Unknown && !load.Queued.Unknown, sum.Active+sum.Waiting+sum.Queued, say.Count)
	idle := say.Figure(!running.Unknown && !load.Workers.Unknown, max(sum.Workers-sum.Active, 0), say.Count)
	p.tasks.Set(ink, tasks.Text, running.Text+" running, "+load.Queued.Text+" queued")
	p.workers.Set(ink, load.Workers.Text, idle.Text+" idle, in "+human.Count(sum.Pools, "pool"))
	p.goroutines.Set(ink, words.Goroutines.Text, say.Count(max(proc.Goroutines-sum.Workers, 0))+" besides workers")
	p.threads.Set(ink, words.Threads, "up to "+say.Count(proc.MaxProcs)+" run Go code")
	p.cores.Set(ink, words.CPU.Text, "of "+words.CPULimit)
	if proc.HostCPU != nil && proc.HostCores > 0 {
		p.host.Set(ink, human.Percent(*proc.HostCPU/float64(proc.HostCores)), "of "+say.Cores(float64(proc.HostCores))+" in use")
	} else {
		p.host.Set(ink, human.Unknown, "not known")
	}
	p.Charts.SetNote(plot.CPUChart, say.Dotted("cores", words.Children))

	gc := ""
	if lately.Known {
		gc = "GC " + human.Rate(lately.GCRate) + ", pausing " + human.Percent(lately.GCPause)
	}
	p.Charts.SetNote(plot.MemoryChart, say.Dotted("of "+words.MemoryLimit, gc))
	p.Charts.ReadOut()
}
