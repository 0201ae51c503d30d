// Package jobs is the page that lists a scheduler's periodic and delayed tasks.
package jobs

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A Page shows a pool's jobs.
type Page struct {
	Content *fyne.Container
	table   *kit.Table[job]
	note    *kit.Text
	fleet   bool
}

type job = viewer.Job

// New returns an empty page.
func New() *Page {
	p := &Page{note: kit.NewText("", kit.Small)}
	p.table = kit.NewTable(kit.TableSpec[job]{Height: kit.Even[job](38), Dim: func(j job) bool { return j.Stale }, Fields: []kit.Field[job]{
		part.Names(kit.Col{Title: "JOB", Share: 1.8}, kit.Body, func(j job) (string, string) {
			if !p.fleet {
				j.Instance = ""
			}
			return say.Job(j).Name, j.Instance
		}),
		part.Figures(kit.Col{Title: "SCHEDULE", Width: 130, Minor: true}, func(j job) say.Cell { return say.Job(j).Schedule }),
		part.Figures(kit.Col{Title: "NEXT RUN", Width: 130}, func(j job) say.Cell { return say.Job(j).Next }),
		part.Figures(kit.Col{Title: "LATE BY", Width: 60}, func(j job) say.Cell { return say.Job(j).Late }),
		part.Figures(kit.Col{Title: "RUNS", Width: 48, Minor: true}, func(j job) say.Cell { return say.Job(j).Runs }),
		part.Alarms(kit.Col{Title: "FAILURES", Width: 60}, func(j job) say.Cell { return say.Job(j).Failures }),
		part.Alarms(kit.Col{Title: "SKIPPED", Width: 56}, func(j job) say.Cell { return say.Job(j).Skipped }),
		part.Words(kit.Col{Title: "LAST ERROR", Share: 2.2}, kit.Small, func(j job) string { return say.Job(j).LastError }),
	}})
	p.Content = kit.Column(kit.Gutter, kit.Grow(p.table.Card()), kit.Pad(2, 0, p.note))
	return p
}

// Show draws v's open pool.
func (p *Page) Show(v *part.View) {
	p.fleet = v.Fleet()
	p.note.Set(say.Dotted(human.Count(v.Pool.Scheduled, "timer")+" pending", "A tick is skipped when the run before it has not ended."))
	p.table.Set(v.Pool.AllJobs(), "Nothing is scheduled.")
}
