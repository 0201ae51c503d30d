// Package workers is the page that shows who runs what, and the stacks that the
// workers share: now, or as the agent captured them when the pool turned unhealthy.
package workers

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Each look briefly stops the app to take its stacks, so the page asks only
// while it is open, and not often. It is a little under two of the window's beats.
const lookInterval = 1800 * time.Millisecond

// mostCaptures is how many of the newest captures fit beside "Now".
const mostCaptures = 3

// Intents are what the page asks for.
type Intents struct {
	intent.Navigator
	intent.Changer
	// Look asks an instance what its workers do, and calls then with the answer.
	Look func(of viewer.Member, then func(viewer.Look))
	Copy func(viewer.Look)
}

// A Page shows a [part.View].
type Page struct {
	Content     *fyne.Container
	ask         Intents
	moments     *kit.Tabs
	about       *kit.Text
	pause, copy *kit.Button
	table       *kit.Table[row]
	stacks      *kit.Table[stackRow]

	view     *part.View
	chosen   *viewer.Event
	captures []viewer.Event // those with a tab
	shown    viewer.Look
	watch    *watch
}

// A watch is the looks at one pool.
type watch struct {
	latest         *viewer.Look
	asked          time.Time
	asking, paused bool
}

type row struct {
	say.WorkerRow
	look      *viewer.Look
	worker    protocol.Worker
	canCancel bool
}

// New returns an empty page.
func New(ask Intents) *Page {
	p := &Page{ask: ask, about: kit.NewText("", kit.Small), stacks: newStackTable(), watch: new(watch)}
	p.moments = kit.NewTabs(make([]string, 1+mostCaptures), func(i int) {
		if i == 0 {
			ask.OpenTab(p.view.Pool.Key, intent.Workers)
		} else {
			ask.OpenEvent(p.captures[i-1])
		}
	})
	p.pause = kit.NewButton("", nil, func() {
		p.watch.paused = !p.watch.paused
		p.Show(p.view, p.chosen)
		kit.Settle(p.Content)
	})
	p.copy = kit.NewButton("Copy stacks", nil, func() { ask.Copy(p.shown) })
	p.table = kit.NewTable(kit.TableSpec[row]{
		Fields: []kit.Field[row]{
			part.Names(kit.Col{Title: "WORKER", Share: 1, Minor: true}, kit.Body.Name(), func(r row) (string, string) { return r.Name, "" }),
			part.Labels(kit.Col{Title: "TASK", Share: 1.3}, kit.Body, kit.Warn, func(r row) (say.Cell, string) { return say.Cell{Text: r.Task, Unknown: r.Idle}, r.Note }),
			part.Figures(kit.Col{Title: "RUNNING", Width: 70}, func(r row) say.Cell { return r.Running }),
			{Col: kit.Col{Width: 56}, NewCell: p.newCancel},
		},
		Height: kit.Even[row](34), Key: func(r row) kit.RowKey { return kit.RowKey{r.look.Run, r.worker.Name} }, Dim: func(r row) bool { return r.Idle },
	})
	p.Content = kit.Column(kit.Gutter,
		kit.Row(12, p.moments.Container, kit.Grow(p.about), kit.Row(6, kit.Fixed(80, p.pause), p.copy)),
		kit.Grow(kit.Split(kit.Gutter, kit.Share(2, p.table.Card()), kit.Share(3, p.stacks.Card()))))
	return p
}

// Forget drops what is known of the pool on show, before it shows another.
func (p *Page) Forget() { p.watch = new(watch) }

// Show draws v, with the capture that the user has chosen if there is one, and
// asks for another look if one is due.
func (p *Page) Show(v *part.View, chosen *viewer.Event) {
	p.view, p.chosen = v, chosen
	capture := p.listCaptures()
	live := capture == nil && !v.Replay
	if live {
		p.lookIfDue()
	}

	look, ifEmpty := p.watch.latest, "This pool has no workers at the moment."
	switch {
	case capture != nil:
		look = new(capture.Look())
	case v.Replay:
		look, ifEmpty = nil, "No stacks had been captured by this moment of the recording."
	case look == nil:
		ifEmpty = "Asking the agent…"
	case look.Err != nil:
		look, ifEmpty = nil, say.Sentence(look.Err.Error())
	}
	p.shown = viewer.Look{}
	if p.about.Set(""); look != nil {
		p.shown = *look
		p.about.Set(describe(look, v))
	}

	rows := make([]row, len(p.shown.Workers.Workers))
	canCancel := live && v.Pool.Cannot(protocol.OpCancel) == nil
	for i, worker := range p.shown.Workers.Workers {
		rows[i] = row{say.Worker(worker, look.Time), look, worker, canCancel && worker.TaskID != 0 && !worker.CancelRequested}
	}
	p.table.Set(rows, ifEmpty)
	p.stacks.Set(stackRows(p.shown.Stacks), "")
	kit.Enable(p.copy, len(p.shown.Stacks) > 0)
	kit.Show(p.pause, live)
	if p.watch.paused {
		p.pause.Set("Resume", nil, true)
	} else {
		p.pause.Set("Pause", nil, false)
	}
}

func describe(look *viewer.Look, v *part.View) string {
	var where, omitted string
	if v.Fleet() {
		where = look.Label
	}
	if look.Omitted > 0 {
		omitted = say.Count(look.Omitted) + " more workers are not listed"
	}
	return say.Dotted(where, say.Look(*look, v.Now), omitted)
}

func (p *Page) lookIfDue() {
	w := p.watch
	if w.paused || w.asking || time.Since(w.asked) < lookInterval {
		return
	}
	w.asking, w.asked = true, time.Now()
	p.ask.Look(*p.view.Pool.Telling(), func(look viewer.Look) {
		if w.asking = false; !w.paused {
			w.latest = &look
		}
	})
}

// listCaptures fills in the tabs, and returns the capture to show, if any.
func (p *Page) listCaptures() *viewer.Event {
	v := p.view
	p.captures = viewer.Only(v.Events(), viewer.Event.IsCapture)
	p.captures = p.captures[:min(len(p.captures), mostCaptures)]
	now, chosen := "Now", p.chosen
	if v.Replay {
		// The scrubber may have gone back to before the chosen one.
		if now = ""; chosen == nil || chosen.Time.After(v.Now) {
			chosen = nil
			if len(p.captures) > 0 {
				chosen = &p.captures[0]
			}
		}
	}
	p.moments.SetLabel(0, now)
	current := 0
	if chosen != nil {
		current = -1 // unless it has a tab
	}
	for i := range mostCaptures {
		label := ""
		if i < len(p.captures) {
			e := &p.captures[i]
			if label = "Captured " + say.Clock(e.Time); chosen != nil && e.Key() == chosen.Key() {
				current = 1 + i
			}
		}
		p.moments.SetLabel(1+i, label)
	}
	p.moments.Select(current)
	return chosen
}

func (p *Page) newCancel() (fyne.CanvasObject, func(row, bool)) {
	var shown row
	cancel := kit.NewLink("Cancel", func() { p.cancel(shown) })
	return kit.Stack(cancel), func(r row, _ bool) {
		shown = r
		kit.Show(cancel, r.canCancel)
	}
}

func (p *Page) cancel(r row) {
	where, w := r.Name, p.watch
	if p.view.Fleet() {
		where += " of " + r.look.Label
	}
	p.ask.Change(intent.Change{
		Plan: change.Cancel(*r.look, r.worker),
		Question: &kit.Question{
			Title:  fmt.Sprintf("Cancel %s?", r.Task),
			Detail: fmt.Sprintf("It has run on %s for %s. This cancels its context, and no other task's.", where, r.Running),
			Yes:    "Cancel the task", No: "Let it run",
		},
		Done: func() { w.asked, w.paused = time.Time{}, false }, // so that the outcome shows at once
	})
}
