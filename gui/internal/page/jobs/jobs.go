// Package jobs is the page that lists a scheduler's periodic and delayed tasks.
package jobs

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

var cols = kit.Cols{
	{Title: "JOB", Share: 1.8}, {Title: "SCHEDULE", Width: 130, Minor: true}, {Title: "NEXT RUN", Width: 130, Right: true}, {Title: "LATE BY", Width: 60, Right: true},
	{Title: "RUNS", Width: 48, Right: true, Minor: true}, {Title: "FAILURES", Width: 60, Right: true}, {Title: "SKIPPED", Width: 56, Right: true}, {Title: "LAST ERROR", Share: 2.2},
}

var orders = []kit.Order[viewer.Job]{
	part.ByName(func(j viewer.Job) string { return say.Job(j).Name }),
	part.ByFigure(func(j viewer.Job) (time.Duration, bool) { return j.Period, j.Period > 0 }),
	{Compare: func(a, b viewer.Job) int { return a.Next.Compare(b.Next) }, Known: func(j viewer.Job) bool { return !j.Stale }},
	part.ByFigure(func(j viewer.Job) (time.Duration, bool) { return j.Lateness, j.Runs > 0 || j.Lateness > 0 }),
	part.ByFigure(func(j viewer.Job) (uint64, bool) { return j.Runs, true }),
	part.ByFigure(func(j viewer.Job) (uint64, bool) { return j.Failures, true }),
	part.ByFigure(func(j viewer.Job) (uint64, bool) { return j.Skipped, true }),
	part.ByName(func(j viewer.Job) string { return j.LastError }),
}

// A View is what the page draws.
type View struct {
	Pool  *viewer.Pool
	Fleet bool
}

// A Page shows a [View].
type Page struct {
	Content *fyne.Container
	table   *kit.Table[viewer.Job]
	note    *kit.Text
	fleet   bool
}

// New returns an empty page.
func New() *Page {
	p := &Page{note: kit.NewText("", kit.Small)}
	p.table = kit.NewTable(kit.TableSpec[viewer.Job]{Cols: cols, Orders: orders, NewRow: p.newRow, Height: kit.Even[viewer.Job](38)})
	p.Content = kit.Column(kit.Gutter, kit.Grow(p.table.Card()), kit.Pad(2, 0, p.note))
	return p
}

// Show draws v.
func (p *Page) Show(v View) {
	p.fleet = v.Fleet
	p.note.Set(say.Dotted(human.Count(v.Pool.Scheduled, "timer")+" pending", "A tick is skipped when the run before it has not ended."))
	p.table.Set(v.Pool.AllJobs(), "Nothing is scheduled.")
}

func (p *Page) newRow() (fyne.CanvasObject, func(viewer.Job)) {
	texts, _ := cols.Texts(kit.Body)
	instance := kit.NewText("", kit.Tiny.Name())
	cells := []fyne.CanvasObject{kit.Column(0, texts[0], instance)}
	for _, t := range texts[1:] {
		cells = append(cells, t)
	}
	return kit.Ruled(cols.Cells(cells...)), func(job viewer.Job) {
		words := say.Job(job)
		for i, text := range []string{words.Name, words.Schedule, words.Next, words.Late, say.Count(job.Runs)} {
			texts[i].SetIn(part.FigureTone(job.Stale), text)
		}
		texts[5].SetIn(part.AlarmTone(job.Failures > 0, job.Stale), say.Count(job.Failures))
		texts[6].SetIn(part.AlarmTone(job.Skipped > 0, job.Stale), say.Count(job.Skipped))
		texts[7].SetIn(kit.Muted, words.LastError)
		instance.Set(job.Instance)
		kit.Show(instance, p.fleet)
	}
}
