package trial

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A pool is judged in rounds. Each lasts this long and this many tasks, at
	// least, and runsInStretch run times up to longestRound.
	shortestRound, longestRound = 2 * time.Second, time.Hour
	roundTasks                  = 10

	// A round is bad if under this part of the expected successes came.
	tolerance = 0.9

	// Tasks that the trial itself turns away need less benefit of the doubt.
	sheddingTolerance = 0.98

	// Harm takes this many bad rounds, and a shortfall of this many tasks and
	// this many standard deviations, that good rounds have not made up for.
	badRounds, leastShortfall, harmDeviations = 2, 5, 3

	// A pool that is asked for this many times the work that it had has a surge.
	surge = 1.5
)

// A poolJudge watches one pool during a trial.
type poolJudge struct {
	meter     *Meter
	neighbour bool     // it is not the pool that is tried
	suspect   *suspect // the one that is, while the trial lasts
	mayBeFed  bool     // a surge that begins now may be the tried pool's new output
	goesBack  bool     // see Judge.GoesBack

	settings  protocol.Settings // from before the trial, as are the two below
	baselines map[string]baseline
	round     time.Duration

	from    point // where this round began
	began   onset // and how things stood then
	overrun bool  // by a load of its own, and it has not caught up yet
	fed     bool
	inAll   shortfall
	byName  map[string]*shortfall
	waits   waitJudge
	share   float64 // of the latest round's tasks that succeeded
}

func newPoolJudge(m *Meter) *poolJudge {
	j := &poolJudge{meter: m, settings: m.settings, baselines: m.baselines(), round: shortestRound}
	j.waits = newWaitJudge(m)
	if before := j.before(nil); before.ran > 0 {
		j.round = max(j.round, time.Duration(min(runsInStretch*before.runs.Seconds/before.ran, longestRound.Seconds())*float64(time.Second)))
	}
	j.reset()
	return j
}

// before is one second of the baselines, of all names but some.
func (j *poolJudge) before(except []string) flow {
	all := flow{seconds: 1}
	for name, b := range j.baselines {
		if seconds := max(b.seconds, shortest.Seconds()); !slices.Contains(except, name) {
			all.succeeded += b.succeeded / seconds
			all.offered += b.offered / seconds
			all.ran += b.ran / seconds
			all.runs.Seconds += b.runs.Seconds / seconds
		}
	}
	return all
}

func (j *poolJudge) reset() {
	j.waits.from, j.inAll, j.byName = j.meter.latest, shortfall{}, map[string]*shortfall{}
	j.beginRound()
}

func (j *poolJudge) beginRound() {
	if j.from = j.meter.latest; j.suspect != nil {
		j.began.tried = j.suspect.meter.latest
	}
}

// harm judges the round, if it is complete.
func (j *poolJudge) harm() (string, bool) {
	now := j.meter.latest
	if !j.meter.running || j.meter.settings.Paused || j.neighbour && j.meter.settings.Narrows(j.settings) {
		j.reset() // a shutdown, a pause or another change, is what turns tasks away
		return "", false
	}
	if !j.meter.counted {
		return j.waits.harm(now, j.meter.settings.Narrows(j.settings))
	}
	if now.at.Sub(j.from.at) < j.round {
		return "", false
	}
	limited := j.meter.settings.NameLimits.Tightened(j.settings.NameLimits)
	round := between(j.from, now, j.round, limited)
	all, load := round.sum(), j.load(round)
	expected := make([]expectation, len(round))
	var expectedInAll expectation
	for i, f := range round {
		expected[i] = j.expect(f, all, load)
		expectedInAll.successes += expected[i].successes
		expectedInAll.variance += expected[i].variance
	}
	if max(all.offered, all.ended, expectedInAll.successes) < roundTasks {
		return "", false
	}
	began := j.began
	j.share = all.share()
	if j.beginRound(); j.neighbour && j.overrunByOwnLoad(round, load) {
		return "", false
	}
	if !all.saturated {
		j.began.calmRounds++
	}

	blamed := func(s *shortfall, e expectation, succeeded float64) bool {
		if !s.add(e, succeeded, began) {
			return false
		}
		if j.suspect != nil && j.suspect.isInnocent(s.onset, load, j.neighbour) {
			*s = shortfall{excused: true}
		}
		return !s.excused
	}
	if blamed(&j.inAll, expectedInAll, all.succeeded) {
		return describe("tasks", j.before(limited), all), true
	}
	for i, f := range round {
		if j.byName[f.name] == nil {
			j.byName[f.name] = new(shortfall)
		}
		if blamed(j.byName[f.name], expected[i], f.succeeded) {
			tasks := fmt.Sprintf("%q tasks", protocol.Task{Name: f.name}.Label())
			return describe(tasks, j.baselines[f.name].flow, f), true
		}
	}
	return "", false
}

// overrunByOwnLoad reports whether a neighbour's round says nothing of the
// trial. A surge can make its tasks so late that fewer succeed than before. The
// trial can reach it in two ways only: by feeding it, which shows at once, or
// through something that they share, which slows its tasks.
func (j *poolJudge) overrunByOwnLoad(round stretch, load float64) bool {
	surging := load >= surge
	j.fed, j.mayBeFed = j.fed || j.mayBeFed && surging, false
	j.overrun = !j.fed && (surging || j.overrun && round.sum().saturated)
	for _, f := range round {
		if f.heldUp(j.baselines[f.name].flow) > 1 {
			return false
		}
	}
	return j.overrun
}

// A shortfall adds up the successes that are missing. Good rounds pay it off,
// but build up no credit, so harm counts however late it sets in.
type shortfall struct {
	missing, variance float64
	badRounds         int
	onset             onset // of the first of them
	excused           bool  // it is not the trial's doing, and does not count until a good round has ended it
}

// add takes a round, and reports whether harm is now clear.
func (s *shortfall) add(e expectation, succeeded float64, began onset) bool {
	missing := e.successes - succeeded
	if s.excused {
		s.excused = missing > 0
		return false
	}
	s.missing, s.variance = s.missing+missing, s.variance+e.variance
	if s.missing <= 0 {
		*s = shortfall{}
	}
	if missing <= 0 {
		return false
	}
	if s.badRounds++; s.badRounds == 1 {
		s.onset = began
	}
	return s.badRounds >= badRounds && s.missing >= max(leastShortfall, harmDeviations*math.Sqrt(s.variance))
}
