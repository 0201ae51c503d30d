package limit

import "time"

const (
	// The share of hung tasks is taken over about hangMemory tasks, and two more for each at work.
	hangMemory = 40

	// A hang is plain if it lasts plainRuns times as long as successes do. Where commonShare of
	// the tasks hang so, a full pool grows.
	plainRuns, commonShare = 6, 0.15

	// Where doubtedShare hang, a limit of 1 is tried between excuses, to see whether the load is
	// the cause after all. Tasks that hang for over longestDoubted are likelier to be long polls,
	// and the others would wait too long behind them.
	doubtedShare   = 0.5
	longestDoubted = 5 * time.Second

	// An excuse lasts excuseTime and excuseRuns, so that such a trial costs little. That doubles
	// with each in a row, up to mostExcuses times. It lapses when under rareShare of the tasks hang.
	excuseTime, excuseRuns, mostExcuses = 30 * time.Second, 30, 2
	rareShare                           = 0.05
)

// hangs knows the tasks that time out whatever the limit, as long polls and calls to a dead dependency do.
type hangs struct {
	success     Sample        // the latest
	overtakenAt time.Duration // when an overtaken task last timed out
	share       float64       // of the latest tasks

	excusedUntil time.Duration // till then every time-out is a hang
	excuses      int           // in a row
}

// note takes in a task, and reports whether it hung: its time-out is excused, or a task that
// started later has overtaken it and succeeded in half the time.
func (h *hangs) note(s *Sample) (hung bool) {
	switch {
	case s.Outcome == Succeeded:
		h.success = *s
	case s.Outcome != TimedOut:
	case h.success.start() >= s.start() && 2*h.success.Run < s.Run:
		h.overtakenAt, hung = s.Now, true
	default:
		hung = s.Now < h.excusedUntil
	}
	weight := 1 / float64(hangMemory+2*s.AtWork)
	if h.share *= 1 - weight; hung {
		h.share += weight
	}
	if h.share < rareShare {
		h.excusedUntil, h.excuses = 0, 0
	}
	return hung
}

func (h *hangs) excuse(s *Sample) {
	h.excusedUntil = s.Now + max(excuseTime, excuseRuns*s.Run)<<min(h.excuses, mostExcuses)
	h.excuses++
	h.share = doubtedShare
}

// answerHang takes in a hung task that started under the present limit.
func (c *Controller) answerHang(s *Sample) {
	h := &c.hangs
	excused, plain := s.Now < h.excusedUntil, s.Run > plainRuns*duration(c.meter.mix.all.lately)
	doubted := h.share > doubtedShare && !excused
	outage := s.Proven && h.overtakenAt < s.Now // more workers would only swamp the dependency on its return
	switch {
	case doubted && (plain && h.excuses == 0 || s.Run > longestDoubted):
		h.excuse(s)
	case doubted:
		c.cutTo(1)
		c.breaker.collapse.partial = true
	case (excused || plain && h.share > commonShare) && !outage && s.AtWork >= c.limit && c.limit < c.most:
		c.startOver(leap*c.home, Room)
	}
}
