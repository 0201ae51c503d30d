package part

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// RowHeight is that of a table's row with [Vitals] in it.
const RowHeight = 44

// nearlyFull is the share of a limit from which its bar warns.
const nearlyFull = 0.9

// Named are the first two cells of a row: a name with its status.
type Named struct {
	glyph      *kit.Glyph
	name, word *kit.Text
	Note       *kit.Text // below the name
	Cells      []fyne.CanvasObject
}

// NewNamed returns empty cells.
func NewNamed() *Named {
	n := &Named{glyph: kit.NewGlyph(kit.Ring, kit.Muted, 16), name: kit.NewText("", kit.Strong.Name()), word: kit.NewText("", kit.Body), Note: kit.NewText("", kit.Small)}
	n.Note.Hide()
	n.Cells = []fyne.CanvasObject{kit.Row(8, n.glyph, kit.Grow(kit.Column(0, n.name, n.Note))), n.word}
	return n
}

// Set fills in the cells.
func (n *Named) Set(name string, s kit.Status) {
	n.glyph.Set(s.Shape, s.Tone)
	n.name.Set(name)
	n.word.SetIn(s.Tone, s.Word)
}

// VitalCols are the columns of [Vitals].
var VitalCols = kit.Cols{
	{Title: "BUSY / MAX", Width: 80}, {Title: "QUEUED / CAP", Width: 92}, {Title: "DONE", Width: 54, Right: true},
	{Title: "NOT DONE", Width: 64, Right: true}, {Title: "P99 WAIT", Width: 66, Right: true, Minor: true}, {Title: "P99 RUN", Width: 66, Right: true, Minor: true},
}

// Vitals are the cells that sum up a pool, or one instance of it.
type Vitals struct {
	workers, queue           *kit.Gauge
	done, notDone, wait, run *kit.Text
	Cells                    []fyne.CanvasObject
}

// NewVitals returns empty cells.
func NewVitals() *Vitals {
	figure := func() *kit.Text { return kit.NewText("", kit.Body.Right()) }
	v := &Vitals{workers: kit.NewGauge(), queue: kit.NewGauge(), done: figure(), notDone: figure(), wait: figure(), run: figure()}
	v.Cells = []fyne.CanvasObject{v.workers.Content, v.queue.Content, v.done, v.notDone, v.wait, v.run}
	return v
}

// Set fills in the cells.
func (v *Vitals) Set(load viewer.Load) {
	words, ink := say.Load(load), FigureTone(load.Stale)
	fill(v.workers, words.Active+" / "+words.Seats, load.Active, load.Seats(), load.Stale)
	fill(v.queue, words.Queued+" / "+words.Capacity, load.Queued, load.Capacity, load.Stale)
	v.done.SetIn(ink, say.PerSecond(words.Done))
	v.notDone.SetIn(AlarmTone(load.NotDone() > 0, load.Stale), say.PerSecond(words.NotDone))
	v.wait.SetIn(ink, words.Wait)
	v.run.SetIn(ink, words.Run)
}

func fill(g *kit.Gauge, text string, used, limit int, stale bool) {
	tone := kit.Blue
	switch {
	case stale:
		tone = kit.Faint
	case float64(used) >= nearlyFull*float64(limit):
		tone = kit.Amber
	}
	g.Text.SetIn(FigureTone(stale), text)
	g.Meter.Set(float64(used), float64(limit), tone)
}
