package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A verdict stays for shortestHold after its signs are gone. A relapse within
	// relapseWindow doubles that, and after the next it stays between its bouts.
	shortestHold  = 1500 * time.Millisecond
	relapseWindow = time.Minute

	// After a cure, what is left of the trouble gets this long to clear before it
	// is taken for another. The figures that the rules go by lag that much.
	convalescence = 8 * time.Second

	// rewordEvery keeps a sentence still for long enough to be read.
	rewordEvery = 1900 * time.Millisecond
)

// A rule recognises one verdict. None of its functions changes the evidence.
type rule struct {
	verdict protocol.Verdict
	begins  func(*evidence) bool
	lasts   func(*evidence) bool               // the lenient form of begins
	explain func(*evidence) protocol.Diagnosis // called only if one of the two holds
}

// rules are in order of precedence. The last, healthy, always holds.
var rules []rule

// register is called once by the file of each rule.
func register(r rule) {
	rules = append(rules, r.orUntimed())
	slices.SortFunc(rules, func(a, b rule) int { return b.verdict.Rank() - a.verdict.Rank() })
}

// A Doctor diagnoses one pool. It is not safe for concurrent use.
type Doctor struct {
	evidence evidence

	inForce   int // index in rules
	diagnosis protocol.Diagnosis
	worded    time.Time // when the diagnosis was last put into words
	summary   string    // as it was then
	treated   time.Time // when a cure that it offered was last overtaken by a change
	courses   []course  // of each rule
}

// A course is how one verdict has come and gone under the present settings.
type course struct {
	bouts       int
	began, seen time.Time // when the latest bout's signs were first there, and last
	extraHold   time.Duration
}

func (c *course) hold() time.Duration { return shortestHold + c.extraHold }

func (c *course) isRecent(at time.Time) bool { return c.bouts > 0 && at.Sub(c.seen) < relapseWindow }

// begin is for a verdict that was not in force.
func (c *course) begin(at time.Time) {
	switch c.bouts++; {
	case !c.isRecent(at) || c.bouts == 1:
		*c = course{bouts: 1}
	case c.bouts < burstsKept:
		c.extraHold = shortestHold
	default:
		c.extraHold = max(c.extraHold, fromSeconds(gapsMissed*at.Sub(c.seen).Seconds()))
	}
	c.began, c.seen = at, at
}

// goOn is for one that is. Trouble that has become steady is over when it stops.
func (c *course) goOn(at time.Time) {
	if at.Sub(c.seen) >= shortestHold {
		c.began = at
	} else if at.Sub(c.began) > relapseWindow {
		c.bouts, c.extraHold = 1, 0
	}
	c.seen = at
}

// New returns a Doctor that knows nothing of its pool yet.
func New() *Doctor {
	return &Doctor{evidence: evidence{verdict: protocol.Healthy}, inForce: len(rules) - 1, courses: make([]course, len(rules))}
}

// NeedsWorkers reports whether a task of p has run for so long that the doctor
// has to know how many others have.
func NeedsWorkers(p *protocol.Pool) bool { return p.LongestRunning.Seconds() >= longRun }

// SeeWorkers takes the pool's workers, ahead of a sample for which
// [NeedsWorkers] holds, or a source's connections that are in use or, as
// Waiting, being opened. Once a second is enough.
func (d *Doctor) SeeWorkers(workers []protocol.Worker) {
	e := &d.evidence
	e.longTasks, e.ignoreCancel = longTasksOf(workers), cancelledOf(workers)
	e.opening = len(slices.DeleteFunc(slices.Clone(workers), func(w protocol.Worker) bool { return !w.Waiting }))
}

// Harmed tells the doctor that a change was undone for the harm that it did,
// to this pool or another. Why is a clause that says what the harm was.
func (d *Doctor) Harmed(from, to protocol.Settings, why string) {
	d.evidence.remedies.harmed(from, to, why)
	d.WithdrawOffer()
}

// Acquit takes back what [Doctor.Harmed] said of a change, so that it may be advised again.
func (d *Doctor) Acquit(from, to protocol.Settings) {
	r := &d.evidence.remedies
	r.forget(remedyOf(from, to))
	for _, name := range to.NameLimits.Tightened(from.NameLimits) {
		delete(r.limits.setbacks, name)
	}
}

// TakesBackRaise reports whether a change to these settings goes back on a raise that gained nothing.
func (d *Doctor) TakesBackRaise(to protocol.Settings) bool {
	a := d.evidence.remedies.attempt
	return a != nil && a.outcome == failed && a.remedy&moreWorkers != 0 && to.MaxWorkers >= a.from.MaxWorkers
}

// Observe takes the pool's next sample and returns the diagnosis as it stands.
// Samples may come at any interval, but verdicts are late if that is over 2 s.
func (d *Doctor) Observe(at time.Time, p protocol.Pool, proc protocol.Process) protocol.Diagnosis {
	if p.Settings.Paused {
		return d.observePause(at, &p)
	}
	if d.evidence.heldFor = hideHeld(&p); d.diagnosis.Verdict == protocol.Paused {
		d.resume(at, &p)
	}
	e := &d.evidence
	if e.began.IsZero() {
		d.diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy, Since: at, Summary: "No sign of trouble so far."}
	} else if p.Settings != e.pool.Settings || p.Limits != e.pool.Limits || !slices.Equal(p.Locked, e.pool.Locked) {
		d.WithdrawOffer()
		for i, c := range d.courses {
			d.courses[i] = course{began: at, seen: c.seen}
		}
	}
	if !e.learn(at, &p, &proc) {
		return d.diagnosis
	}

	if cure := d.diagnosis.Cure; cure.Cancel.OlderThan > 0 && cure.Patch.IsZero() && !e.stillRuns(cure) {
		d.WithdrawOffer()
	}
	next := d.choose(at)
	since, course := d.diagnosis.Since, &d.courses[next]
	switch gone := at.Sub(course.seen); {
	case next != d.inForce:
		d.change(at, next)
		since = at
	case gone >= course.hold():
		d.diagnosis = protocol.Diagnosis{Verdict: e.verdict, Since: since, Culprit: d.diagnosis.Culprit,
			Summary: "The signs of this verdict have gone, but tasks still wait, fail or take long.", Advice: "Wait a few seconds to see what is left."}
		return d.diagnosis
	case at.Sub(d.worded) < rewordEvery, gone > 0 && gone < 2*shortestHold:
		return d.diagnosis
	case gone > 0: // nothing is offered, since nothing could show whether it helps
		d.diagnosis = protocol.Diagnosis{Verdict: e.verdict, Since: since, Culprit: d.diagnosis.Culprit,
			Summary: fmt.Sprintf("This comes and goes, and was last seen %s ago. Then: %s", human.Duration(gone.Round(time.Second)), d.summary),
			Advice:  "Look for something that comes as often, such as a job, a cache that expires or a dependency that restarts."}
		d.worded = at
		return d.diagnosis
	}
	d.diagnosis = e.vetAdvice(rules[next].explain(e))
	if d.isRecovering(at) && !d.diagnosis.Offer("").Patch.IsZero() {
		d.diagnosis.Advice, d.diagnosis.Fix, d.diagnosis.Cure = justChanged, protocol.Patch{}, protocol.Cure{}
	}
	d.diagnosis.Verdict, d.diagnosis.Since, d.worded, d.summary = e.verdict, since, at, d.diagnosis.Summary
	return d.diagnosis
}

// WithdrawOffer takes away advice that was for other settings, so that nobody
// applies it on top of a change. It returns the diagnosis that is left.
func (d *Doctor) WithdrawOffer() protocol.Diagnosis {
	if !d.diagnosis.Cure.IsZero() {
		d.treated = d.evidence.sampled
	}
	if !d.diagnosis.Offer("").IsZero() {
		d.diagnosis.Advice, d.diagnosis.Fix, d.diagnosis.Cure = justChanged, protocol.Patch{}, protocol.Cure{}
	}
	d.worded = time.Time{}
	return d.diagnosis
}

func (d *Doctor) isRecovering(at time.Time) bool { return at.Sub(d.treated) < convalescence }

// choose returns the rule that is in force from now on.
func (d *Doctor) choose(at time.Time) int {
	e, course := &d.evidence, &d.courses[d.inForce]
	if e.pool.State == protocol.Terminated {
		course.seen = at
		return len(rules) - 1
	}
	recovering := d.isRecovering(at)
	for i := range d.inForce {
		if rules[i].begins(e) && (!recovering || rules[i].verdict != protocol.Downstream) {
			return i
		}
	}
	if rules[d.inForce].lasts(e) {
		course.goOn(at)
	}
	gone := at.Sub(course.seen)
	if gone < shortestHold {
		return d.inForce
	}
	// The pool is known to be ill, so the lenient tests are enough. The strict
	// ones would leave it healthy for a few seconds between two verdicts.
	next := d.inForce + 1
	for !rules[next].lasts(e) {
		next++
	}
	stays := course.hold()
	switch well := rules[next].verdict == protocol.Healthy; {
	case well && e.isUnsettled():
		stays += convalescence
	case well && e.tasksHang: // a hang is plainly over once the tasks are back
		stays = min(stays, 2*shortestHold)
	case well:
	case recovering:
		return d.inForce
	case !rules[next].begins(e): // it may be only the last of this trouble, in figures that lag
		stays += fromSeconds(briefly)
	case !d.courses[next].isRecent(at): // a lull is not to hide a trouble that is new
		return next
	}
	if gone < stays {
		return d.inForce
	}
	return next
}

func (d *Doctor) change(at time.Time, next int) {
	if rules[next].verdict == protocol.Healthy {
		d.evidence.forgetIncident()
	}
	d.courses[next].begin(at)
	d.inForce, d.evidence.verdict = next, rules[next].verdict
}
