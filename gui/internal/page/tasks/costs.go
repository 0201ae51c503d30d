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

var costFields = []kit.Field[row]{
	part.Names(kit.Col{Title: "TASK", Share: 1}, kit.Strong.Name(), func(r row) (string, string) { return r.Name, "" }),
	part.Gauges(kit.Col{Title: "SHARE OF WORKER TIME", Width: 146}, func(r row) part.Gauge {
		if !r.Busy.Unknown {
			r.Share.Text = say.Dotted(r.Share.Text, r.Busy.Text+" busy")
		}
		return part.Gauge{Cell: r.Share, Whole: 1}
	}),
	part.Figures(kit.Col{Title: "RUNNING", Width: 62}, func(r row) say.Cell { return r.Running }),
	part.Figures(kit.Col{Title: "DONE", Width: 46}, func(r row) say.Cell { return r.Done }),
	part.Alarms(kit.Col{Title: "FAILED", Width: 48}, func(r row) say.Cell { return r.Failed }),
	part.Alarms(kit.Col{Title: "LOST", Width: 44}, func(r row) say.Cell { return r.Lost }),
	part.Figures(kit.Col{Title: "WAIT", Width: 64}, func(r row) say.Cell { return r.Wait }),
	part.Figures(kit.Col{Title: "RUN: DONE", Width: 72}, func(r row) say.Cell { return r.RunDone }),
	part.Figures(kit.Col{Title: "FAILED", Width: 64, Minor: true}, func(r row) say.Cell { return r.RunFailed }),
	part.Figures(kit.Col{Title: "CUT OFF", Width: 64, Minor: true}, func(r row) say.Cell { return r.RunCut }),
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
	total               *protocol.Task
	limit               string
	canLimit, canCancel bool
}

// A task that has run for less than this will have ended before its note is read.
const longRun = time.Second

func newCosts(changer intent.Changer) *costs {
	p := &costs{times: [...]*kit.Tile{kit.NewTile("P99 WAIT"), kit.NewTile("P99 RUN, DONE"), kit.NewTile("P99 RUN, FAILED"), kit.NewTile("P99 RUN, CUT OFF")}}
	p.changer, p.sharing = changer, newSharing()
	p.table = kit.NewTable(kit.TableSpec[row]{
		Fields: costFields, NewRow: p.newRow, Height: kit.Even[row](part.RowHeight + notesHeight), Key: func(r row) kit.RowKey { return kit.RowKey{r.Name} },
		Dim: func(row) bool { return p.view.Pool.Load().Stale },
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
		p.times[i].Set(part.FigureTone(v.Pool.Load().Stale || !times.Known), say.P99(times).Text, note)
	}
	rows := make([]row, len(v.Costs))
	limits, _ := protocol.SettingNameLimits.Setting()
	canLimit := v.Pool.Cannot(protocol.OpSet) == nil && v.Pool.CanSet(limits) && !v.Pool.Ordered
	canCancel := v.Pool.Cannot(protocol.OpCancelTasks) == nil
	for i := range v.Costs {
		c := &v.Costs[i]
		rows[i] = row{say.Cost(c, total), &c.Total, say.Limit(v.Pool, c).Text, canLimit && c.HasName(), canCancel && c.HasName()}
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
		longest = "The oldest has run for " + r.Longest.Text
	}
	if r.LastError != "" {
		lastError = "Latest error: " + r.LastError
	}
	return say.Dotted(limit, longest, lastError)
}

func (p *costs) newRow() (fyne.CanvasObject, func(row)) {
	notes := kit.NewText("", kit.Small)
	cells, fillCells := p.table.NewCells()
	var shown row
	limit := kit.NewLink("Limit…", func() { p.changer.LimitTasks(p.view.Pool, shown.total.Name, p.view.Fleet()) })
	cancel := kit.NewLink("Cancel…", func() { p.changer.CancelTasks(p.view.Pool, shown.total.Name) })
	below := kit.Inset(0, 7, 0, 14, kit.Row(2, kit.Grow(notes), limit, cancel))
	return kit.Ruled(kit.Column(0, kit.Fixed(part.RowHeight-8, cells), below)), func(r row) {
		shown = r
		kit.Show(limit, r.canLimit)
		kit.Show(cancel, r.canCancel)
		fillCells(r)
		notes.Set(r.notes())
	}
}
