package overview

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// Most services always have a few tasks that fail. Below this share of the
// arrivals, they are not shown in red.
const usualNotDone = 0.01

// The summary is the tiles that add up all the pools.
type summary struct {
	content                            *fyne.Container
	health, done, notDone, queued, cpu *kit.Tile
}

func newSummary() *summary {
	s := &summary{health: kit.NewTile("POOLS"), done: kit.NewTile("DONE"), notDone: kit.NewTile("NOT DONE"), queued: kit.NewTile("QUEUED"), cpu: kit.NewTile("CPU")}
	s.content = kit.Split(kit.Gutter,
		kit.Share(1.15, s.health.Content), kit.Grow(s.done.Content), kit.Share(1.2, s.notDone.Content), kit.Grow(s.queued.Content), kit.Share(0.7, s.cpu.Content))
	return s
}

func (s *summary) show(v *part.View) {
	sum := viewer.Sum(v.Pools)
	words, ink := say.Load(sum.Load), part.FigureTone(sum.Stale)
	s.showHealth(sum)
	s.done.Set(ink, say.PerSecond(words.Done).Text, "of "+say.PerSecond(words.Arrived).Text+" arriving")

	tone := ink
	if sum.NotDone() > usualNotDone*sum.Arrived {
		tone = part.AlarmTone(true, sum.Stale)
	}
	s.notDone.Set(tone, say.PerSecond(words.NotDone).Text, say.PerSecond(words.Failed).Text+" fail, "+say.PerSecond(words.Lost).Text+" lost")

	var oldest string
	switch {
	case sum.Oldest > 0:
		oldest = "oldest " + human.Duration(sum.Oldest)
	case sum.Queued == 0 && !words.Queued.Unknown:
		oldest = "nothing waits"
	}
	s.queued.Set(ink, words.Queued.Text, oldest)

	if used, of, known := viewer.CoresInUse(v.Chosen); known {
		s.cpu.Set(ink, human.Percent(used/of), "of "+say.Cores(of))
	} else {
		s.cpu.Set(ink, human.Unknown, "not known")
	}
}

func (s *summary) showHealth(sum viewer.Totals) {
	healthy, paused, unknown := say.Count(sum.Pools-sum.Ailing-sum.Paused-sum.Unknown)+" healthy", "", ""
	if sum.Paused > 0 {
		paused = say.Count(sum.Paused) + " paused"
	}
	if sum.Unknown > 0 {
		unknown = say.Count(sum.Unknown) + " unknown"
	}
	switch {
	case sum.Pools == 0:
		s.health.Set(kit.Faint, "None", "")
	case sum.Stale:
		s.health.Set(kit.Faint, "Unknown", human.Count(sum.Pools, "pool")+" when last seen")
	case sum.Ailing > 0:
		s.health.Set(part.Status(say.Verdict(sum.Worst)).Tone, say.Count(sum.Ailing)+" in trouble", say.Dotted(healthy, paused, unknown))
	case sum.Paused > 0:
		s.health.Set(kit.Accent, paused, say.Dotted(healthy, unknown))
	case sum.Unknown > 0:
		s.health.Set(kit.Ink, healthy, unknown)
	default:
		s.health.Set(kit.Good, "All healthy", human.Count(sum.Pools, "pool"))
	}
}
