package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	heatLabels, heatShares = 12, 7 // the cells to the left and to the right of a heat map
	pipedWidth             = 100

	// Finer rows than three to a power of ten would add lines, and tell no more.
	mostHeatRows = 12
)

var shades = []rune(" ░▒▓█")

// Heatmaps adds a pool's waits and run times over a range, in about height lines.
func (s *Sheet) Heatmaps(m *viewer.Monitor, p *viewer.Pool, r viewer.Range, height int) {
	const linesBesideRows = 4 // the title, the axis, its times and a gap
	width := max(2*len(time.TimeOnly)+1, cmp.Or(s.Width, pipedWidth)-heatLabels-heatShares)
	if oldest := m.Oldest(p.Scope...); oldest.After(r.From) {
		r.From = oldest
	}
	r.Points = width
	maps := m.Heatmaps(p.Name, r, min(height/2-linesBesideRows, mostHeatRows), p.Scope...)
	s.heatmap("Wait", Warning, &maps.Wait, r, say.NoHeat(p, protocol.FigureWait, &maps.Wait))
	s.Gap()
	s.heatmap("Run time", Accent, &maps.Run, r, say.NoHeat(p, protocol.FigureRun, &maps.Run))
}

func (s *Sheet) heatmap(title string, tone Tone, h *viewer.Heatmap, r viewer.Range, ifEmpty string) {
	if h.Rows() == 0 {
		s.Text(Strong.Of(title+": "), Plain.Of(ifEmpty))
		return
	}
	width := r.Points
	s.Line(Strong.Of(title), Faint.Of(fmt.Sprintf("  ░ few tasks, █ up to %s, · not known", human.Rate(h.Peak))))
	cell := func(t time.Time) float64 {
		return float64(t.Sub(r.From)) / float64(max(r.To.Sub(r.From), 1)) * float64(width)
	}
	for row, share := range slices.Backward(h.Shares()) {
		rates := slices.Repeat([]float64{math.NaN()}, width)
		for _, c := range h.Columns {
			for x := max(0, int(cell(c.From))); x < min(width, int(math.Ceil(cell(c.To)))); x++ {
				rates[x] = plot.Peak([]float64{rates[x], c.Rates[row]})
			}
		}
		var line strings.Builder
		for _, rate := range rates {
			if math.IsNaN(rate) {
				line.WriteRune('·')
			} else {
				line.WriteRune(shades[int(math.Ceil(h.Shade(rate)*float64(len(shades)-1)))])
			}
		}
		s.Line(Faint.Of(fmt.Sprintf("%*s │", heatLabels-2, "< "+human.Duration(h.Edges[row+1]))), tone.Of(line.String()), Plain.Of(heatShare(share)))
	}
	s.Line(Faint.Of(fmt.Sprintf("%*s%s", heatLabels, "└", strings.Repeat("─", width))))
	s.Line(Faint.Of(fmt.Sprintf("%*s%s%*s", heatLabels, "", say.Clock(r.From), width-len(time.TimeOnly), say.Clock(r.To))))
}

func heatShare(share float64) string {
	const leastShown = 0.001
	switch {
	case share == 0:
		return ""
	case share < leastShown:
		return fmt.Sprintf("%*s", heatShares, "<"+human.Percent(leastShown))
	}
	return fmt.Sprintf("%*s", heatShares, human.Percent(share))
}

// Percentiles adds those of each task name, over the period that [Sheet.Costs] would take.
func (s *Sheet) Percentiles(p *viewer.Pool, costs []viewer.Cost, total bool) {
	if len(costs) == 0 {
		return
	}
	total = total || idle(costs)
	type row = say.PercentileRow
	rows := make([]row, len(costs))
	for i := range costs {
		rows[i] = say.Percentiles(&costs[i], total)
	}
	s.Gap()
	s.Table(NewTable(rows,
		prose("TASK", 0, func(r row) string { return r.Name }),
		figure("WAIT P50", 0, func(r row) say.Cell { return r.Wait[0] }),
		figure("P95", 1, func(r row) say.Cell { return r.Wait[1] }),
		figure("P99", 0, func(r row) say.Cell { return r.Wait[2] }),
		figure("RUN P50", 0, func(r row) say.Cell { return r.Run[0] }),
		figure("P95", 1, func(r row) say.Cell { return r.Run[1] }),
		figure("P99", 0, func(r row) say.Cell { return r.Run[2] }),
	))
	s.Text(Faint.Of(period(p, total) + ". " + say.PercentilesNote(p)))
}
