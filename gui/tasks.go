package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var taskCols = kit.Cols{
	{Title: "TASK", Share: 1}, {Title: "SHARE OF RUN TIME", Width: 128},
	{Title: "DONE", Width: 48, Right: true}, {Title: "FAILED", Width: 46, Right: true}, {Title: "REJECTED", Width: 60, Right: true},
	{Title: "DROPPED", Width: 58, Right: true}, {Title: "WAIT", Width: 70, Right: true},
	{Title: "RUN: DONE", Width: 72, Right: true}, {Title: "FAILED", Width: 68, Right: true}, {Title: "CUT OFF", Width: 68, Right: true},
}

// The tasksPage shows what each task name costs the pool.
type tasksPage struct {
	content *fyne.Container
	periods *kit.Tabs
	period  int // 0: the last seconds; 1: since the start
	runs    [4]*tile
	table   *kit.Table
	costs   []viewer.Cost
}

func newTasksPage(w *Window) *tasksPage {
	p := &tasksPage{runs: [...]*tile{newTile("P99 WAIT"), newTile("P99 RUN, DONE"), newTile("P99 RUN, FAILED"), newTile("P99 RUN, CUT OFF BY CONTEXT")}}
	p.periods = kit.NewTabs([]string{"Last " + protocol.FormatDuration(viewer.Window), "Since the start"}, func(i int) {
		p.period = i
		w.refresh()
	})
	p.table = kit.NewTable(taskCols, p.newRow)
	var tiles []fyne.CanvasObject
	for _, t := range p.runs {
		tiles = append(tiles, kit.Grow(t.content))
	}
	p.content = kit.Column(gutter, kit.Split(gutter, tiles...),
		kit.Row(12, p.periods.Container, kit.Grow(kit.NewText("Times are means. Run time is split by outcome, since tasks that are cut off make the mean look healthy.", kit.Small))),
		kit.Grow(tableCard(p.table)))
	return p
}

func (p *tasksPage) view() fyne.CanvasObject { return p.content }

func (p *tasksPage) update(s *scene) {
	f := &s.pool.Current
	for i, times := range []viewer.Percentiles{f.Wait, f.RunSucceeded, f.RunFailed, f.RunInterrupted} {
		note := "none in the last " + protocol.FormatDuration(viewer.Window)
		if times.Known {
			note = dotted("p50 "+protocol.FormatDuration(times.P50), "p95 "+protocol.FormatDuration(times.P95))
		}
		p.runs[i].set(p99(times), figureTone(s.pool.Stale || !times.Known), note)
	}
	p.periods.Select(p.period)
	p.costs = s.monitor.Costs(s.pool.Name, s.ids...)
	p.table.Update(len(p.costs), kit.Even(poolRowHeight), "No task has run yet. Name tasks with pool.Named to tell them apart here.")
}

func mean(t protocol.Timing) string {
	if t.Count == 0 {
		return protocol.Unknown
	}
	return protocol.FormatDuration(t.Mean())
}

func (p *tasksPage) newRow() (fyne.CanvasObject, func(int)) {
	name, share, figures := kit.NewText("", kit.Strong.Name()), newGauge(), make([]*kit.Text, len(taskCols)-2)
	cells := []fyne.CanvasObject{name, share.content}
	for i := range figures {
		figures[i] = kit.NewText("", kit.Body.Right())
		cells = append(cells, figures[i])
	}
	return ruled(taskCols.Cells(cells...)), func(i int) {
		cost := &p.costs[i]
		t, part, busy := &cost.Recent, cost.Share, protocol.FormatNumber(cost.Workers)+" busy"
		if p.period == 1 {
			t, part, busy = &cost.Total, cost.TotalShare, ""
		}
		name.Set(cost.Name)
		share.text.Set(dotted(protocol.FormatPercent(part), busy))
		share.meter.Set(part, 1, kit.Blue)
		figures[0].Set(count(t.Succeeded))
		for i, n := range []uint64{t.Failed, t.Rejected, t.Dropped() + t.Cancelled} {
			figures[1+i].Set(count(n))
			figures[1+i].SetTone(alarmTone(n))
		}
		for i, timing := range []protocol.Timing{t.Wait, t.RunSucceeded, t.RunFailed, t.RunInterrupted} {
			figures[4+i].Set(mean(timing))
			figures[4+i].SetTone(figureTone(timing.Count == 0))
		}
	}
}
