package limit

import "math"

const (
	// A climb is tasks in a row that each ran slowRuns of their name's usual time or more.
	slowRuns = 1.1

	// It is judged once it has climbTasks, and climbShare of one more for each at work, and the latest ran crowdedRuns.
	climbTasks, climbShare, crowdedRuns = 3, 0.2, 2

	// Crowding gives no slope above steepest, and shows before the tasks of a climb average
	// suddenRuns. More is a slowdown. A slope with an error above mostDoubt tells nothing.
	steepest, suddenRuns, mostDoubt = 2, 3.5, 0.6

	// leastScatter is added to the squared deviations from a line, since a few points may lie on one by luck.
	leastScatter = 0.1

	// Home goes nearKnee times higher than the knee that a climb shows. That is taken
	// back if the next climbTasks are still stillSlow of the way up the climb.
	nearKnee, stillSlow = 1.05, 0.55
)

// A climb sets how long tasks ran against how many were at work when they started, both as logarithms.
type climb struct {
	unit     float64 // the mix's before the climb, which raises it
	line     line
	timeOuts float64 // they are not on the line, as they would have run longer

	cutFrom float64 // home before the climb lowered it, while that is being checked
	top     float64 // ln of the run times that the climb had reached
}

// A line is fitted to points by least squares. The fields are sums.
type line struct{ n, x, y, xx, xy, yy float64 }

func (l *line) add(x, y float64) {
	*l = line{l.n + 1, l.x + x, l.y + y, l.xx + x*x, l.xy + x*y, l.yy + y*y}
}

// slope also returns its standard error.
func (l *line) slope() (slope, doubt float64) {
	xx, xy, yy := l.xx-l.x*l.x/l.n+instant, l.xy-l.x*l.y/l.n, l.yy-l.y*l.y/l.n
	slope = xy / xx
	return slope, math.Sqrt((yy - slope*xy + leastScatter) / l.n / xx)
}

// watchClimb takes in a task, and reports whether it has changed the limit.
func (c *Controller) watchClimb(s *Sample) (changed bool) {
	l, m, name := &c.climb, &c.meter, c.meter.mix.of(s.Name)
	if c.round.direction == down || c.breaker.collapse.cuts > 0 ||
		s.AtStart == 0 || name.samples == 0 || s.Outcome == refused || s.Outcome == cutShort {
		return false
	}
	if l.unit == 0 {
		l.unit = m.mix.unit
	}
	runs := max(s.Run.Seconds(), instant) / name.mean() * m.mix.unit / l.unit
	switch {
	case l.cutFrom > 0:
		return c.checkClimb(s, runs)
	case runs < slowRuns || !m.isFresh(s):
		*l = climb{}
		return false
	case s.Outcome == TimedOut:
		l.timeOuts++
	default:
		l.line.add(math.Log(float64(s.AtStart)), math.Log(runs))
	}
	knee, crowded := l.knee(s, runs)
	if !crowded || nearKnee*knee >= c.home {
		return false
	}
	check := climb{unit: l.unit, cutFrom: c.home, top: math.Log(runs)}
	c.moveHome(nearKnee*knee, Saturated)
	c.endRound(true)
	c.climb, c.breaker.healthy, c.timetable.due = check, knee, false // the climb has done a round's work
	return true
}

// knee returns where the line leaves the usual run time, if the climb is clearly due to crowding.
// It is given the latest task. Each time-out stands for a standard error's worth of evidence.
func (l *climb) knee(s *Sample, runs float64) (knee float64, crowded bool) {
	n := l.line.n
	if runs < crowdedRuns || n < climbTasks || n+l.timeOuts < climbTasks+climbShare*float64(s.AtWork) {
		return 0, false
	}
	x, y := l.line.x/n, l.line.y/n
	slope, doubt := l.line.slope()
	rising := s.AtWork >= s.AtStart && math.Log(float64(s.AtStart)) > x
	plausible := slope <= steepest && y <= math.Log(suddenRuns)
	sure := doubt <= mostDoubt && slope-max(0, 2-l.timeOuts)*doubt >= flat
	return math.Exp(x - y/max(slope, 1)), rising && plausible && sure
}

// checkClimb takes in a task after a climb has lowered the limit, and takes that back if tasks are no quicker for it.
func (c *Controller) checkClimb(s *Sample, runs float64) (changed bool) {
	l := &c.climb
	if s.Outcome == TimedOut { // the next ones may be slow because they stand behind abandoned calls
		*l = climb{}
		return false
	}
	if c.meter.isFresh(s) {
		l.line.add(0, math.Log(runs))
	}
	if l.line.n < climbTasks {
		return false
	}
	if changed = l.line.y/l.line.n > stillSlow*l.top; changed {
		c.startOver(l.cutFrom, Recovered)
	}
	*l = climb{}
	return changed
}
