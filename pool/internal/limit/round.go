package limit

import (
	"math"
	"time"
)

type round struct {
	direction int // of the trial under way: +1, -1, or 0 between rounds
	trial     tally
	step      float64
	from      reading
	full      bool
	kept      int
	tried     int
	lean      float64
	loss      float64
	began     time.Duration
}

func (c *Controller) beginRound(usual reading, full bool) {
	c.round, c.due = round{from: usual, full: full}, false
	failing := usual.failed > c.before.failed+0.1 && c.calm == 0
	direction := +1
	if !full || failing {
		direction = -1
	}
	if !c.try(direction, firstStep) && !(full && c.try(-direction, firstStep)) {
		c.round = round{}
	}
}

func (c *Controller) try(direction int, step float64) bool {
	r := &c.round
	from := c.move.To
	limit := min(c.most, max(from+1, int(math.Round(float64(from)*step))))
	if direction < 0 {
		from = min(from, int(math.Round(r.from.atWork)))
		limit = max(1, min(from-1, int(math.Round(float64(from)/step))))
	}
	if limit == from {
		return false
	}
	r.direction, r.step, r.trial, r.began = direction, math.Abs(math.Log(float64(limit)/float64(from))), tally{}, c.now
	c.setLimit(limit)
	return true
}

func (c *Controller) judge() {
	r := &c.round
	trial := r.trial.read()
	span, rise, doubt := trial.since(r.from)
	span, rise = span*float64(r.direction), rise*float64(r.direction)
	reached := span > r.step/2
	span = max(span, r.step/2)
	slope, bar := rise/span, flat
	if r.direction < 0 {
		if bar = steep; r.kept > 0 {
			bar = balance
		}
	}
	if math.Abs(slope-bar)*span < 2*doubt && trial.doubt > precision*span && r.trial.tasks < longestTrial {
		return
	}
	limit := float64(c.limit)
	switch {
	case r.direction > 0 && (slope < bar || !reached && rise < 2*doubt):
		c.moveHome(limit, Room)
		r.kept++
		r.from.atWork = trial.atWork
		if trial.full < fullShare || !c.try(+1, leap) {
			c.endRound(true)
		}
	case r.direction < 0 && slope > bar:
		c.moveHome(limit, Saturated)
		r.kept++
		r.from = trial
		if !c.try(-1, min(leap, math.Pow(firstStep, float64(r.kept)))) {
			c.endRound(true)
		}
	case r.kept > 0 && r.direction > 0:
		c.moveHome(min(limit, max(c.home, trial.atWork*math.Exp(-rise/kneeSlope))), Room)
		c.endRound(true)
	case r.kept > 0, !r.full && slope > 0.4 && rise > 2*doubt:
		c.moveHome(min(c.home, limit*math.Exp(span-rise)*1.15), Saturated)
		c.endRound(true)
	default:
		slope = min(max(slope, -0.3), 1.8)
		r.lean += (balance - slope) * math.Log(firstStep)
		r.loss += max(0, float64(r.direction)*(slope-1)*span) * (c.now - r.began).Seconds() / max(c.run, 1e-9)
		if r.tried++; r.tried == 1 && r.full && c.try(-r.direction, firstStep) {
			return
		}
		if r.tried == 2 {
			why := Room
			if r.lean < 0 {
				why = Saturated
			}
			c.moveHome(c.home*math.Exp(r.lean*gain/(1+float64(min(c.calm, 3))/3)), why)
		}
		c.endRound(false)
	}
}

func (c *Controller) endRound(moved bool) {
	if c.loss = (c.loss + c.round.loss) / 2; moved {
		c.calm, c.usual, c.blocks = 0, tally{}, 0
	} else {
		c.calm++
		c.usual.merge(&tally{}, memory/4)
	}
	c.before = c.round.from
	c.round, c.lastAt = round{}, c.now
	c.setLimit(c.move.To)
}
