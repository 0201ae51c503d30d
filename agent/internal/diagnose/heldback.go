package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A pause, a limit and an order hold tasks back on purpose. More workers would
// not start them, so the rules are not shown them.

// observePause stands in for the rules while the pool is paused.
func (d *Doctor) observePause(at time.Time, p *protocol.Pool) protocol.Diagnosis {
	if e := &d.evidence; d.diagnosis.Verdict != protocol.Paused {
		e.verdict, e.holdup, e.hog, e.keyHog = protocol.Paused, nil, nil, nil // for the doctors of other pools
		d.diagnosis = protocol.Diagnosis{Verdict: protocol.Paused, Since: at, Advice: "Resume it to let its tasks start."}
	}
	summary := fmt.Sprintf("It starts no task, with %d waiting and %d still running", backlogOf(p), p.Active+p.Waiting)
	if p.Queued >= p.Settings.QueueCapacity {
		summary += "; its queue has no room for more"
	}
	d.diagnosis.Summary = summary + "."
	return d.diagnosis
}

// resume keeps what is known of the pool's tasks, but nothing of the pause or
// of the incident before it.
func (d *Doctor) resume(at time.Time, p *protocol.Pool) {
	e := &d.evidence
	e.pool, e.verdict, e.history, e.quiet, e.backlogFor = *p, protocol.Healthy, history{}, quiet{}, 0
	for i := range p.Tasks {
		g := e.moveGroup(i, &p.Tasks[i])
		g.totals, g.busy = flowOfTask(&p.Tasks[i]), p.Tasks[i].BusySeconds
	}
	d.inForce, d.worded = len(rules)-1, time.Time{}
	d.diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy, Since: at, Summary: "It has just been resumed."}
}

// hideHeld takes the tasks that are held back out of p's backlog. They are still in Held.
// It returns the wait of the oldest.
func hideHeld(p *protocol.Pool) (wait float64) {
	if p.Held > 0 {
		wait, p.Queued, p.Blocked, p.OldestQueued = p.OldestQueued.Seconds(), 0, 0, 0
	}
	return wait
}

// heldByOrder reports whether tasks are held back, and no limit can be the reason.
func (e *evidence) heldByOrder() bool {
	return e.pool.Held >= fewTasks && !e.anyGroup(func(g *taskGroup) bool { return e.isLimited(g) && g.running >= e.pool.Settings.NameLimits.Of(g.name) })
}

// excuseHeld takes out of a slot the losses that a limit or an order caused. It
// comes before the groups have learned of the slot.
func (e *evidence) excuseHeld(slot *window) {
	limits := e.pool.Settings.NameLimits.Map()
	for i := range e.pool.Tasks {
		t := &e.pool.Tasks[i]
		if workers, limited := limits[t.Name]; limited && !t.Other && workers < e.pool.Settings.MaxWorkers {
			own := flowOfTask(t).minus(e.group(t.Name).totals)
			slot.flow = slot.minus(flow{refused: own.refused, expired: own.expired})
		}
	}
	if e.pool.Held > 0 && slot.backlogged == 0 {
		slot.outOfTurn, slot.refused = slot.refused, 0
	}
}

// orderOverflows reports whether an InOrder key gets more than one worker can do, and tasks are lost for it.
func (e *evidence) orderOverflows() bool {
	return e.heldByOrder() && len(e.pool.Keys) > 0 && e.long.outOfTurn >= max(fewTasks, lossShare*e.long.finished)
}

func explainOrder(e *evidence) protocol.Diagnosis {
	k, w := slices.MaxFunc(e.pool.Keys, func(a, b protocol.Key) int { return a.Queued - b.Queued }), e.long
	return protocol.Diagnosis{
		Summary: fmt.Sprintf("One key has %d tasks queued that must run in order, the oldest for %s, and %s of the pool's tasks find no room.",
			k.Queued, duration(e.heldFor), human.Percent(min(1, ratio(w.outOfTurn, w.outOfTurn+w.arrivals())))),
		Advice:  fmt.Sprintf("The key is %s. More workers would not start its tasks: split it into finer InOrder keys, make them quicker, or send fewer.", quoted(k.Key)),
		Culprit: protocol.Culprit{Kind: protocol.CulpritKey, Pool: e.pool.Name, Name: k.Key},
	}
}

// heldWords are clauses on what limits and orders are costing, to follow a summary.
func (e *evidence) heldWords() (clauses string) {
	if held := e.pool.Held; held > 0 {
		clauses = fmt.Sprintf("; a limit or an InOrder key holds back %s", human.Count(held, "task"))
		if held >= e.pool.Settings.QueueCapacity {
			clauses += ", and the queue is full"
		}
	}
	lostShare := func(g *taskGroup) float64 {
		if g.recent.lost() < 1 || !e.isLimited(g) {
			return 0
		}
		return ratio(g.recent.lost(), g.recent.wanted())
	}
	if g := e.most(lostShare); g != nil {
		clauses += fmt.Sprintf("; the limit of %q turns away %s of its tasks", protocol.Task{Name: g.name}.Label(), human.Percent(lostShare(g)))
	}
	return clauses
}
