package alert

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// stepLength is how often conditions are looked at, less a little for a late sample.
const stepLength = 900 * time.Millisecond

// A cause that pools share is seen this long, at most, before the verdict that names it.
const verdictPatience = 5 * time.Second

// Rules say what is worth an alert. A threshold that is not above zero is off.
type Rules struct {
	QueueWait  time.Duration
	Rejections float64 // share of the arriving tasks
	Stall      time.Duration
	Verdicts   bool
	Mute       []protocol.Verdict // these raise no alert even so

	For      time.Duration // how long queue waits and rejections go on before their alert
	Recovery time.Duration // how long a condition is gone before it counts as over
	HoldOff  time.Duration // the least time between two alerts that say the same
}

// A tally is a pool's totals at one time.
type tally struct {
	at            time.Time
	arrived, lost uint64
}

func tallyOf(at time.Time, p *protocol.Pool) tally { return tally{at, p.Arrived(), p.Lost()} }

// lostShare is the share of the tasks since an earlier tally that were lost.
// Those that expire may have arrived before it.
func (t tally) lostShare(earlier tally) float64 {
	lost := t.lost - earlier.lost
	return float64(lost) / float64(max(lost, t.arrived-earlier.arrived, 1))
}

// Alarms are the alerts of one pool. They are not safe for concurrent use.
type Alarms struct {
	rules Rules

	// As of the last step.
	last      tally
	completed uint64
	wait      protocol.Histogram
	waits     protocol.Timing

	progress time.Time // when a task last finished, or none was running
	losing   []tally   // from the start of each recent step that lost too many tasks

	queueWait, rejections, stall, verdict alarm

	companions []*Alarms
	sharing    time.Time // since when it has had any
	spokenFor  time.Time // when one of them last had an alert open
}

// New starts from the pool's first sample.
func New(r Rules, at time.Time, p *protocol.Pool) *Alarms {
	return &Alarms{
		rules: r, last: tallyOf(at, p), completed: p.Completed(), wait: p.Wait, waits: p.Waits, progress: at,
		queueWait:  alarm{kind: protocol.AlertQueueWait, lasting: r.For},
		rejections: alarm{kind: protocol.AlertRejections, lasting: r.For},
		stall:      alarm{kind: protocol.AlertStall},
		verdict:    alarm{kind: protocol.AlertVerdict},
	}
}

// ShareCause takes the alarms of the other pools whose trouble has the same cause
// as this one's, if any has. The first verdict among them is the one alert for all.
func (a *Alarms) ShareCause(at time.Time, companions []*Alarms) {
	if len(a.companions) == 0 {
		a.sharing = at
	}
	a.companions = companions
}

// covered reports whether the pool's verdict, and its other conditions, are left to one alert.
func (a *Alarms) covered(at time.Time) (verdict, others bool) {
	if slices.ContainsFunc(a.companions, func(other *Alarms) bool { return other.verdict.raised }) {
		a.spokenFor = at
	}
	// The pools do not all recover at once, and that one of them is last is no news.
	verdict = at.Sub(a.spokenFor) <= max(a.rules.Recovery, 0)
	namesCause := a.verdict.said == protocol.Downstream || a.verdict.said == protocol.Hogged
	shared := len(a.companions) > 0
	return verdict, verdict || a.verdict.raised && (shared || namesCause) || shared && a.rules.Verdicts && at.Sub(a.sharing) < verdictPatience
}

// Observe takes a sample, with its diagnosis, and returns what to announce.
func (a *Alarms) Observe(at time.Time, p *protocol.Pool) (alerts []protocol.Alert) {
	if at.Sub(a.last.at) < stepLength {
		return nil
	}
	now := tallyOf(at, p)
	if p.Completed() > a.completed || p.Active == 0 || p.Settings.Paused || !p.CountsTasks() {
		a.progress = at
	}
	a.noteLosses(now)

	verdictCovered, covered := a.covered(at)
	alerts = a.queueWait.observe(alerts, &a.rules, at, a.waitSign(p).unless(covered))
	alerts = a.rejections.observe(alerts, &a.rules, at, a.rejectionSign(now).unless(covered))
	alerts = a.stall.observe(alerts, &a.rules, at, a.stallSign(now, p).unless(covered))
	for i := range alerts {
		if alerts[i].Recovered && p.Diagnosis.Verdict.Unhealthy() {
			alerts[i].Summary += " The pool's verdict is " + string(p.Diagnosis.Verdict) + "."
		}
	}
	alerts = a.verdict.observe(alerts, &a.rules, at, a.verdictSign(p.Diagnosis).unless(verdictCovered))
	a.last, a.completed, a.wait, a.waits = now, p.Completed(), p.Wait, p.Waits
	return alerts
}

// Unanswered stands in for Observe while the pool gives no sample. The other
// alerts stay as they are, since nothing is known of their conditions.
func (a *Alarms) Unanswered(at time.Time, d protocol.Diagnosis) []protocol.Alert {
	return a.verdict.observe(nil, &a.rules, at, a.verdictSign(d))
}

// End closes the open alerts of a pool that is no longer watched.
func (a *Alarms) End() (alerts []protocol.Alert) {
	for _, al := range []*alarm{&a.queueWait, &a.rejections, &a.stall, &a.verdict} {
		alerts = al.end(alerts, "The pool is no longer watched.")
	}
	return alerts
}

func (a *Alarms) waitSign(p *protocol.Pool) sign {
	const p99 = 0.99
	longest, limit := max(p.Wait.Sub(a.wait).Quantile(p99), p.Waits.Sub(a.waits).Mean(), p.OldestQueued), a.rules.QueueWait
	if limit <= 0 || longest <= limit {
		return absent("Queue waits are back under " + human.Duration(limit))
	}
	if !p.Reports(protocol.FigureQueued) {
		return present("Tasks wait %s, above the limit of %s.", human.Duration(longest), human.Duration(limit))
	}
	return present("Tasks wait %s in the queue, above the limit of %s; %d are queued.",
		human.Duration(longest), human.Duration(limit), p.Queued)
}

func (a *Alarms) losesTooMany(now, earlier tally) bool {
	return a.rules.Rejections > 0 && now.lostShare(earlier) >= a.rules.Rejections
}

// noteLosses keeps the steps that can have a part in the next rejections alert.
func (a *Alarms) noteLosses(now tally) {
	period := max(a.rules.For, 0) + max(a.rules.Recovery, 0)
	a.losing = slices.DeleteFunc(a.losing, func(t tally) bool { return now.at.Sub(t.at) > period })
	if a.losesTooMany(now, a.last) {
		a.losing = append(a.losing, a.last)
	}
}

// rejectionSign goes by the whole period of the losses, since any one step of
// a bursty load may have lost all of its tasks or none.
func (a *Alarms) rejectionSign(now tally) sign {
	if !a.losesTooMany(now, a.last) || !a.losesTooMany(now, a.losing[0]) {
		return absent("Tasks are no longer being turned away")
	}
	first := a.losing[0]
	period := now.at.Sub(first.at)
	return present("%s of arriving tasks are rejected or dropped (%s over the last %s).", human.Percent(now.lostShare(first)),
		human.Rate(float64(now.lost-first.lost)/period.Seconds()), human.Duration(period))
}

// stallSign needs someone to be kept waiting: one long task alone is no stall.
func (a *Alarms) stallSign(now tally, p *protocol.Pool) sign {
	stalled, waiting := now.at.Sub(a.progress), p.Queued+p.Blocked
	wanted := waiting > 0 || now.lost > a.last.lost || a.stall.raised
	if a.rules.Stall <= 0 || stalled < a.rules.Stall || !wanted {
		return absent("The stall is over")
	}
	return present("No task has finished for %s, with %d running and %d waiting.", human.Duration(stalled), p.Active, waiting)
}

// verdictSign leaves the advice out, because it may quote a private error.
func (a *Alarms) verdictSign(d protocol.Diagnosis) sign {
	switch {
	case d.Verdict == protocol.Paused:
		return absent("The pool has been paused")
	case !d.Verdict.Unhealthy():
		return absent("The pool is healthy again")
	case !a.rules.Verdicts || d.Verdict.Info().Alert != a.verdict.kind || slices.Contains(a.rules.Mute, d.Verdict):
		return absent("The verdict has turned to " + string(d.Verdict))
	}
	s := present("%s: %s", d.Verdict, d.Summary)
	s.verdict, s.culprit = d.Verdict, d.Culprit
	return s
}
