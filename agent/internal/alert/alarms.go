package alert

import (
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// step is how often conditions are looked at, less a little for a late sample.
const step = 900 * time.Millisecond

// Rules say what is worth an alert. A threshold that is not above zero is off.
type Rules struct {
	QueueWait  time.Duration
	Rejections float64 // share of the arriving tasks
	Stall      time.Duration
	Verdicts   bool

	For      time.Duration // how long queue waits and rejections go on before their alert
	Recovery time.Duration // how long a condition is gone before it counts as over
	HoldOff  time.Duration // the least time between two alerts that say the same
}

// Alarms are the alerts of one pool. They are not safe for concurrent use.
type Alarms struct {
	rules Rules

	at       time.Time // of the last step
	counters protocol.Counters
	wait     protocol.Histogram
	progress time.Time // when a task last finished, or none was running

	queueWait, rejections, stall, verdict alarm
}

// New starts from the pool's first sample.
func New(r Rules, at time.Time, p *protocol.Pool) *Alarms {
	return &Alarms{
		rules: r, at: at, counters: p.Counters, wait: p.Wait, progress: at,
		queueWait:  alarm{kind: protocol.AlertQueueWait, lasting: r.For, over: "Queue waits are back under " + protocol.FormatDuration(r.QueueWait)},
		rejections: alarm{kind: protocol.AlertRejections, lasting: r.For, over: "Tasks are no longer being turned away"},
		stall:      alarm{kind: protocol.AlertStall, over: "The stall is over"},
		verdict:    alarm{kind: protocol.AlertVerdict, over: "The pool is healthy again"},
	}
}

// A sign is what a step shows of a condition. The zero sign shows nothing.
type sign struct {
	summary string
	verdict protocol.Verdict
}

// Observe takes a sample, with its diagnosis, and returns what to announce.
func (a *Alarms) Observe(at time.Time, p *protocol.Pool) (alerts []protocol.Alert) {
	span := at.Sub(a.at)
	if span < step {
		return nil
	}
	gain, wait := p.Sub(a.counters), p.Wait.Sub(a.wait)
	a.at, a.counters, a.wait = at, p.Counters, p.Wait
	if gain.Completed() > 0 || p.Active == 0 {
		a.progress = at
	}
	alerts = a.queueWait.observe(alerts, &a.rules, at, a.waitSign(p, wait))
	alerts = a.rejections.observe(alerts, &a.rules, at, a.rejectionSign(gain, span))
	alerts = a.stall.observe(alerts, &a.rules, at, a.stallSign(p, gain))
	return a.verdict.observe(alerts, &a.rules, at, a.verdictSign(p.Diagnosis))
}

func (a *Alarms) waitSign(p *protocol.Pool, wait protocol.Histogram) sign {
	longest := max(wait.Quantile(0.99), p.OldestQueued)
	if a.rules.QueueWait <= 0 || longest <= a.rules.QueueWait {
		return sign{}
	}
	return sign{summary: fmt.Sprintf("Tasks wait %s in the queue, above the limit of %s; %d are queued.",
		protocol.FormatDuration(longest), protocol.FormatDuration(a.rules.QueueWait), p.Queued)}
}

func (a *Alarms) rejectionSign(gain protocol.Counters, span time.Duration) sign {
	lost := float64(turnedAway(gain))
	share := lost / max(lost, float64(gain.Arrived()), 1)
	if a.rules.Rejections <= 0 || share < a.rules.Rejections {
		return sign{}
	}
	return sign{summary: fmt.Sprintf("%s of arriving tasks are rejected or dropped (%s).",
		protocol.FormatPercent(share), protocol.FormatRate(lost/span.Seconds()))}
}

func turnedAway(c protocol.Counters) uint64 { return c.Rejected + c.Discarded + c.Expired }

// stallSign needs someone to be kept waiting: one long task alone is no stall.
func (a *Alarms) stallSign(p *protocol.Pool, gain protocol.Counters) sign {
	stalled := a.at.Sub(a.progress)
	wanted := p.Queued+p.Blocked > 0 || turnedAway(gain) > 0 || a.stall.raised
	if a.rules.Stall <= 0 || stalled < a.rules.Stall || !wanted {
		return sign{}
	}
	return sign{summary: fmt.Sprintf("No task has finished for %s, with %d running and %d waiting.",
		protocol.FormatDuration(stalled), p.Active, p.Queued+p.Blocked)}
}

func (a *Alarms) verdictSign(d protocol.Diagnosis) sign {
	if !a.rules.Verdicts || d.Verdict == protocol.Healthy || d.Verdict == "" {
		return sign{}
	}
	return sign{summary: fmt.Sprintf("%s: %s", d.Verdict, d.Summary), verdict: d.Verdict}
}

// End closes the open alerts of a pool that is no longer watched.
func (a *Alarms) End() (alerts []protocol.Alert) {
	for _, al := range []*alarm{&a.queueWait, &a.rejections, &a.stall, &a.verdict} {
		if al.raised {
			al.raised = false
			alerts = append(alerts, protocol.Alert{Kind: al.kind, Recovered: true, Summary: "The pool is no longer watched."})
		}
	}
	return alerts
}

// An alarm follows one condition.
type alarm struct {
	kind    protocol.AlertKind
	lasting time.Duration
	over    string

	began, seen time.Time // began is zero while the condition is absent
	raised      bool
	said        protocol.Verdict
	saidAt      map[protocol.Verdict]time.Time
}

func (al *alarm) observe(alerts []protocol.Alert, r *Rules, at time.Time, s sign) []protocol.Alert {
	if s == (sign{}) {
		if at.Sub(al.seen) < r.Recovery {
			return alerts
		}
		if al.raised {
			lasted := max(al.seen.Sub(al.began).Round(time.Second), time.Second)
			summary := fmt.Sprintf("%s, after %s.", al.over, protocol.FormatDuration(lasted))
			alerts = append(alerts, protocol.Alert{Kind: al.kind, Recovered: true, Summary: summary})
		}
		al.began, al.raised = time.Time{}, false
		return alerts
	}

	if al.seen = at; al.began.IsZero() {
		al.began = at
	}
	if al.raised && al.said == s.verdict || at.Sub(al.began) < al.lasting || at.Sub(al.saidAt[s.verdict]) < r.HoldOff {
		return alerts
	}
	if al.saidAt == nil {
		al.saidAt = map[protocol.Verdict]time.Time{}
	}
	al.raised, al.said, al.saidAt[s.verdict] = true, s.verdict, at
	return append(alerts, protocol.Alert{Kind: al.kind, Summary: s.summary})
}
