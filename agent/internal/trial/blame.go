package trial

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A neighbour that has kept up for this many rounds has shown that it can
	// bear what the tried pool did in them.
	bearingRounds = 5

	// A pool that is this many times as busy or as slow as it was has changed.
	shift = 1.2

	// A neighbour gets this long to recover from a trial that has been undone, and
	// is then watched for this many rounds.
	recoveryTime  = 10 * time.Second
	recheckRounds = 5
)

// A suspect is the tried pool, as the judge of any pool sees it.
type suspect struct {
	meter    *Meter
	settings protocol.Settings // from before the trial
	start    point
}

// An onset is how things stood as a round began.
type onset struct {
	tried      point
	calmRounds int // in which the neighbour had kept up, since the trial began
}

// isInnocent reports whether the trial cannot be behind harm to a neighbour that
// began at o. Either the tried pool has done nothing at all, or it goes on as it
// did while the neighbour was well. Had they run short of something that they
// share, it would have become busier, slower or less successful. If the harm is
// to the tried pool itself, it is enough that it asks no more than it did.
func (s *suspect) isInnocent(o onset, load float64, toNeighbour bool) bool {
	now, settings := s.meter.latest, s.meter.settings
	earlier, since := between(s.start, o.tried, shortest, nil).sum(), between(o.tried, now, shortest, nil).sum()
	holdsBack := settings.Narrows(s.settings) || settings.Paused || len(settings.NameLimits.Tightened(s.settings.NameLimits)) > 0
	switch {
	case !s.meter.timed || !now.at.After(o.tried.at):
		return false // nothing is known of what it does
	case holdsBack && (now.backlog > 0 || since.ended > since.ran):
		return false // the neighbour may be waiting for those tasks
	case now.busy == s.start.busy && toNeighbour:
		return true
	}
	asBefore := o.calmRounds >= bearingRounds && busyWorkers(o.tried, now) <= shift*busyWorkers(s.start, o.tried) && since.meanRun() <= shift*earlier.meanRun()
	if toNeighbour {
		return asBefore && load < surge && since.share() >= tolerance*earlier.share()
	}
	return asBefore && since.offered/since.seconds <= shift*earlier.offered/earlier.seconds
}

func busyWorkers(from, to point) float64 { return (to.busy - from.busy) / to.at.Sub(from.at).Seconds() }

// A Recheck finds out whether undoing a trial has cured the pool that it was blamed for.
type Recheck struct {
	judge  *poolJudge
	worst  float64 // the share of its tasks that succeeded as the trial ended
	undone time.Time
}

// Pool returns that pool's name.
func (r *Recheck) Pool() string { return r.judge.meter.name }

// Look is called with each sample once the trial has been undone, until it is done.
func (r *Recheck) Look() (uncured, done bool) {
	now := r.judge.meter.latest.at
	if r.undone.IsZero() {
		r.undone, r.judge.suspect = now, nil
	}
	watched := now.Sub(r.undone) - recoveryTime - r.judge.round
	if watched <= 0 {
		r.judge.reset()
		return false, false
	}
	// A pool that is still ill, but less so, had trouble of its own and the trial made it worse.
	const clearlyBetter = 0.1
	_, stillIll := r.judge.harm()
	return stillIll && r.judge.share < r.worst+clearlyBetter, stillIll || watched > recheckRounds*r.judge.round
}
