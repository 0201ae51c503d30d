package tasks

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// HeatRows leaves each row of a heat map a few pixels in the smallest window.
const HeatRows = 48

var timeCols = kit.Cols{
	{Title: "TASK", Share: 1},
	{Title: "WAIT: P50", Width: 76, Right: true}, {Title: "P95", Width: 64, Right: true}, {Title: "P99", Width: 64, Right: true},
	{Title: "RUN: P50", Width: 96, Right: true}, {Title: "P95", Width: 64, Right: true}, {Title: "P99", Width: 64, Right: true},
}

// times has the pool's heat maps, above the percentiles of each name.
type times struct {
	content *fyne.Container
	maps    *chartgrid.Grid[viewer.Point]
	table   *kit.Table[timeRow]
	stale   bool
}

type timeRow struct {
	say.PercentileRow
	spread viewer.Spread
}

func newTimes(r intent.Range) *times {
	t := &times{maps: chartgrid.New(plot.HeatCharts[:], func(p *viewer.Point) (time.Time, bool) { return p.Time, p.Gap }, r)}
	orders := []kit.Order[timeRow]{part.ByName(func(r timeRow) string { return r.Name })}
	for i := range len(timeCols) - 1 {
		orders = append(orders, part.ByFigure(func(r timeRow) (time.Duration, bool) {
			wait, run := r.spread.Wait, r.spread.Run
			d := [...]time.Duration{wait.P50, wait.P95, wait.P99, run.P50, run.P95, run.P99}[i]
			return d, d > 0
		}))
	}
	t.table = kit.NewTable(kit.TableSpec[timeRow]{
		Cols: timeCols, Orders: orders, NewRow: t.newRow, Height: kit.Even[timeRow](smallRowHeight), Key: func(r timeRow) any { return r.Name },
	})
	t.content = kit.Column(kit.Gutter, kit.Share(3, t.maps.Content), kit.Share(2, t.table.Card()))
	return t
}

// Plot draws the heat maps, whose legends give p's present figures.
func (p *Page) Plot(f chartgrid.Frame, maps viewer.Heatmaps, of *viewer.Pool) {
	for i, h := range []*viewer.Heatmap{&maps.Wait, &maps.Run} {
		note := "stronger is more tasks, up to " + human.Rate(h.Peak)
		if h.Rows() == 0 {
			note = say.NoHeat(of, []protocol.Figure{protocol.FigureWait, protocol.FigureRun}[i], h)
		}
		p.Heatmaps.SetNote(i, note)
		p.Heatmaps.SetHeat(i, h)
	}
	p.Heatmaps.Plot(f, maps.Points, &viewer.Point{Figures: of.Current})
}

func (t *times) show(v View, total bool) {
	t.stale = v.Pool.Load().Stale
	t.maps.ReadOut()
	rows := make([]timeRow, len(v.Costs))
	for i := range v.Costs {
		rows[i] = timeRow{say.Percentiles(&v.Costs[i], total), v.Costs[i].Spread(total)}
	}
	t.table.Set(rows, say.NoCosts(v.Pool))
}

func (t *times) newRow() (fyne.CanvasObject, func(timeRow)) {
	name := kit.NewText("", kit.Strong.Name())
	figures, cells := figureCells(len(timeCols) - 1)
	return kit.Ruled(timeCols.Cells(append([]fyne.CanvasObject{name}, cells...)...)), func(r timeRow) {
		name.Set(r.Name)
		for i, text := range slices.Concat(r.Wait[:], r.Run[:]) {
			figures[i].SetIn(part.FigureTone(t.stale || text == human.Unknown), text)
		}
	}
}

func figureCells(n int) (texts []*kit.Text, cells []fyne.CanvasObject) {
	for range n {
		text := kit.NewText("", kit.Body.Right())
		texts, cells = append(texts, text), append(cells, text)
	}
	return texts, cells
}
