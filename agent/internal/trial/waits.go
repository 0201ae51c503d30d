package trial

import (
	"fmt"
	"time"
)

// A pool in which work waited for under this part of the time had room enough.
const roomy = 0.3

// A waitJudge watches a pool that does not count its successes, such as one of
// connections. All that can be told is whether it has come to keep work waiting.
type waitJudge struct {
	hadRoom bool
	from    point // where the present run of waiting began
}

func newWaitJudge(m *Meter) waitJudge {
	first := m.points[0]
	if len(m.points) > 1 && m.latest.at.Sub(first.at) > pointSpan {
		first = m.points[1]
	}
	return waitJudge{hadRoom: float64(m.latest.behind-first.behind) <= roomy*float64(m.latest.at.Sub(first.at))}
}

// harm blames a trial that took room away for waits that go on as long as the
// bad rounds of any other trial.
func (j *waitJudge) harm(now point, narrowed bool) (string, bool) {
	length := now.at.Sub(j.from.at)
	if float64(now.behind-j.from.behind) < saturation*float64(length) {
		j.from = now
		return "", false
	}
	if !narrowed || !j.hadRoom || length < badRounds*shortestRound || now.backlog == 0 {
		return "", false
	}
	return fmt.Sprintf("work that seldom had to wait has done so for %v, with %d waiting now", length.Round(time.Second), now.backlog), true
}
