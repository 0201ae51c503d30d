package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A tile is one large figure.
type tile struct {
	content     *fyne.Container
	value, note *kit.Text
}

func newTile(title string) *tile {
	t := &tile{value: kit.NewText("", kit.Figure), note: kit.NewText("", kit.Small)}
	t.content = kit.Card(kit.Pad(14, 10, kit.Column(0, kit.NewText(title, kit.Caption), t.value, t.note)))
	return t
}

func (t *tile) set(value string, tone kit.Tone, note string) {
	t.value.Set(value)
	t.value.SetTone(tone)
	t.note.Set(note)
}

// A gauge is a figure over a bar.
type gauge struct {
	content *fyne.Container
	text    *kit.Text
	meter   *kit.Meter
}

func newGauge() *gauge {
	g := &gauge{text: kit.NewText("", kit.Body), meter: kit.NewMeter()}
	g.content = kit.Column(2, g.text, g.meter)
	return g
}

func (g *gauge) set(part, whole int, stale bool) {
	tone := kit.Blue
	switch {
	case stale:
		tone = kit.Faint
	case float64(part) >= 0.9*float64(whole):
		tone = kit.Amber
	}
	g.text.Set(outOf(part, whole))
	g.text.SetTone(figureTone(stale))
	g.meter.Set(float64(part), float64(whole), tone)
}

// vitals are the cells that sum up a pool, or one instance of it.
type vitals struct {
	workers, queue        *gauge
	done, lost, wait, run *kit.Text
}

var vitalCols = kit.Cols{
	{Title: "BUSY / MAX", Width: 92}, {Title: "QUEUED / CAP", Width: 100}, {Title: "DONE", Width: 54, Right: true},
	{Title: "NOT DONE", Width: 64, Right: true}, {Title: "P99 WAIT", Width: 72, Right: true}, {Title: "P99 RUN", Width: 66, Right: true},
}

func newVitals() *vitals {
	figure := func() *kit.Text { return kit.NewText("", kit.Body.Right()) }
	return &vitals{newGauge(), newGauge(), figure(), figure(), figure(), figure()}
}

func (v *vitals) cells() []fyne.CanvasObject {
	return []fyne.CanvasObject{v.workers.content, v.queue.content, v.done, v.lost, v.wait, v.run}
}

func (v *vitals) set(g *protocol.Gauges, sizes viewer.Sizes, f *viewer.Figures, stale bool) {
	v.workers.set(g.Active, sizes.Max, stale)
	v.queue.set(g.Queued, sizes.Capacity, stale)
	v.done.Set(knownRate(f.Known, f.Succeeded))
	v.lost.Set(knownRate(f.Known, lost(f.Rates)))
	if stale {
		v.lost.SetTone(kit.Faint)
	} else {
		v.lost.SetTone(alarmTone(lost(f.Rates)))
	}
	v.wait.Set(p99(f.Wait))
	v.run.Set(p99(f.Run))
	for _, t := range []*kit.Text{v.done, v.wait, v.run} {
		t.SetTone(figureTone(stale))
	}
}

// lost is the rate of tasks that failed or never ran.
func lost(r viewer.Rates) float64 { return r.Failed + r.Rejected + r.Dropped() }
