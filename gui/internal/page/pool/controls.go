package pool

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A settingLine shows a setting that has no entry of its own.
type settingLine struct {
	setting protocol.Setting
	value   *kit.Text
	row     fyne.CanvasObject
}

// Controls change the pool.
type Controls struct {
	content *fyne.Container
	changer intent.Changer
	view    *part.View
	visit   int // rises when the controls go out of sight, or on to another pool

	workers, rest             *fyne.Container
	core, max, queue          *sizeEntry
	workersNow, queueNow      *kit.Text
	workersTitle, lacking     *kit.Text
	resize, resizeQueue, more *kit.Button
	trial                     part.TrialChoice
	off                       *kit.Text // why nothing can be changed
	paused                    protocol.Setting
	others                    []settingLine
	renew, pause              *kit.Button
	renewal                   *kit.Text
	progress                  *kit.Meter
	answer                    *kit.Notice
}

func newControls(changer intent.Changer) *Controls {
	c := &Controls{
		changer: changer, workersNow: kit.NewText("", kit.Small.Right()), queueNow: kit.NewText("", kit.Small.Right()),
		trial: part.NewTrialChoice(), answer: kit.NewNotice(), off: kit.NewParagraph("", kit.Small.In(kit.Accent), 3),
		workersTitle: kit.NewText("", kit.Strong), lacking: kit.NewParagraph("", kit.Small, 4),
		renewal: kit.NewParagraph("", kit.Small, 2), progress: kit.NewMeter(),
	}
	resize, resizeQueue := func() { c.submit(c.core, c.max) }, func() { c.submit(c.queue) }
	c.resize, c.resizeQueue = kit.NewButton("Resize", nil, resize), kit.NewButton("Resize queue", nil, resizeQueue)
	c.more, c.renew = kit.NewButton("All settings…", nil, c.EditSettings), kit.NewButton("Renew workers", nil, c.Renew)
	c.pause = kit.NewButton("", nil, c.TogglePause)

	var lines []fyne.CanvasObject
	for _, s := range protocol.AllSettings() {
		entry := func(submit func()) *sizeEntry {
			return &sizeEntry{Entry: kit.NewEntry("", submit), setting: s, label: kit.NewText("", kit.Tiny)}
		}
		switch s.Key {
		case protocol.SettingCore:
			c.core = entry(resize)
		case protocol.SettingMax:
			c.max = entry(resize)
		case protocol.SettingQueue:
			c.queue = entry(resizeQueue)
		case protocol.SettingPaused:
			c.paused = s
		default:
			value := kit.NewText("", kit.Small.In(kit.Ink).Right())
			row := kit.Row(8, kit.NewText(s.Label, kit.Small), kit.Grow(value))
			c.others, lines = append(c.others, settingLine{s, value, row}), append(lines, row)
		}
	}

	heading := func(title, now *kit.Text) fyne.CanvasObject { return kit.Row(8, title, kit.Grow(now)) }
	c.core.block, c.max.block = kit.Column(2, c.core.label, c.core.Entry), kit.Column(2, c.max.label, c.max.Entry)
	c.queue.block = kit.Inset(4, 0, 0, 0, kit.Column(5, heading(kit.NewText("Queue", kit.Strong), c.queueNow), kit.Split(6, kit.Grow(c.queue.Entry), c.resizeQueue)))
	c.workers = kit.Column(3, heading(c.workersTitle, c.workersNow),
		kit.Split(6, kit.Grow(c.core.block), kit.Grow(c.max.block), kit.Column(2, kit.NewText("", kit.Tiny), c.resize)))
	block := func(items ...fyne.CanvasObject) fyne.CanvasObject { return kit.Pad(12, 10, kit.Column(8, items...)) }
	c.rest = kit.Column(0, kit.Rule(), block(kit.Column(3, lines...), c.more))
	// What comes and goes lies below all the buttons, so that it moves none.
	c.content = kit.Card(kit.Pad(1, 1, kit.Column(0, kit.Grow(kit.Scroll(kit.Column(0,
		block(
			c.workers, c.queue.block,
			kit.Inset(4, 0, 0, 0, kit.Row(10, kit.NewText("For how long", kit.Small), kit.Grow(kit.Outlined(c.trial.Choice))))),
		c.rest,
		kit.Rule(),
		block(c.pause, c.renew, c.progress, c.renewal, c.lacking),
	))), kit.Pad(12, 8, kit.Column(8, c.off, c.answer.Content)))))
	return c
}

func (c *Controls) show(v *part.View) {
	c.view = v
	p := v.Pool
	cannot := p.Cannot(protocol.OpSet)
	switch kit.Show(c.off, cannot != nil); {
	case errors.Is(cannot, client.ErrNotConnected):
		c.off.Set("Controls are off: the link is down.")
	case cannot != nil:
		c.off.Set(say.Sentence("controls are off: " + cannot.Error()))
	}
	for _, e := range []*sizeEntry{c.core, c.max, c.queue} {
		e.follow(p)
	}
	kit.Enable(c.resize, !c.core.Disabled() || !c.max.Disabled())
	kit.Enable(c.resizeQueue, !c.queue.Disabled())
	kit.Enable(c.trial, cannot == nil)
	kit.Enable(c.more, cannot == nil)
	kit.Show(c.workers, p.Has(c.core.setting) || p.Has(c.max.setting))
	c.workersTitle.Set(say.TermsOf(p.Kind).Workers)
	c.workersNow.Set(c.tense(c.core.setting, c.max.setting) + " " + say.Sizes(&p.Pool, protocol.SettingCore, protocol.SettingMax))
	c.lacking.SetOrHide(say.Lacking(&p.Pool))
	c.queueNow.Set(markLocked(c.tense(c.queue.setting)+" "+c.queue.current, p, c.queue.setting))
	for _, line := range c.others {
		text := strings.TrimSpace(c.partly(line.setting) + " " + valueOf(line.setting, p))
		kit.Show(line.row, !slices.Contains(p.Lacks.Settings, line.setting.Key))
		line.value.SetIn(part.FigureTone(p.Stale), markLocked(text, p, line.setting))
	}
	kit.Show(c.rest, slices.ContainsFunc(c.others, func(line settingLine) bool { return line.row.Visible() }))
	c.answer.Expire()
	c.showRenewal(p)
	c.showPause(p)
}

// tense says in one word how far the settings on show hold.
func (c *Controls) tense(settings ...protocol.Setting) string {
	switch {
	case c.view.Pool.Stale || c.view.Replay:
		return "was"
	case !c.view.Fleet():
		return "now"
	}
	return cmp.Or(c.partly(settings...), "each")
}

// partly is empty if all live instances have the settings on show, or else
// says in a word how many do.
func (c *Controls) partly(settings ...protocol.Setting) string {
	switch same, other := c.view.Pool.Agreement(settings...); {
	case other == 0:
		return ""
	case same > other:
		return "mostly"
	}
	return "partly"
}

func (c *Controls) showRenewal(p *viewer.Pool) {
	r := p.Renewal
	for _, o := range []fyne.CanvasObject{c.renew, c.renewal} {
		kit.Show(o, !slices.Contains(p.Lacks.Ops, protocol.OpRenew))
	}
	kit.Enable(c.renew, p.Cannot(protocol.OpRenew) == nil)
	kit.Show(c.progress, r.Pending > 0)
	c.progress.Set(float64(r.Total-r.Pending), float64(r.Total), kit.Blue)
	switch {
	case r.Pending > 0:
		c.renewal.Set("Renewing: " + human.Count(r.Pending, "worker") + " to go.")
	case p.Settings.RenewalDelay < 0:
		c.renewal.Set("Renewal is off for this pool.")
	case p.Renewed > 0:
		c.renewal.Set(human.Count(int(p.Renewed), "worker") + " renewed so far.")
	default:
		c.renewal.Set("Replaces each worker between tasks.")
	}
}

func (c *Controls) showPause(p *viewer.Pool) {
	kit.Show(c.pause, !slices.Contains(p.Lacks.Settings, c.paused.Key))
	kit.Enable(c.pause, p.Cannot(protocol.OpSet) == nil && p.CanSet(c.paused))
	if p.AnyPaused() {
		c.pause.Set("Resume the pool", nil, true)
	} else {
		c.pause.Set("Pause the pool…", nil, false)
	}
}

// submit sends those of entries that the user has edited, so that the others
// stay as each instance has them. If there are none, it sends them as shown.
func (c *Controls) submit(entries ...*sizeEntry) {
	anyEdited, typed := slices.ContainsFunc(entries, (*sizeEntry).edited), map[string]string{}
	for _, e := range entries {
		if e.edited() || !anyEdited && c.view.Pool.CanSet(e.setting) {
			typed[e.setting.Flag] = e.Text
		}
	}
	patch, err := c.view.Pool.ParsePatch(typed)
	if err != nil {
		c.answer.Fail("Not changed: " + err.Error())
		kit.Settle(c.content)
		kit.Settle(c.content)
		return
	}
	c.send(change.Set(c.view.Pool, patch).For(c.trial.Length()), func() {
		// The entries go back to following the pool.
		for _, e := range entries {
			if e.Text == typed[e.setting.Flag] {
				e.current = e.Text
			}
		}
	})
}

func (c *Controls) send(plan change.Plan, done func()) { c.changer.Change(c.changeOf(plan, done)) }

func (c *Controls) changeOf(plan change.Plan, done func()) intent.Change {
	visit := c.visit
	return intent.Change{
		Plan: plan, Preview: c.view.Fleet(),
		Answer: func() *kit.Notice {
			if c.visit != visit {
				return nil
			}
			return c.answer
		},
		Done: func() {
			if c.visit == visit {
				done()
			}
		},
	}
}

// TogglePause presses "Pause the pool…" or "Resume the pool". Only a pause takes the trial that is chosen.
func (c *Controls) TogglePause() {
	p := c.view.Pool
	if p.AnyPaused() {
		c.send(change.Pause(p, false), func() {})
		return
	}
	pause, until := c.changeOf(change.Pause(p, true).For(c.trial.Length()), func() {}), "until it is resumed"
	if c.trial.Length() > 0 {
		until = "for " + human.Duration(c.trial.Length())
	}
	if !pause.Preview {
		pause.Question = &kit.Question{
			Title:  "Pause " + p.Label + "?",
			Detail: "It starts no task " + until + ". Running tasks go on, and new ones queue while there is room.",
			Yes:    "Pause the pool", No: "Cancel",
		}
	}
	c.changer.Change(pause)
}

// Renew presses "Renew workers".
func (c *Controls) Renew() { c.send(change.Renew(c.view.Pool), func() {}) }

// EditSettings presses "All settings…".
func (c *Controls) EditSettings() {
	c.changer.EditSettings(c.view.Pool, c.trial.Length(), c.view.Fleet())
}

// WorkersEntry returns the first entry for the number of workers that takes typing, if any does.
func (c *Controls) WorkersEntry() *kit.Entry {
	if c.core.Disabled() {
		return c.max.Entry
	}
	return c.core.Entry
}

// QueueEntry returns the entry for the queue's capacity.
func (c *Controls) QueueEntry() *kit.Entry { return c.queue.Entry }

// TakeBackTyping puts the entries back to the pool's settings.
func (c *Controls) TakeBackTyping() {
	for _, e := range []*sizeEntry{c.core, c.max, c.queue} {
		e.SetText(e.current)
	}
	c.answer.Clear()
}

// leave sends answers that are still to come to the window, as the controls
// are going out of sight.
func (c *Controls) leave() {
	c.visit++
	c.answer.Clear()
}

func (c *Controls) forget() {
	c.leave()
	c.TakeBackTyping()
	c.trial.SetLength(0)
}
