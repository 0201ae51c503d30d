// Package eventlog is the page that lists changes, restarts, alerts and captured stacks.
package eventlog

import (
	"cmp"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

var fields = []kit.Field[row]{
	part.Ranked(kit.Col{Title: "WHEN", Width: 60}, func(r row) say.Cell { return say.Cell{Value: -float64(r.event.Time.UnixMicro())} }),
	part.Ranked(kit.Col{Title: "POOL", Share: 1}, func(r row) say.Cell { return say.Name(say.Dotted(r.event.Pool, r.event.Label)) }),
	part.Ranked(kit.Col{Title: "WHAT", Share: 5}, func(r row) say.Cell { return say.Name(r.words.What) }),
	part.Ranked(kit.Col{Title: "STATUS", Width: 176}, func(r row) say.Cell { return r.words.Status.Cell() }),
}

// A Kind is the part of the log that a page lists.
type Kind int

// The kinds.
const (
	Changes Kind = iota // with the restarts
	Alerts              // with the stacks
	OfPool              // everything about the one pool in the view
)

// A Page shows a [part.View].
type Page struct {
	Content *fyne.Container
	to      intent.Navigator
	changer intent.Changer
	kind    Kind
	bar     *bar
	table   *kit.Table[row]
	view    *part.View
}

type row struct {
	event *viewer.Event
	words say.EventRow
}

// story tells the event in a headline and up to four details.
func (r *row) story() [5]string {
	by := r.words.By
	if by != "" {
		by = "by " + by
	}
	return [...]string{r.words.What, by, r.words.Note, r.words.Before, r.words.After}
}

// New returns an empty page.
func New(kind Kind, to intent.Navigator, changer intent.Changer) *Page {
	p := &Page{kind: kind, to: to, changer: changer}
	p.table = kit.NewTable(kit.TableSpec[row]{Fields: fields, NewRow: p.newRow, Height: p.height, Key: func(r row) kit.RowKey { return kit.RowKey{r.event.Key()} }})
	p.bar = p.newBar()
	p.Content = kit.Column(8, p.bar.content, kit.Grow(p.table.Card()))
	return p
}

// Show draws v.
func (p *Page) Show(v *part.View) {
	p.view = v
	p.bar.show(p.kind, p.pools())
	all := viewer.Only(v.Events(), func(e viewer.Event) bool { return p.kind == OfPool || e.InChangeLog() == (p.kind == Changes) })
	events := viewer.FiringFirst(say.Matching(all, p.bar.filter.Text, v.Now))
	rows := make([]row, len(events))
	for i := range rows {
		rows[i] = row{&events[i], say.Event(events[i], v.Now)}
	}
	var ifEmpty string
	switch {
	case len(all) > 0:
		ifEmpty = "Nothing here has “" + strings.TrimSpace(p.bar.filter.Text) + "”."
	case p.kind == Alerts:
		ifEmpty = "There have been no alerts."
	default:
		ifEmpty = say.EmptyLog(v.Chosen)
	}
	p.table.Set(rows, ifEmpty)
}

const lineHeight, rowPadding, leastHeight = 17, 16, 58

func (p *Page) height(r row) float32 {
	lines := 0
	for _, text := range r.story() {
		lines += p.lines(text)
	}
	return max(leastHeight, lineHeight*float32(lines)+rowPadding)
}

// lines guesses generously how many lines a text takes, as measuring a long
// log at every beat would be slow.
func (p *Page) lines(text string) int {
	const what, runeWidth, most = 2, 6.8, 5
	widths, _ := p.table.Cols.Widths(p.table.Size().Width)
	room := max(widths[what], 100)
	return min(int(math.Ceil(float64(utf8.RuneCountInString(text))*runeWidth/float64(room))), most)
}

func (p *Page) newRow() (fyne.CanvasObject, func(row)) {
	var e viewer.Event
	when, day := kit.NewText("", kit.Body), kit.NewText("", kit.Tiny)
	name, instance := kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Tiny.Name())
	pill, story := kit.NewPill(), []*kit.Text{kit.NewParagraph("", kit.Body, 1)}
	what := []fyne.CanvasObject{story[0]}
	for range len(new(row).story()) - 1 {
		detail := kit.NewParagraph("", kit.Small, 1)
		story, what = append(story, detail), append(what, detail)
	}
	open := func() {
		if !e.IsRestart() {
			p.to.OpenEvent(e)
		}
	}
	again := kit.NewLink("Apply again", func() { p.changer.Change(intent.Change{Plan: change.Again(e)}) })
	var pool *viewer.Pool // of a firing alert
	mute := kit.NewLink("Mute…", func() { p.changer.MuteAlerts(pool) })
	unmute := kit.NewLink("Unmute", func() { p.unmute(pool, e.Instance) })
	keep := kit.NewLink("Keep", func() { p.changer.Change(intent.Change{Plan: change.Keep(e)}) })
	undo := kit.NewLink("Undo", func() { p.changer.Change(intent.Change{Plan: change.Undo(e)}) })
	stacks := kit.NewLink("Show stacks", open)
	actions := kit.Row(2, undo, keep, again, mute, unmute, stacks) // Undo stays where it is when Keep goes
	tap := kit.NewTap(kit.Ruled(p.table.Cols.Cells(kit.Column(0, when, day), kit.Column(0, name, instance), kit.Column(0, what...), kit.Column(2, kit.Row(0, pill.Content), actions))), 0, open)

	return tap, func(r row) {
		e = *r.event
		when.Set(say.Clock(e.Time))
		day.Set(e.Time.Local().Format("Jan 2"))
		kit.Show(day, day.String() != time.Now().Format("Jan 2"))
		name.Set(cmp.Or(e.Pool, e.App))
		instance.Set(e.Label)
		kit.Show(instance, p.view.Fleet())
		// A row that holds still under the pointer may have less room than it wants.
		room := int((tap.Size().Height - rowPadding) / lineHeight)
		for i, text := range r.story() {
			lines := min(p.lines(text), room)
			room -= lines
			story[i].SetLines(max(lines, 1))
			story[i].Set(text)
			kit.Show(story[i], lines > 0)
		}
		pill.Set(part.Status(r.words.Status))
		kit.Show(keep, e.CanKeep())
		kit.Show(undo, e.CanUndo())
		kit.Show(again, e.CanRepeat())
		if pool = nil; e.Firing {
			pool = p.poolOf(&e)
		}
		kit.Show(mute, canMute(pool) && e.MutedUntil.IsZero())
		kit.Show(unmute, canMute(pool) && e.Controllable && !e.MutedUntil.IsZero())
		kit.Show(stacks, e.IsCapture())
	}
}
