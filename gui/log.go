package gui

import (
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var logCols = kit.Cols{{Title: "WHEN", Width: 60}, {Title: "POOL", Width: 130}, {Title: "WHAT", Share: 1}, {Title: "STATUS", Width: 176}, {Width: 104}}

// The logPage lists the changes, the alerts, or all that happened to one pool.
type logPage struct {
	w       *Window
	content *fyne.Container
	table   *kit.Table
	rows    []viewer.Event
	firing  map[eventKey]bool
}

type eventKey struct {
	run string
	id  uint64
}

// firing returns the alerts that have had no recovery yet. Events are newest first.
func firing(events []viewer.Event) map[eventKey]bool {
	type condition struct {
		run, pool string
		kind      protocol.AlertKind
	}
	seen, alerts := map[condition]bool{}, map[eventKey]bool{}
	for _, e := range events {
		if e.Alert == nil {
			continue
		}
		c := condition{e.Run, e.Pool, e.Alert.Kind}
		if !seen[c] && !e.Alert.Recovered {
			alerts[eventKey{e.Run, e.ID}] = true
		}
		seen[c] = true
	}
	return alerts
}

func newLogPage(w *Window) *logPage {
	p := &logPage{w: w}
	p.table = kit.NewTable(logCols, p.newRow)
	p.content = tableCard(p.table)
	return p
}

func (p *logPage) view() fyne.CanvasObject { return p.content }

func (p *logPage) update(s *scene) {
	at, pool := p.w.place.section, ""
	if s.pool != nil {
		pool = s.pool.Name
	}
	events := s.monitor.Events(pool, s.ids...)
	p.firing, p.rows = firing(s.current(events)), p.rows[:0]
	for _, e := range events {
		if at == poolSection || (at == changesSection) == (e.Change != nil) {
			p.rows = append(p.rows, e)
		}
	}
	ifEmpty := map[section]string{
		changesSection: "No settings have been changed since the app started.",
		alertsSection:  "There have been no alerts.",
		poolSection:    "This pool has had no changes and no alerts.",
	}[at]
	p.table.Update(len(p.rows), func(i int) float32 {
		lines := 0
		for _, text := range story(&p.rows[i].Event) {
			lines += p.lines(text)
		}
		return max(50, 17*float32(lines)+16)
	}, ifEmpty)
}

// story tells an event in a headline and up to four details.
func story(e *protocol.Event) (parts [5]string) {
	parts[0] = e.String()
	switch c := e.Change; {
	case c != nil:
		parts[1] = "by " + c.From
		if c.Op != protocol.OpCancel {
			parts[2] = sentence(c.Note)
		}
		parts[3], parts[4] = effect(c)
	case e.Stacks != nil:
		parts[0] = sentence(parts[0])
	}
	return parts
}

// lines guesses generously how many lines a text takes, as measuring a long
// log at every beat would be slow.
func (p *logPage) lines(text string) int {
	const otherColumns, runeWidth = 560, 6.8
	room := max(p.table.Size().Width-otherColumns, 100)
	return min(int(math.Ceil(float64(utf8.RuneCountInString(text))*runeWidth/float64(room))), 4)
}

func (p *logPage) status(e *viewer.Event, s *scene) status {
	now := s.now
	switch {
	case e.Change != nil && len(s.current([]viewer.Event{*e})) == 0:
		return status{kit.Ring, kit.Muted, "before a restart"}
	case e.Change != nil && e.Change.Status == protocol.OnTrial:
		return status{kit.Clock, kit.Accent, changeStatus(e.Change, now)}
	case e.Change != nil && e.Change.Status == protocol.Applied:
		return status{kit.Diamond, kit.Accent, changeStatus(e.Change, now)}
	case e.Change != nil:
		return status{kit.Ring, kit.Muted, changeStatus(e.Change, now)}
	case e.Alert == nil:
		return status{kit.Layers, kit.Muted, "evidence"}
	case e.Alert.Recovered:
		return status{kit.Tick, kit.Good, "recovered"}
	case p.firing[eventKey{e.Run, e.ID}]:
		return status{kit.Triangle, kit.Warn, "firing"}
	default:
		return status{kit.Ring, kit.Muted, "over"}
	}
}

func (p *logPage) newRow() (fyne.CanvasObject, func(int)) {
	var e viewer.Event
	when, day, pool, instance := kit.NewText("", kit.Body), kit.NewText("", kit.Tiny), kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Tiny.Name())
	pill, parts := kit.NewPill(), []*kit.Text{kit.NewParagraph("", kit.Body, 1)}
	what := []fyne.CanvasObject{parts[0]}
	for range 4 {
		detail := kit.NewParagraph("", kit.Small, 1)
		parts, what = append(parts, detail), append(what, detail)
	}
	keep := kit.NewLink("Keep", func() { p.w.settleChanges(protocol.OpKeep, []viewer.Event{e}) })
	undo := kit.NewLink("Undo", func() { p.w.settleChanges(protocol.OpUndo, []viewer.Event{e}) })
	stacks := kit.NewLink("Show stacks", func() { p.w.openCapture(e) })
	row := kit.NewTap(ruled(logCols.Cells(
		kit.Column(0, when, day), kit.Column(0, pool, instance), kit.Column(0, what...),
		kit.Row(0, pill.Container), kit.Row(2, kit.Spring(), keep, undo, stacks),
	)), 0, func() { p.w.openTab(e.Pool, chartsTab) })
	optional := func(t *kit.Text, text string) {
		t.Set(text)
		kit.Show(t, text != "")
	}
	return row, func(i int) {
		s := &p.w.scene
		e = p.rows[i]
		var date, label string
		if d := e.Time.Local().Format("Jan 2"); d != time.Now().Format("Jan 2") {
			date = d
		}
		if s.fleet() {
			label = e.Label
		}
		c := e.Change
		when.Set(clock(e.Time))
		pool.Set(e.Pool)
		optional(day, date)
		optional(instance, label)
		for i, text := range story(&e.Event) {
			parts[i].SetLines(max(p.lines(text), 1))
			optional(parts[i], text)
		}
		p.status(&e, s).showIn(pill)
		// An event's ID means something only to the run that gave it.
		changeable := c != nil && !s.replay && slices.ContainsFunc(s.chosen, func(in viewer.Instance) bool { return in.Hello.Run == e.Run && in.Controllable() })
		kit.Show(keep, changeable && c.Status == protocol.OnTrial)
		kit.Show(undo, changeable && undoable(c))
		kit.Show(stacks, e.Stacks != nil)
	}
}
