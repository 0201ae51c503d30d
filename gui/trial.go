package gui

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// changeLingers is how long the latest change stays above the charts.
const changeLingers = time.Minute

// The trialStrip follows a change that is on trial or was just made: how the
// pool did before and after, and the way back.
type trialStrip struct {
	content      *fyne.Container
	box          *kit.Box
	glyph        *kit.Glyph
	what, status *kit.Text
	effect       *kit.Text
	keep, undo   *kit.Button
	events       []viewer.Event // the change, on each instance
}

func newTrialStrip(w *Window) *trialStrip {
	t := &trialStrip{
		box: kit.NewBox(kit.Clear, kit.Clear, 8), glyph: kit.NewGlyph(kit.Diamond, kit.Accent, 16),
		what: kit.NewText("", kit.Strong), status: kit.NewText("", kit.Small), effect: kit.NewParagraph("", kit.Small.In(kit.Ink), 3),
	}
	t.keep = kit.NewPrimary("Keep", func() { w.settleChanges(protocol.OpKeep, t.events) })
	t.undo = kit.NewButton("Undo", nil, func() { w.settleChanges(protocol.OpUndo, t.events) })
	t.content = kit.Stack(t.box, kit.Inset(6, 8, 6, 12, kit.Row(8,
		t.glyph, kit.Grow(kit.Column(0, kit.Row(8, kit.AtMost(900, t.what), t.status), t.effect)), kit.Row(6, t.undo, t.keep))))
	return t
}

func isSet(e viewer.Event) bool { return e.Change != nil && e.Change.Op == protocol.OpSet }

// latestChange returns the newest trial, or else the change that was made or
// undone a moment ago, together with its like on other instances.
func latestChange(events []viewer.Event, now time.Time) []viewer.Event {
	i := slices.IndexFunc(events, func(e viewer.Event) bool { return isSet(e) && e.Change.Status == protocol.OnTrial })
	if i < 0 {
		i = slices.IndexFunc(events, func(e viewer.Event) bool { return isSet(e) || e.Change != nil && e.Change.Op == protocol.OpUndo })
		if i < 0 || now.Sub(events[i].Time) > changeLingers {
			return nil
		}
		if undo := events[i]; undo.Change.Op == protocol.OpUndo {
			if i = slices.IndexFunc(events, func(e viewer.Event) bool {
				return isSet(e) && e.ID == undo.Change.Undoes && e.Run == undo.Run && e.Change.Status == protocol.Undone
			}); i < 0 {
				return nil
			}
		}
	}
	first, seen := events[i], map[viewer.ID]bool{}
	patch := protocol.Diff(first.Change.Old, first.Change.New)
	var alike []viewer.Event
	for _, e := range events[i:] {
		if !isSet(e) || seen[e.Instance] || e.Change.Status != first.Change.Status || first.Time.Sub(e.Time) > changeLingers {
			continue
		}
		// It is alike if it set one of the same settings, and left them all the same.
		if patch.Apply(e.Change.New) == e.Change.New && patch.Apply(e.Change.Old) != e.Change.Old || len(alike) == 0 {
			alike, seen[e.Instance] = append(alike, e), true
		}
	}
	return alike
}

func (t *trialStrip) update(s *scene, events []viewer.Event) {
	t.events = latestChange(s.current(events), s.now)
	kit.Show(t.content, len(t.events) > 0)
	if len(t.events) == 0 {
		return
	}
	e := t.events[0]
	c, where := e.Change, ""
	if s.fleet() {
		where = "on " + protocol.FormatCount(len(t.events), "instance")
	}
	if undoable(c) {
		t.box.SetFill(kit.Tint(kit.Accent))
		t.glyph.Set(kit.Diamond, kit.Accent)
		t.what.Set(c.String())
	} else {
		t.box.SetFill(kit.Track)
		t.glyph.Set(kit.Ring, kit.Muted)
		t.what.Set("No longer in force: " + c.String())
	}
	t.status.Set(dotted(changeStatus(c, s.now), where))
	before, after := effect(c)
	t.effect.Set(strings.TrimSpace(sentence(c.Note) + " " + before + " " + after))
	kit.Show(t.effect, t.effect.String() != "")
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
func effect(c *protocol.Change) (before, after string) {
	if c.Before != nil {
		before = "Before: " + c.Before.String() + "."
	}
	if c.After != nil {
		after = "After: " + c.After.String() + "."
	}
	return before, after
}

func onTrial(events []viewer.Event) (trials []viewer.Event) {
	for _, e := range events {
		if isSet(e) && e.Change.Status == protocol.OnTrial {
			trials = append(trials, e)
		}
	}
	return trials
}

// current leaves out the events of runs that have ended. Their IDs mean nothing
// to the agents that run now, and their trials and alerts ended with them.
func (s *scene) current(events []viewer.Event) []viewer.Event {
	runs := make(map[viewer.ID]string, len(s.chosen))
	for i := range s.chosen {
		runs[s.chosen[i].ID] = s.chosen[i].Hello.Run
	}
	return slices.DeleteFunc(slices.Clone(events), func(e viewer.Event) bool { return runs[e.Instance] != e.Run })
}
