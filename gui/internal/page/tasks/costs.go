package tasks

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Each row has room for notes, so that none moves as they come and go.
const notesHeight = 20

var cols = kit.Cols{
	{Title: "TASK", Share: 1}, {Title: "SHARE OF WORKER TIME", Width: 146}, {Title: "RUNNING", Width: 62, Right: true},
	{Title: "DONE", Width: 46, Right: true}, {Title: "FAILED", Width: 48, Right: true}, {Title: "LOST", Width: 44, Right: true},
	{Title: "WAIT", Width: 64, Right: true},
	{Title: "RUN: DONE", Width: 72, Right: true}, {Title: "FAILED", Width: 64, Right: true, Minor: true}, {Title: "CUT OFF", Width: 64, Right: true, Minor: true},
}

var orders = []kit.Order[row]{
	part.ByName(func(r row) string { return r.Name }),
	part.ByFigure(func(r row) (float64, bool) { return r.Part, true }),
	part.ByFigure(func(r row) (int, bool) { return r.total.Running, true }),
	part.ByFigure(func(r row) (uint64, bool) { return r.period.Succeeded, true }),
	part.ByFigure(func(r row) (uint64, bool) { return r.period.Failures(), true }),
	part.ByFigure(func(r row) (uint64, bool) { return r.period.Lost(), true }),
	byMean(func(t *protocol.Task) protocol.Timing { return t.Wait }),
	byMean(func(t *protocol.Task) protocol.Timing { return t.RunSucceeded }),
	byMean(func(t *protocol.Task) protocol.Timing { return t.RunFailed }),
	byMean(func(t *protocol.Task) protocol.Timing { return t.RunInterrupted }),
}

func byMean(of func(*protocol.Task) protocol.Timing) kit.Order[row] {
	return part.ByFigure(func(r row) (time.Duration, bool) { return of(r.period).Mean(), of(r.period).Count > 0 })
}

// costs has what each task name takes from the pool, and how its keys and priorities share it.
type costs struct {
	content *fyne.Container
	times   [4]*kit.Tile
	table   *kit.Table[row]
	changer intent.Changer
	sharing *sharing
	view    View
}

type row struct {
	say.CostRow
	total, period       *protocol.Task
	limit               string
	canLimit, canCancel bool
}

// A task that has run for less than this will have ended before its note is read.
const longRun = time.Second

func newCosts(changer intent.Changer) *costs {
	p := &costs{times: [...]*kit.Tile{kit.NewTile("P99 WAIT"), kit.NewTile("P99 RUN, DONE"), kit.NewTile("P99 RUN, FAILED"), kit.NewTile("P99 RUN, CUT OFF")}}
	p.changer, p.sharing = changer, newSharing()
	p.table = kit.NewTable(kit.TableSpec[row]{
		Cols: cols, Orders: orders, NewRow: p.newRow, Height: kit.Even[row](part.RowHeight + notesHeight), Key: func(r row) any { return r.Name },
	})
	p.content = kit.Column(kit.Gutter, kit.Tiles(p.times[:]...), kit.Grow(p.table.Card()), p.sharing.content)
	return p
}

func (p *costs) show(v View, total bool) {
	p.view = v
	f := &v.Pool.Current
	for i, times := range []viewer.Percentiles{f.Wait, f.RunSucceeded, f.RunFailed, f.RunInterrupted} {
		figure := protocol.FigureRun
		if i == 0 {
			figure = protocol.FigureWait
		}
		note := "not known"
		switch {
		case times.Known:
			note = say.Dotted("p50 "+human.Duration(times.P50), "p95 "+human.Duration(times.P95))
		case f.Measured(figure):
			note = "none in the last " + human.Duration(viewer.Window)
		}
		p.times[i].Set(part.FigureTone(v.Pool.Load().Stale || !times.Known), say.P99(times), note)
	}
	rows := make([]row, len(v.Costs))
	limits, _ := protocol.SettingNameLimits.Setting()
	canLimit := v.Pool.Cannot(protocol.OpSet) == nil && v.Pool.CanSet(limits) && !v.Pool.Ordered
	canCancel := v.Pool.Cannot(protocol.OpCancelTasks) == nil
	for i := range v.Costs {
		c, period := &v.Costs[i], &v.Costs[i].Recent
		if total {
			period = &c.Total
		}
		rows[i] = row{say.Cost(c, total), &c.Total, period, say.Limit(v.Pool, c), canLimit && c.HasName(), canCancel && c.HasName()}
	}
	p.sharing.show(v.Pool)
	p.table.Set(rows, say.NoCosts(v.Pool))
}

// notes returns what is too long for a column.
func (r row) notes() string {
	var limit, longest, lastError string
	if r.limit != "" {
		limit = "Worker limit: " + r.limit
	}
	if r.total.LongestRunning >= longRun {
		longest = "The oldest has run for " + r.Longest
	}
	if r.LastError != "" {
		lastError = "Latest error: " + r.LastError
	}
	return say.Dotted(limit, longest, lastError)
}

func (p *costs) newRow() (fyne.CanvasObject, func(row)) {
	name, share, notes := kit.NewText("", kit.Strong.Name()), kit.NewGauge(), kit.NewText("", kit.Small)
	figures, cells := figureCells(len(cols) - 2)
	cells = append([]fyne.CanvasObject{name, share.Content}, cells...)
	var shown row
	limit := kit.NewLink("Limit…", func() { p.changer.LimitTasks(p.view.Pool, shown.total.Name, p.view.Fleet) })
	cancel := kit.NewLink("Cancel…", func() { p.changer.CancelTasks(p.view.Pool, shown.total.Name) })
	below := kit.Inset(0, 7, 0, 14, kit.Row(2, kit.Grow(notes), limit, cancel))
	return kit.Ruled(kit.Column(0, kit.Fixed(part.RowHeight-8, cols.Cells(cells...)), below)), func(r row) {
		shown = r
		kit.Show(limit, r.canLimit)
		kit.Show(cancel, r.canCancel)
		stale, busy := p.view.Pool.Load().Stale, ""
		if r.Busy != "" && r.Busy != human.Unknown {
			busy = r.Busy + " busy"
		}
		name.Set(r.Name)
		share.Text.SetIn(part.FigureTone(stale), say.Dotted(r.Share, busy))
		share.Meter.Set(r.Part, 1, kit.Blue)
		for i, text := range []string{r.Running, r.Done, r.Failed, r.Lost, r.Wait, r.RunDone, r.RunFailed, r.RunCut} {
			const failed, lost = 2, 3
			tone := part.FigureTone(stale || text == human.Unknown)
			if i == failed || i == lost {
				tone = part.AlarmTone(text != "0" && text != human.Unknown, stale)
			}
			figures[i].SetIn(tone, text)
		}
		notes.Set(r.notes())
	}
}
