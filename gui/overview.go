package gui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	poolRowHeight    = 44
	verdictRowHeight = 42
	sparkPoints      = 40
)

var overviewCols = slices.Concat(
	kit.Cols{{Title: "POOL", Share: 1.25}, {Title: "VERDICT", Width: 108}}, vitalCols, kit.Cols{{Title: "LAST MINUTE", Share: 1}})

// The overviewPage has a row for each pool, those in trouble first.
type overviewPage struct {
	w                                   *Window
	content                             *fyne.Container
	filter                              *kit.Entry
	health, done, lost, queued, process *tile
	table                               *kit.Table
	rows                                []*viewer.Pool
	unknown                             int // how many of a sparkline's points are from before the history
}

func newOverviewPage(w *Window) *overviewPage {
	p := &overviewPage{
		w: w, health: newTile("POOLS"), done: newTile("DONE"), lost: newTile("NOT DONE"), queued: newTile("QUEUED"), process: newTile("CPU"),
	}
	p.filter = kit.NewEntry("Find a pool", func() {
		if len(p.rows) > 0 {
			w.openPool(p.rows[0].Name)
		}
	})
	p.filter.OnChanged = func(string) { w.refresh() }
	p.table = kit.NewTable(overviewCols, p.newRow)
	p.content = kit.Column(gutter,
		kit.Split(gutter, kit.Grow(p.health.content), kit.Grow(p.done.content), kit.Grow(p.lost.content), kit.Grow(p.queued.content), kit.Grow(p.process.content)),
		kit.Grow(tableCard(p.table)))
	return p
}

func (p *overviewPage) view() fyne.CanvasObject { return p.content }

func inTrouble(p *viewer.Pool) bool { return !p.Stale && unhealthy(p.Diagnosis.Verdict) }

func (p *overviewPage) update(s *scene) {
	wanted := strings.ToLower(strings.TrimSpace(p.filter.Text))
	p.rows = p.rows[:0]
	for i := range s.pools {
		if wanted == "" || strings.Contains(strings.ToLower(s.pools[i].Name), wanted) {
			p.rows = append(p.rows, &s.pools[i])
		}
	}
	// Newer trouble goes below older that is as bad, so that buttons seldom move under the pointer.
	slices.SortStableFunc(p.rows, func(a, b *viewer.Pool) int {
		switch {
		case inTrouble(a) && inTrouble(b):
			return cmp.Or(cmp.Compare(urgency(b), urgency(a)), a.Diagnosis.Since.Compare(b.Diagnosis.Since))
		case inTrouble(a):
			return -1
		case inTrouble(b):
			return 1
		}
		return 0
	})
	p.unknown = sparkPoints - int(min(max(s.now.Sub(s.monitor.Oldest(s.ids...)), 0), time.Minute)*sparkPoints/time.Minute)
	ifEmpty := "This app has registered no pools. Pass them to agent.Start, or to the agent's Register."
	if len(s.pools) > 0 {
		ifEmpty = "No pool has “" + wanted + "” in its name."
	}
	p.table.Update(len(p.rows), func(i int) float32 {
		if inTrouble(p.rows[i]) {
			return poolRowHeight + verdictRowHeight
		}
		return poolRowHeight
	}, ifEmpty)
	p.summarise(s)
}

// totals are the sums over a scene's pools.
type totals struct {
	known, stale                             bool
	ailing, urgency, active, workers, queued int
	done, arrived, failed, turnedOff         float64
	oldest                                   time.Duration
}

func (s *scene) totals() totals {
	t := totals{stale: !s.live()}
	for i := range s.pools {
		p := &s.pools[i]
		if p.Stale && !t.stale {
			continue
		}
		if inTrouble(p) {
			t.ailing, t.urgency = t.ailing+1, max(t.urgency, urgency(p))
		}
		r := &p.Current.Rates
		t.known, t.oldest = t.known || p.Current.Known, max(t.oldest, p.OldestQueued)
		t.active, t.workers, t.queued = t.active+p.Active, t.workers+p.Workers, t.queued+p.Queued
		t.done, t.arrived, t.failed, t.turnedOff = t.done+r.Succeeded, t.arrived+r.Arrived, t.failed+r.Failed, t.turnedOff+r.Rejected+r.Dropped()
	}
	return t
}

func (p *overviewPage) summarise(s *scene) {
	t := s.totals()
	ink := figureTone(t.stale)
	switch {
	case t.stale:
		p.health.set("Unknown", ink, protocol.FormatCount(len(s.pools), "pool")+" when last seen")
	case len(s.pools) == 0:
		p.health.set("None", kit.Faint, "")
	case t.ailing > 0:
		p.health.set(count(t.ailing)+" in trouble", []kit.Tone{kit.Warn, kit.Bad}[t.urgency], count(len(s.pools)-t.ailing)+" healthy")
	default:
		p.health.set("All healthy", kit.Good, protocol.FormatCount(len(s.pools), "pool"))
	}
	p.done.set(knownRate(t.known, t.done), ink, "of "+knownRate(t.known, t.arrived)+" arriving")
	lostTone := ink
	if t.failed+t.turnedOff > t.arrived/100 && !t.stale {
		lostTone = kit.Bad
	}
	p.lost.set(knownRate(t.known, t.failed+t.turnedOff), lostTone, knownRate(t.known, t.failed)+" fail, "+knownRate(t.known, t.turnedOff)+" never run")
	oldest := "nothing waits"
	if t.queued > 0 {
		oldest = "the oldest for " + protocol.FormatDuration(t.oldest)
	}
	p.queued.set(count(t.queued), ink, oldest)

	var used, limit float64
	for i := range s.chosen {
		if in := &s.chosen[i]; in.Frame != nil && in.Frame.Process.CPU != nil && (t.stale || in.Status == viewer.Live) {
			used, limit = used+*in.Frame.Process.CPU, limit+in.Frame.Process.CPULimit
		}
	}
	if limit > 0 {
		p.process.set(protocol.FormatPercent(used/limit), ink, "of "+cores(limit))
	} else {
		p.process.set(protocol.Unknown, ink, "not known")
	}
}

// urgency is 1 for a pool that does no useful work, and otherwise 0.
func urgency(p *viewer.Pool) int {
	if verdictStatus(p.Diagnosis.Verdict).tone == kit.Bad {
		return 1
	}
	return 0
}

func (p *overviewPage) newRow() (fyne.CanvasObject, func(int)) {
	var pool string
	glyph, name, verdict := kit.NewGlyph(kit.Ring, kit.Muted, 16), kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Body)
	vitals, spark, summary := newVitals(), kit.NewSparkline(), kit.NewParagraph("", kit.Small.In(kit.Ink), 2)
	spark.Plot = chart.Plot{From: time.Unix(0, 0), To: time.Unix(0, sparkPoints-1), Series: []chart.Series{{Style: chart.Area}}}
	steps := newNextSteps(p.w)
	advice := kit.Inset(0, 14, 8, 38, kit.Row(14, kit.Grow(summary), steps.content))
	cells := slices.Concat([]fyne.CanvasObject{kit.Row(8, glyph, kit.Grow(name)), verdict}, vitals.cells(), []fyne.CanvasObject{spark})
	row := kit.NewTap(kit.Column(0, kit.Fixed(poolRowHeight-1, overviewCols.Cells(cells...)), kit.Fixed(verdictRowHeight, advice), kit.Rule()), 0,
		func() { p.w.openPool(pool) })

	return row, func(i int) {
		s, at := &p.w.scene, p.rows[i]
		st := poolStatus(&at.Pool, at.Stale)
		pool = at.Name
		glyph.Set(st.shape, st.tone)
		name.Set(at.Name)
		verdict.Set(st.word)
		verdict.SetTone(st.tone)
		vitals.set(&at.Gauges, at.Total, &at.Current, at.Stale)
		setSpark(spark, s.monitor.Sparkline(at.Name, sparkPoints, s.ids...)[p.unknown:], at.Stale)

		kit.Show(advice, inTrouble(at))
		if !inTrouble(at) {
			row.SetFill(kit.Clear)
			return
		}
		row.SetFill(kit.Tint(st.tone))
		if s.fleet() {
			summary.Set(strings.TrimSuffix(sentence(spread(at)), ".") + ": " + at.Diagnosis.Summary)
		} else {
			summary.Set(at.Diagnosis.Summary)
		}
		steps.update(s, at)
	}
}

func setSpark(spark *kit.Picture, rates []float64, stale bool) {
	p, tone := &spark.Plot, kit.Green
	if stale {
		tone = kit.Faint
	}
	line := &p.Series[0]
	p.Times, line.Values, line.Color = p.Times[:0], line.Values[:0], kit.Color(tone)
	for i, rate := range rates {
		p.Times, line.Values = append(p.Times, int64(sparkPoints-len(rates)+i)), append(line.Values, float32(rate))
	}
	spark.Refresh()
}
