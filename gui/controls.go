package gui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var trialLengths = []time.Duration{0, 30 * time.Second, time.Minute, usualTrial, 15 * time.Minute, time.Hour}

// newTrialChoice returns the choice of how long a change lasts. Its
// SelectedIndex is into trialLengths.
func newTrialChoice() *kit.Choice {
	labels := []string{"until changed"}
	for _, d := range trialLengths[1:] {
		labels = append(labels, protocol.FormatDuration(d)+" trial")
	}
	return kit.NewChoice(labels, labels[0])
}

func field(name string) viewer.Field {
	fields := viewer.Fields()
	return fields[slices.IndexFunc(fields, func(f viewer.Field) bool { return f.Name == name })]
}

// A sizeEntry shows a setting as it is, until the user types another value.
type sizeEntry struct {
	*kit.Entry
	field   viewer.Field
	current string
}

func (e *sizeEntry) follow(s protocol.Settings) {
	text := e.field.Format(s)
	if e.Text == e.current && text != e.current {
		e.SetText(text)
	}
	e.current = text
}

// The controls change the open pool.
type controls struct {
	w                         *Window
	content                   *fyne.Container
	subject                   place // whose settings the entries hold
	core, max, queue          *sizeEntry
	workersNow, queueNow      *kit.Text
	resize, resizeQueue, more *kit.Button
	trial                     *kit.Choice
	notice                    *notice
	locked                    *kit.Text
	others                    []viewer.Field
	values                    []*kit.Text
	renew                     *kit.Button
	renewal                   *kit.Text
	progress                  *kit.Meter
}

func newControls(w *Window) *controls {
	c := &controls{
		w: w, workersNow: kit.NewText("", kit.Small.Right()), queueNow: kit.NewText("", kit.Small.Right()), trial: newTrialChoice(),
		notice: newNotice(), locked: kit.NewParagraph("", kit.Small.In(kit.Accent), 3), renewal: kit.NewParagraph("", kit.Small, 2), progress: kit.NewMeter(),
	}
	resize, resizeQueue := func() { c.submit(c.core, c.max) }, func() { c.submit(c.queue) }
	entry := func(name string, submit func()) *sizeEntry {
		return &sizeEntry{Entry: kit.NewEntry("", submit), field: field(name)}
	}
	c.core, c.max, c.queue = entry("core", resize), entry("max", resize), entry("queue", resizeQueue)
	c.resize, c.resizeQueue = kit.NewButton("Resize", nil, resize), kit.NewButton("Resize queue", nil, resizeQueue)
	c.more, c.renew = kit.NewButton("All settings…", nil, w.showSettings), kit.NewButton("Renew workers", nil, w.renew)

	var rows []fyne.CanvasObject
	for _, f := range viewer.Fields() {
		if !slices.Contains([]string{"core", "max", "queue"}, f.Name) {
			value := kit.NewText("", kit.Small.In(kit.Ink).Right())
			c.others, c.values = append(c.others, f), append(c.values, value)
			rows = append(rows, kit.Row(8, kit.NewText(f.Label, kit.Small), kit.Grow(value)))
		}
	}
	labelled := func(label string, o fyne.CanvasObject) fyne.CanvasObject {
		return kit.Column(2, kit.NewText(label, kit.Tiny), o)
	}
	heading := func(title string, now fyne.CanvasObject) fyne.CanvasObject {
		return kit.Row(8, kit.NewText(title, kit.Strong), kit.Grow(now))
	}
	part := func(items ...fyne.CanvasObject) fyne.CanvasObject { return kit.Pad(12, 10, kit.Column(8, items...)) }
	c.content = kit.Card(kit.Pad(1, 1, kit.Scroll(kit.Column(0,
		part(c.locked,
			kit.Column(3, heading("Workers", c.workersNow),
				kit.Split(6, kit.Grow(labelled("core", c.core.Entry)), kit.Grow(labelled("max", c.max.Entry)), labelled("", c.resize))),
			kit.Inset(4, 0, 0, 0, kit.Column(5, heading("Queue", c.queueNow), kit.Split(6, kit.Grow(c.queue.Entry), c.resizeQueue))),
			kit.Inset(4, 0, 0, 0, kit.Row(10, kit.NewText("For how long", kit.Small), kit.Grow(kit.Outlined(c.trial)))), c.notice.content),
		kit.Rule(),
		part(kit.Column(3, rows...), c.more),
		kit.Rule(),
		part(c.renew, c.progress, c.renewal),
	))))
	return c
}

func (c *controls) update(s *scene) {
	p := s.pool
	entries := []*sizeEntry{c.core, c.max, c.queue}
	if at := c.w.place; at != c.subject {
		c.subject = at
		c.notice.clear()
		c.trial.SetSelectedIndex(0)
		for _, e := range entries {
			e.current = e.Text
		}
	}
	locked := s.locked()
	c.locked.Set(locked)
	kit.Show(c.locked, locked != "")
	for _, control := range []fyne.Disableable{c.core.Entry, c.max.Entry, c.queue.Entry, c.resize, c.resizeQueue, c.trial, c.more} {
		kit.Enable(control, locked == "")
	}
	for _, e := range entries {
		e.follow(p.Settings)
	}
	// tense says in one word how far a setting on show holds.
	tense := func(differs func(protocol.Patch) bool) string {
		switch {
		case p.Stale || s.replay:
			return "was"
		case !s.fleet():
			return "now"
		case slices.ContainsFunc(p.Members, func(m viewer.Member) bool { return !m.Stale && differs(m.Differs) }):
			return "mostly"
		}
		return "each"
	}
	now := tense(func(d protocol.Patch) bool { return d.CoreWorkers != nil || d.MaxWorkers != nil })
	c.workersNow.Set(fmt.Sprintf("%s core %d, max %d", now, p.Settings.CoreWorkers, p.Settings.MaxWorkers))
	c.queueNow.Set(tense(func(d protocol.Patch) bool { return d.QueueCapacity != nil }) + " " + protocol.FormatCapacity(p.Settings.QueueCapacity))
	for i, f := range c.others {
		c.values[i].Set(f.Format(p.Settings))
	}
	c.notice.expire()

	r := p.Renewal
	kit.Enable(c.renew, locked == "")
	kit.Show(c.progress, r.Pending > 0)
	c.progress.Set(float64(r.Total-r.Pending), float64(r.Total), kit.Blue)
	switch {
	case r.Pending > 0:
		c.renewal.Set("Renewing: " + protocol.FormatCount(r.Pending, "worker") + " to go.")
	case p.Settings.RenewalDelay < 0:
		c.renewal.Set("Renewal is off for this pool.")
	case p.Renewed > 0:
		c.renewal.Set(protocol.FormatCount(int(p.Renewed), "worker") + " renewed so far.")
	default:
		c.renewal.Set("Replaces each worker between tasks.")
	}
}

// outlet is where the answer to a command goes: beside the controls, unless
// they have moved on to another pool by then.
func (c *controls) outlet() func() *notice {
	subject := c.subject
	return func() *notice {
		if c.w.place == subject {
			return c.notice
		}
		return c.w.toast
	}
}

func (c *controls) submit(entries ...*sizeEntry) {
	typed := map[string]string{}
	for _, e := range entries {
		typed[e.field.Name] = e.Text
	}
	patch, err := viewer.ParsePatch(typed)
	if err != nil {
		c.notice.fail(failure(err))
		c.w.refresh()
		return
	}
	cmd := protocol.Command{Op: protocol.OpSet, Pool: c.subject.pool, Patch: patch, For: trialLengths[c.trial.SelectedIndex()]}
	subject := c.subject
	c.w.send(cmd, c.outlet(), func() {
		// The entries go back to following the pool.
		for _, e := range entries {
			if c.subject == subject && e.Text == typed[e.field.Name] {
				e.current = e.Text
			}
		}
	})
}

// focusControl opens the pool's controls and puts the keyboard in one.
func (w *Window) focusControl(e *sizeEntry) {
	if w.scene.pool != nil {
		w.openTab(w.place.pool, chartsTab)
		w.win.Canvas().Focus(e.Entry)
	}
}

func (w *Window) renew() {
	if w.scene.pool != nil {
		w.openTab(w.place.pool, chartsTab)
		w.send(protocol.Command{Op: protocol.OpRenew, Pool: w.place.pool}, w.pages.pool.controls.outlet(), nil)
	}
}
