package limit

import "math"

// Above mostlyRefused at home, the refusals that end first after any rise would pass for more of them.
const mostlyRefused = 0.5

func (b *baseline) isRefusing(r reading) bool { return r.refused > b.background+failingMargin }

// refusesMore reports whether the share of refusals is clearly higher than in another reading.
func (r reading) refusesMore(other reading) bool {
	both := (r.refused*r.tasks + other.refused*other.tasks) / (r.tasks + other.tasks)
	return r.refused-other.refused > failingMargin+2*math.Sqrt(max(0, both*(1-both))*(1/r.tasks+1/other.tasks))
}

// judgeRefusals ends the round if a trial's refusals decide it, and reports whether they do.
func (c *Controller) judgeRefusals(trial reading) (decided bool) {
	from, limit := c.round.from, float64(c.limit)
	switch rising := c.round.direction == up; {
	case rising && trial.refusesMore(from) && from.refused < mostlyRefused:
		c.moveHome(min(max(trial.admitted, c.home), limit), Room)
		c.endRound(false)
	case !rising && from.refusesMore(trial):
		c.moveHome(min(max(from.admitted, limit), c.home), Saturated)
		c.endRound(true)
	case !rising && c.baseline.isRefusing(from) && trial.refused > mostlyRefused && !c.round.deepened && c.limit > 1:
		c.round.from, c.round.deepened = trial, true // one seat too many is refused again and again, so look lower still
		c.try(down, c.stepToKnee())
	case !rising && c.baseline.isRefusing(from) && trial.tasks >= trustedTasks && trial.atWork < smallStep*trial.admitted:
		c.baseline.background, c.timetable.due = from.failed, true // they have nothing to do with the load
		c.endRound(false)
	default:
		return false
	}
	return true
}
