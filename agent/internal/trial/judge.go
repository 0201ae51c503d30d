package trial

import (
	"fmt"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Judge watches one trial, through the meters of all the agent's pools.
type Judge struct {
	pools []*poolJudge // the one that is tried comes first
}

// NewJudge returns a judge for a change of one pool to the settings to, which
// the meters have not seen yet. All may include the meter of that pool.
func NewJudge(tried *Meter, to protocol.Settings, all []*Meter) *Judge {
	own := newPoolJudge(tried)
	j, s := &Judge{pools: []*poolJudge{own}}, &suspect{tried, tried.settings, tried.latest}
	own.suspect, own.began.tried = s, s.start
	for _, m := range all {
		if m != tried {
			neighbour := newPoolJudge(m)
			neighbour.neighbour, neighbour.mayBeFed = true, to.MaxWorkers > tried.settings.MaxWorkers
			neighbour.suspect, neighbour.began.tried = s, s.start
			j.pools = append(j.pools, neighbour)
		}
	}
	return j
}

// GoesBack says that the trial takes back a raise that gained nothing. Waits come back
// with the size that had them, and the workers that it gives up would not have served more.
func (j *Judge) GoesBack() { j.pools[0].waits.hadRoom, j.pools[0].goesBack = false, true }

// Reset forgets the rounds so far.
func (j *Judge) Reset() {
	for _, p := range j.pools {
		p.reset()
	}
}

// Forget stops judging a pool that is no longer watched.
func (j *Judge) Forget(m *Meter) {
	j.pools = slices.DeleteFunc(j.pools, func(p *poolJudge) bool { return p.meter == m })
}

// Harm looks at what the meters have seen since it was last called. Once harm
// is clear, it says what it is, and the trial has to be undone. It comes with
// a recheck, unless the trial took room away from the pool that suffered.
func (j *Judge) Harm() (harm string, recheck *Recheck, harmful bool) {
	for _, p := range j.pools {
		if harm, harmful = p.harm(); !harmful {
			continue
		}
		p.meter.relieved = p.meter.latest.at // the next trial is not measured against this harm
		if p.neighbour {
			return fmt.Sprintf("in pool %q %s", p.meter.name, harm), &Recheck{judge: p, worst: p.share}, true
		}
		if !p.meter.settings.Narrows(p.settings) {
			recheck = &Recheck{judge: p, worst: p.share}
		}
		return harm, recheck, true
	}
	return "", nil, false
}

// describe says how the tasks that went as before have fallen to now.
func describe(tasks string, before, now flow) string {
	if now.share() < sheddingTolerance*before.share() {
		return fmt.Sprintf("the share of arriving %s that succeed fell from %s to %s",
			tasks, human.Percent(before.share()), human.Percent(now.share()))
	}
	return fmt.Sprintf("%s that succeed fell from %s to %s",
		tasks, human.Rate(before.succeeded/max(before.seconds, shortest.Seconds())), human.Rate(now.succeeded/now.seconds))
}
