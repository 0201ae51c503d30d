package tasks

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
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// HeatRows leaves each row of a heat map a few pixels in the smallest window.
const HeatRows = 48

type timeRow = say.PercentileRow

var timeFields = []kit.Field[timeRow]{
	part.Names(kit.Col{Title: "TASK", Share: 1}, kit.Strong.Name(), func(r timeRow) (string, string) { return r.Name, "" }),
	part.Figures(kit.Col{Title: "WAIT: P50", Width: 76}, func(r timeRow) say.Cell { return r.Wait[0] }),
	part.Figures(kit.Col{Title: "P95", Width: 64}, func(r timeRow) say.Cell { return r.Wait[1] }),
	part.Figures(kit.Col{Title: "P99", Width: 64}, func(r timeRow) say.Cell { return r.Wait[2] }),
	part.Figures(kit.Col{Title: "RUN: P50", Width: 96}, func(r timeRow) say.Cell { return r.Run[0] }),
	part.Figures(kit.Col{Title: "P95", Width: 64}, func(r timeRow) say.Cell { return r.Run[1] }),
	part.Figures(kit.Col{Title: "P99", Width: 64}, func(r timeRow) say.Cell { return r.Run[2] }),
}

// times has the pool's heat maps, above the percentiles of each name.
type times struct {
	content *fyne.Container
	maps    *chartgrid.Grid[viewer.Point]
	table   *kit.Table[timeRow]
	stale   bool
}

func newTimes(r intent.Range) *times {
	t := &times{maps: chartgrid.New(plot.HeatCharts[:], r)}
	t.table = kit.NewTable(kit.TableSpec[timeRow]{
		Fields: timeFields, Dim: func(timeRow) bool { return t.stale }, Height: kit.Even[timeRow](smallRowHeight), Key: func(r timeRow) kit.RowKey { return kit.RowKey{r.Name} },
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
	p.Heatmaps.Plot(f, maps.Points, &viewer.Point{Load: of.Load()})
}

func (t *times) show(v View, total bool) {
	t.stale = v.Pool.Load().Stale
	t.maps.ReadOut()
	rows := make([]timeRow, len(v.Costs))
	for i := range v.Costs {
		rows[i] = say.Percentiles(&v.Costs[i], total)
	}
	t.table.Set(rows, say.NoCosts(v.Pool))
}
