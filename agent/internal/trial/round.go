package trial

import (
	"fmt"
	"math"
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
	neighbour bool // it is not the pool that is tried
	mayBeFed  bool // a surge that begins now may be the tried pool's new output

	settings  protocol.Settings // from before the trial, as are the two below
	baselines map[string]baseline
	before    flow // of all names, over one second
	round     time.Duration

	from    point // where this round began
	overrun bool  // by a load of its own, and it has not caught up yet
	fed     bool
	inAll   shortfall
	byName  map[string]*shortfall
}

func newPoolJudge(m *Meter) *poolJudge {
	j := &poolJudge{meter: m, settings: m.settings, baselines: m.baselines(), before: flow{seconds: 1}}
	var busy float64
	for _, b := range j.baselines {
		seconds := max(b.seconds, shortest.Seconds())
		j.before.succeeded += b.succeeded / seconds
		j.before.offered += b.offered / seconds
		j.before.ran += b.ran / seconds
		busy += b.runs.Seconds / seconds
	}
	j.round = shortestRound
	if j.before.ran > 0 {
		j.round = max(j.round, time.Duration(min(runsInStretch*busy/j.before.ran, longestRound.Seconds())*float64(time.Second)))
	}
	j.reset()
	return j
}

func (j *poolJudge) reset() {
	j.from, j.inAll, j.byName = j.meter.latest, shortfall{}, map[string]*shortfall{}
}

// harm judges the round, if it is complete.
func (j *poolJudge) harm() (string, bool) {
	now := j.meter.latest
	if !j.meter.running || j.neighbour && narrowed(j.settings, j.meter.settings) {
		j.reset() // a shutdown, or another change, is what turns tasks away
		return "", false
	}
	if now.at.Sub(j.from.at) < j.round {
		return "", false
	}
	round := between(j.from, now, j.round)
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
	if j.from = now; j.neighbour && j.overrunByOwnLoad(round, load) {
		return "", false
	}

	if j.inAll.add(expectedInAll, all.succeeded) {
		return describe("tasks", j.before, all), true
	}
	for i, f := range round {
		if j.byName[f.name] == nil {
			j.byName[f.name] = new(shortfall)
		}
		if j.byName[f.name].add(expected[i], f.succeeded) {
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
}

// add takes a round, and reports whether harm is now clear.
func (s *shortfall) add(e expectation, succeeded float64) bool {
	missing := e.successes - succeeded
	s.missing, s.variance = s.missing+missing, s.variance+e.variance
	if s.missing <= 0 {
		*s = shortfall{}
	}
	if missing <= 0 {
		return false
	}
	s.badRounds++
	return s.badRounds >= badRounds && s.missing >= max(leastShortfall, harmDeviations*math.Sqrt(s.variance))
}
