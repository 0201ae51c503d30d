package trial

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A trial is judged in rounds. Each lasts this long, this many run times and
	// this many tasks, at least.
	roundTime  = 2 * time.Second
	roundRuns  = 3
	roundTasks = 10

	// A round is bad if under this part of the expected successes came.
	tolerance = 0.8

	// Harm takes this many bad rounds, and a shortfall of this many tasks and
	// this many standard deviations, that good rounds have not made up for.
	badRounds, leastShortfall, deviations = 2, 5, 3

	// baselineTasks is how many tasks make a stretch of the past worth comparing with.
	baselineTasks = 50
)

// A stretch is the time between two points.
type stretch struct {
	span                      time.Duration
	succeeded, ended, offered float64
	meanRun                   time.Duration
}

// between counts tasks as they end, since one that waits out a burst may still
// succeed. Only a standing backlog's growth counts against the pool.
func between(from, to point, standing bool) stretch {
	s := stretch{span: to.at.Sub(from.at), succeeded: float64(to.succeeded - from.succeeded)}
	s.ended = s.succeeded + float64(to.lost-from.lost)
	s.offered = s.ended
	if standing {
		s.offered = max(0, s.ended+float64(to.backlog-from.backlog))
	}
	s.meanRun = protocol.Timing{Count: to.completed - from.completed, Seconds: to.runSeconds - from.runSeconds}.Mean()
	return s
}

func (s stretch) share() float64 {
	if s.offered == 0 {
		return 1
	}
	return min(1, s.succeeded/s.offered)
}

// baseline returns the worst of the recent stretches that end now. A change is
// often made just after things went wrong, and must not be blamed for that.
func (m *Meter) baseline(now point) stretch {
	standing := now.backlog > 0 && !slices.ContainsFunc(m.points, func(p point) bool {
		return now.at.Sub(p.at) < shortest/2 && p.backlog == 0
	})
	worst, found := between(m.points[0], now, standing), false
	for _, from := range slices.Backward(m.points) {
		s := between(from, now, standing)
		if s.span/roundRuns >= s.meanRun && s.span >= shortest && s.offered >= baselineTasks && (!found || s.share() < worst.share()) {
			worst, found = s, true
		}
	}
	return worst
}

// A Judge watches one trial.
type Judge struct {
	before     stretch
	share      float64 // that succeeded before, less what may have been luck
	oldWorkers int
	round      time.Duration

	from      point
	emptyAt   time.Time // when the backlog was last seen empty
	bad       int
	shortfall float64
	variance  float64
}

// Judge returns a judge for a change that is about to be made to p.
func (m *Meter) Judge(at time.Time, p *protocol.Pool) *Judge {
	m.forget(at)
	before := m.baseline(pointOf(at, p))
	// A backlog does not lower the bar here, or a trial that begins while a burst
	// drains could never fail. What it says of the pool's capacity is in the rate.
	share := stretch{succeeded: before.succeeded, offered: before.ended}.share()
	j := &Judge{
		before:     before,
		share:      max(0, share-1.5*math.Sqrt(share*(1-share)/max(1, before.ended))),
		oldWorkers: p.Settings.MaxWorkers,
		round:      max(roundTime, roundRuns*min(before.meanRun, time.Hour)),
	}
	j.Reset(at, p)
	return j
}

// Reset forgets the rounds so far.
func (j *Judge) Reset(at time.Time, p *protocol.Pool) {
	j.from, j.emptyAt = pointOf(at, p), at
	j.bad, j.shortfall, j.variance = 0, 0, 0
}

// Observe takes a sample. Once the harm is clear, it says what it is.
func (j *Judge) Observe(at time.Time, p *protocol.Pool) (harm string, harmful bool) {
	now := pointOf(at, p)
	if now.backlog == 0 {
		j.emptyAt = at
	}
	s := between(j.from, now, at.Sub(j.emptyAt) >= j.round)
	if s.span < j.round || max(s.offered, s.ended) < roundTasks {
		return "", false
	}
	j.from = now

	expected, variance := j.share*s.offered, s.offered*j.share*(1-j.share)
	if capacity := j.capacity(s, p); capacity < expected {
		expected, variance = capacity, capacity // run times vary, and a busy pool's output with them
	}
	missing := tolerance*expected - s.succeeded
	j.shortfall, j.variance = j.shortfall+missing, j.variance+variance
	switch {
	case j.shortfall <= 0:
		j.bad, j.shortfall, j.variance = 0, 0, 0
	case missing > 0:
		j.bad++
	}
	if missing <= 0 || j.bad < badRounds || j.shortfall < max(leastShortfall, deviations*math.Sqrt(j.variance)) {
		return "", false
	}
	return fmt.Sprintf("the share of arriving tasks that succeed fell from %s to %s",
		protocol.FormatPercent(j.before.share()), protocol.FormatPercent(s.share())), true
}

// capacity is how many successes the old settings are known to manage in s.
func (j *Judge) capacity(s stretch, p *protocol.Pool) float64 {
	known := j.before.succeeded * s.span.Seconds() / max(j.before.span, shortest).Seconds()
	if workers := p.Settings.MaxWorkers; workers < j.oldWorkers && p.Active >= workers {
		// The fewer workers are all busy, so the ones taken away would have been too.
		return max(known, s.succeeded*float64(j.oldWorkers)/float64(workers))
	}
	return known
}
