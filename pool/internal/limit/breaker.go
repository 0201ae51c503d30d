package limit

import (
	"math"
	"math/bits"
	"time"
)

const (
	// The limit is divided by cut when collapsedShare of the latest tasks have timed out. Those are
	// mostLatest, or at a small limit fewLatest and one for every two at work.
	cut                   = 4.0
	collapsedShare        = 0.7
	mostLatest, fewLatest = 20, 4

	// Where chronicShare of the tasks time out as a rule, it takes a limit's worth in a row.
	chronicShare = 0.2

	// signsOfLife tasks in a row that do not time out end a collapse.
	signsOfLife = 3
)

// A breaker watches for time-outs, task by task.
type breaker struct {
	latest       uint32 // a bit for each task under the present limit, set if it timed out
	inTime, late int    // the latest tasks in a row that did not, or did
	cuts         int    // in this collapse
	success      Sample // the latest
	chronic      bool
	healthy      float64 // tasks at work before it
}

func (b *breaker) forget() { b.latest, b.inTime, b.late = 0, 0, 0 }

func (b *breaker) noteUsual(usual reading) {
	if b.chronic = usual.timedOut > chronicShare; !b.chronic && b.cuts == 0 {
		b.healthy = usual.atWork
	}
}

// isStray reports whether a task timed out for a reason other than the load: it was left under half
// the usual run time, or it was slow or hung by itself, as a later task that took half as long shows.
// While time-outs are excused, an earlier task of another name will do.
func (b *breaker) isStray(s *Sample, usual time.Duration, excused bool) bool {
	if s.Outcome == Succeeded {
		b.success = *s
	}
	later := &b.success
	overtaken := later.Now-later.Run >= s.Now-s.Run || excused && later.Name != s.Name
	return s.Outcome == TimedOut && (2*s.Run < usual || overtaken && 2*later.Run < s.Run)
}

// watchTimeOuts takes in a task that started under the present limit, and reports whether it has changed that.
func (c *Controller) watchTimeOuts(s *Sample) (changed bool) {
	b := &c.breaker
	b.latest <<= 1
	if s.Outcome != TimedOut {
		b.inTime, b.late = b.inTime+1, 0
		return b.cuts > 0 && b.inTime >= signsOfLife && c.restore()
	}
	b.latest, b.inTime, b.late = b.latest|1, 0, b.late+1
	atWork := min(c.limit, s.AtWork)
	latest := min(mostLatest, fewLatest+atWork/2)
	late := bits.OnesCount32(b.latest & (1<<latest - 1))
	switch {
	case c.limit == 1, float64(late) < collapsedShare*float64(latest), b.cuts > 0 && b.late < latest, b.chronic && b.late < max(latest, atWork):
		return false
	case c.round.direction == up:
		c.abandonClimb()
	default:
		if b.cuts++; b.cuts == 2 {
			b.healthy = max(b.healthy, float64(atWork))
		}
		c.cutTo(float64(atWork) / cut)
	}
	return true
}

// restore brings back half of the healthy limit after more than one cut, since the later ones were
// for the dependency's backlog. It does so once, as a dependency that has shrunk would collapse again.
func (c *Controller) restore() (changed bool) {
	b := &c.breaker
	cuts := b.cuts
	if b.cuts = 0; cuts == 1 || c.home >= b.healthy/2 {
		return false
	}
	c.startOver(math.Floor(b.healthy/2), Recovered)
	b.healthy = 0
	return true
}
