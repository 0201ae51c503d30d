package part

import (
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// longestHeadline is about as many bytes as fit beside the buttons.
const longestHeadline = 50

// A ChangeStrip follows a change that is on trial or was just made: how the
// pool did before and after, and the way back.
type ChangeStrip struct {
	Zone                 *kit.Zone
	box                  *kit.Box
	glyph                *kit.Glyph
	what, status, effect *kit.Text
	keep, undo, again    *kit.Button
	rollout              viewer.Rollout
}

// NewChangeStrip returns a strip with nothing to follow yet.
func NewChangeStrip(changer intent.Changer) *ChangeStrip {
	s := &ChangeStrip{
		box: kit.NewBox(kit.Clear, kit.Clear, 8), glyph: kit.NewGlyph(kit.Diamond, kit.Accent, 16),
		what: kit.NewText("", kit.Strong), status: kit.NewText("", kit.Small), effect: kit.NewParagraph("", kit.Small.In(kit.Ink), 3),
	}
	s.keep = kit.NewPrimary("Keep", func() { changer.Change(intent.Change{Plan: change.Keep(s.rollout...)}) })
	s.undo = kit.NewButton("Undo", nil, func() { changer.Change(intent.Change{Plan: change.Undo(s.rollout...)}) })
	s.again = kit.NewPrimary("Apply again", func() {
		plan := change.Again(s.rollout...)
		changer.Change(intent.Change{Plan: plan, Preview: plan.Len() > 1})
	})
	// Each button has a place of its own, which the other never takes and a longer text does not move.
	const buttonWidth, lineHeight = 62, 30
	buttons := kit.Row(6, kit.Fixed(buttonWidth, kit.Stack(s.undo)), kit.Fixed(buttonWidth, kit.Stack(s.keep)))
	s.Zone = kit.NewZone(kit.Stack(s.box, kit.Inset(5, 8, 5, 12, kit.Column(0,
		kit.Fixed(lineHeight, kit.Row(8, s.glyph, kit.Grow(kit.Row(8, kit.AtMost(900, s.what), s.status, s.again)), buttons)),
		kit.Inset(0, 0, 0, 24, s.effect)))))
	return s
}

// Show follows the most recent of changes, on the page of v's open pool or else of all.
func (s *ChangeStrip) Show(v *View, changes []viewer.Event) {
	if kit.Pointed(s.Zone) {
		s.rollout = asTheyAreNow(s.rollout, changes)
	} else {
		s.rollout = viewer.RecentChange(changes, v.Now)
	}
	if kit.Show(s.Zone, len(s.rollout) > 0); len(s.rollout) == 0 {
		return
	}
	words := say.Rollout(v.Pool, s.rollout, v.Now)
	status := Status(words.Status)
	s.box.SetFill(kit.Tint(status.Tone))
	s.glyph.Set(status.Shape, status.Tone)
	headline, details := words.What, []string{words.Note, words.Before, words.After}
	if len(s.rollout) > 1 && !s.rollout.Lost() && len(headline) > longestHeadline {
		headline, details = "A change on "+human.Count(len(s.rollout), "instance"), []string{words.What + ".", words.Note}
	}
	s.what.Set(headline)
	where := ""
	if v.Fleet() && len(s.rollout) == 1 { // the words for several say where
		where = "on " + s.rollout[0].Label
	}
	s.status.Set(say.Dotted(status.Word, where))
	s.effect.SetOrHide(strings.TrimSpace(strings.Join(details, " ")))
	kit.Show(s.again, slices.ContainsFunc(s.rollout, viewer.Event.CanRepeat))
	kit.Show(s.keep, s.rollout.OnTrial())
	kit.Show(s.undo, s.rollout.InForce())
	kit.Enable(s.keep, slices.ContainsFunc(s.rollout, viewer.Event.CanKeep))
	kit.Enable(s.undo, slices.ContainsFunc(s.rollout, viewer.Event.CanUndo))
}

// asTheyAreNow returns the latest form of r's events.
func asTheyAreNow(r viewer.Rollout, events []viewer.Event) viewer.Rollout {
	return viewer.Only(events, func(e viewer.Event) bool {
		return slices.ContainsFunc(r, func(old viewer.Event) bool { return old.Run == e.Run && old.ID == e.ID })
	})
}
