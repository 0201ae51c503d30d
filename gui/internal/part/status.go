// Package part has the pieces that more than one page shows.
package part

import (
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

var statusLooks = map[say.Level]kit.Status{
	say.Quiet:  {Shape: kit.Ring, Tone: kit.Muted},
	say.Good:   {Shape: kit.Tick, Tone: kit.Good},
	say.Active: {Shape: kit.Diamond, Tone: kit.Accent},
	say.Old:    {Shape: kit.Clock, Tone: kit.Muted},
	say.Warn:   {Shape: kit.Triangle, Tone: kit.Warn},
	say.Bad:    {Shape: kit.Octagon, Tone: kit.Bad},
}

// Status gives a status its shape and colour.
func Status(s say.Status) kit.Status {
	look := statusLooks[s.Level]
	look.Word = s.Word
	return look
}

// FigureTone dims a figure that is no longer current.
func FigureTone(stale bool) kit.Tone {
	if stale {
		return kit.Faint
	}
	return kit.Ink
}

// AlarmTone picks out a current figure that should be zero and is not.
func AlarmTone(aboveZero, stale bool) kit.Tone {
	if aboveZero && !stale {
		return kit.Bad
	}
	return kit.Faint
}
