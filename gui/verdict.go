package gui

import (
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/state"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	usualTrial = 5 * time.Minute
	tryLabel   = "Try for 5 min"
)

// hasFix reports whether there is advice that has not been followed yet.
func hasFix(p *state.Pool) bool {
	fix := p.Diagnosis.Fix
	return inTrouble(p) && (fix.Apply(p.Settings) != p.Settings ||
		slices.ContainsFunc(p.Members, func(m state.Member) bool { return fix.Apply(m.Settings) != m.Settings }))
}

// The verdictBanner says what is wrong with a pool, and offers the next step.
type verdictBanner struct {
	content                      *fyne.Container
	box                          *kit.Box
	glyph                        *kit.Glyph
	word, since, summary, advice *kit.Text
	try, apply, evidence         *kit.Button
	body                         *fyne.Container
	evidenceTab                  tab
}

func newVerdictBanner(w *Window) *verdictBanner {
	v := &verdictBanner{
		box: kit.NewBox(kit.Surface, kit.Border, 8), glyph: kit.NewGlyph(kit.Ring, kit.Muted, 16), word: kit.NewText("", kit.Heading),
		since: kit.NewText("", kit.Small), summary: kit.NewParagraph("", kit.Body, 2), advice: kit.NewParagraph("", kit.Small, 2),
	}
	v.try = kit.NewButton(tryLabel, nil, func() { w.followAdvice(usualTrial) })
	v.apply = kit.NewPrimary("", func() { w.followAdvice(0) })
	v.evidence = kit.NewButton("", nil, func() { w.openTab(w.place.pool, v.evidenceTab) })
	v.body = kit.Inset(0, 0, 4, 24, kit.Column(1, v.summary, v.advice))
	v.content = kit.Stack(v.box, kit.Inset(6, 8, 6, 12, kit.Column(1,
		kit.Fixed(30, kit.Row(8, v.glyph, v.word, kit.Grow(v.since), kit.Row(6, v.evidence, v.try, kit.AtMost(330, v.apply)))), v.body)))
	return v
}

func (w *Window) followAdvice(trial time.Duration) {
	if p := w.scene.pool; p != nil && hasFix(p) {
		w.send(protocol.Command{Op: protocol.OpSet, Pool: p.Name, Patch: p.Diagnosis.Fix, For: trial}, w.toToast, nil)
	}
}

func (v *verdictBanner) update(s *scene) {
	p := s.pool
	d, st := &p.Diagnosis, poolStatus(&p.Pool, p.Stale)
	if inTrouble(p) {
		v.box.SetFill(kit.Tint(st.tone))
	} else {
		v.box.SetFill(kit.Surface)
	}
	v.glyph.Set(st.shape, st.tone)
	v.word.Set(st.word)
	v.word.SetTone(st.tone)

	since := d.Summary
	switch {
	case p.Stale:
		since = "When last seen it was " + verdictStatus(d.Verdict).word + "."
	case inTrouble(p):
		since = ""
		if !d.Since.IsZero() {
			since = "since " + clock(d.Since)
		}
		if s.fleet() {
			alike := 0
			for i := range p.Members {
				if m := &p.Members[i]; !m.Stale && m.Diagnosis.Verdict == d.Verdict {
					alike++
				}
			}
			since = fmt.Sprintf("on %d of %s", alike, plural(len(p.Members), "instance"))
		}
	}
	v.since.Set(since)
	kit.Show(v.body, inTrouble(p))
	if inTrouble(p) {
		v.summary.Set(d.Summary)
		v.advice.Set(d.Advice)
		kit.Show(v.advice, d.Advice != "")
	}

	kit.Show(v.try, hasFix(p))
	kit.Show(v.apply, hasFix(p))
	kit.Enable(v.try, s.locked() == "")
	kit.Enable(v.apply, s.locked() == "")
	v.apply.Set("Apply "+d.Fix.String(), nil, true)

	kit.Show(v.evidence, inTrouble(p) && !hasFix(p) && d.Fix.IsZero())
	if d.Verdict == protocol.Stuck {
		v.evidenceTab = workersTab
		v.evidence.Set("Show the stacks", nil, true)
	} else {
		v.evidenceTab = tasksTab
		v.evidence.Set("Show the cost by task", nil, true)
	}
}

// changeLingers is how long the latest change stays above the charts.
const changeLingers = time.Minute

// The trialStrip follows a change that is on trial or was just made: how the
// pool did before and after, and the way back.
type trialStrip struct {
	content      *fyne.Container
	glyph        *kit.Glyph
	what, status *kit.Text
	effect       *kit.Text
	keep, undo   *kit.Button
	events       []state.Event // the change, on each instance
}

func newTrialStrip(w *Window) *trialStrip {
	t := &trialStrip{glyph: kit.NewGlyph(kit.Diamond, kit.Accent, 16), what: kit.NewText("", kit.Strong), status: kit.NewText("", kit.Small), effect: kit.NewText("", kit.Small.In(kit.Ink))}
	t.keep = kit.NewPrimary("Keep", func() { w.settleChanges(protocol.OpKeep, t.events) })
	t.undo = kit.NewButton("Undo", nil, func() { w.settleChanges(protocol.OpUndo, t.events) })
	t.content = kit.Stack(kit.NewBox(kit.Tint(kit.Accent), kit.Clear, 8), kit.Inset(6, 8, 6, 12, kit.Row(8,
		t.glyph, kit.Grow(kit.Column(0, kit.Row(8, kit.AtMost(330, t.what), kit.Grow(t.status)), t.effect)), kit.Row(6, t.undo, t.keep))))
	return t
}

func isSet(e state.Event) bool { return e.Change != nil && e.Change.Op == protocol.OpSet }

// latestChange returns the newest trial, or else the change that was made or
// undone a moment ago, together with its like on other instances.
func latestChange(events []state.Event, now time.Time) []state.Event {
	i := slices.IndexFunc(events, func(e state.Event) bool { return isSet(e) && e.Change.Status == protocol.OnTrial })
	if i < 0 {
		i = slices.IndexFunc(events, func(e state.Event) bool { return isSet(e) || e.Change != nil && e.Change.Op == protocol.OpUndo })
		if i < 0 || now.Sub(events[i].Time) > changeLingers {
			return nil
		}
		if undo := events[i]; undo.Change.Op == protocol.OpUndo {
			if i = slices.IndexFunc(events, func(e state.Event) bool {
				return isSet(e) && e.ID == undo.Change.Undoes && e.Run == undo.Run && e.Change.Status == protocol.Undone
			}); i < 0 {
				return nil
			}
		}
	}
	first, seen := events[i], map[state.ID]bool{}
	var alike []state.Event
	for _, e := range events[i:] {
		if isSet(e) && !seen[e.Instance] && e.Change.Status == first.Change.Status && e.Change.From == first.Change.From || e.ID == first.ID && e.Run == first.Run {
			if patch := protocol.Diff(first.Change.Old, first.Change.New); first.Time.Sub(e.Time) < changeLingers && patch.Apply(e.Change.New) == e.Change.New {
				alike, seen[e.Instance] = append(alike, e), true
			}
		}
	}
	return alike
}

func (t *trialStrip) update(s *scene, events []state.Event) {
	t.events = latestChange(events, s.now)
	kit.Show(t.content, len(t.events) > 0)
	if len(t.events) == 0 {
		return
	}
	e := t.events[0]
	c, where := e.Change, ""
	if s.fleet() {
		where = "on " + plural(len(t.events), "instance")
	}
	t.what.Set(c.String())
	t.status.Set(dotted(changeStatus(c, s.now), where, c.Note))
	t.effect.Set(effect(c))
	kit.Show(t.keep, c.Status == protocol.OnTrial)
	kit.Show(t.undo, undoable(c))
	kit.Enable(t.keep, s.locked() == "")
	kit.Enable(t.undo, s.locked() == "")
}

func undoable(c *protocol.Change) bool {
	return c.Op == protocol.OpSet && (c.Status == protocol.OnTrial || c.Status == protocol.Applied)
}

func changeStatus(c *protocol.Change, now time.Time) string {
	if c.Status == protocol.OnTrial {
		return "on trial, " + elapsed(c.Until.Sub(now)) + " left"
	}
	return string(c.Status)
}

// effect compares how a pool did before a change and after it.
func effect(c *protocol.Change) string {
	switch {
	case c.Before != nil && c.After != nil:
		return "Before: " + c.Before.String() + ".  After: " + c.After.String() + "."
	case c.Before != nil:
		return "Before: " + c.Before.String() + "."
	case c.After != nil:
		return "After: " + c.After.String() + "."
	}
	return ""
}
