package diagnose

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A verdict stays for shortestHold after its signs are gone. Each relapse
	// within relapseWindow doubles that, up to longestHold.
	shortestHold  = 1500 * time.Millisecond
	longestHold   = 24 * time.Second
	relapseWindow = 20 * time.Second

	// rewordEvery keeps a sentence still for long enough to be read.
	rewordEvery = 1900 * time.Millisecond
)

// A rule recognises one verdict.
type rule struct {
	verdict protocol.Verdict
	begins  func(*exam) bool
	lasts   func(*exam) bool
	explain func(*exam) protocol.Diagnosis
}

// rules are in order of precedence. The last always matches.
var rules = [...]rule{
	{protocol.Stuck, (*exam).stuck, (*exam).stillStuck, (*exam).explainStuck},
	{protocol.StaleWork, (*exam).stale, (*exam).stillStale, (*exam).explainStale},
	{protocol.CPUBound, (*exam).cpuBound, (*exam).stillCPUBound, (*exam).explainCPUBound},
	{protocol.SlowTasks, (*exam).slow, (*exam).stillSlow, (*exam).explainSlow},
	{protocol.MaxUnreachable, (*exam).unreachable, (*exam).stillUnreachable, (*exam).explainUnreachable},
	{protocol.Undersized, (*exam).undersized, (*exam).stillUndersized, (*exam).explainUndersized},
	{protocol.Healthy, always, always, (*exam).explainHealthy},
}

const healthy = len(rules) - 1

func always(*exam) bool { return true }

// A Doctor diagnoses one pool. It is not safe for concurrent use.
type Doctor struct {
	exam exam

	rule      int // index of the verdict in force
	diagnosis protocol.Diagnosis
	worded    time.Time // when the diagnosis was last put into words
	seen      time.Time // when its signs were last there
	recovered time.Time
	hold      time.Duration

	harmful []protocol.Settings
	workers []protocol.Worker
}

// NeedsWorkers reports whether a task of p has run for so long that the doctor
// has to know how many others have.
func NeedsWorkers(p *protocol.Pool) bool { return p.LongestRunning.Seconds() >= stuckAfter }

// SeeWorkers takes the pool's workers, ahead of a sample for which
// [NeedsWorkers] holds. Once a second is enough.
func (d *Doctor) SeeWorkers(workers []protocol.Worker) { d.workers = workers }

// Harmed tells the doctor that a change was undone for the harm that it did,
// to this pool or another. Why is a clause that says what the harm was.
func (d *Doctor) Harmed(from, to protocol.Settings, why string) { d.harmful = append(d.harmful, to) }

// New returns a Doctor that knows nothing of its pool yet.
func New() *Doctor { return &Doctor{rule: healthy, hold: shortestHold} }

// Observe takes the pool's next sample and returns the diagnosis as it stands.
// Samples may come at any interval, but verdicts are late if that is over 2 s.
func (d *Doctor) Observe(at time.Time, p protocol.Pool, proc protocol.Process) protocol.Diagnosis {
	e := &d.exam
	if e.began.IsZero() {
		d.diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy, Since: at, Summary: "No sign of trouble so far."}
	} else if p.Settings != e.pool.Settings || p.Limits != e.pool.Limits {
		// The advice was for other settings. Take it away at once, so that
		// nobody applies it on top of the change.
		d.diagnosis.Fix, d.worded = protocol.Patch{}, time.Time{}
		d.recovered, d.hold = time.Time{}, shortestHold
	}
	if !e.add(at, &p, &proc, d.diagnosis.Verdict == protocol.Stuck) {
		return d.diagnosis
	}

	next := d.choose(at)
	since := d.diagnosis.Since
	if next != d.rule {
		d.change(at, next)
		since = at
	} else if !d.seen.Equal(at) || at.Sub(d.worded) < rewordEvery {
		return d.diagnosis
	}
	d.diagnosis = rules[next].explain(e)
	if slices.Contains(d.harmful, d.diagnosis.Fix.Apply(p.Settings)) {
		d.diagnosis.Fix = protocol.Patch{}
	}
	d.diagnosis.Verdict, d.diagnosis.Since, d.worded = rules[next].verdict, since, at
	return d.diagnosis
}

// choose returns the rule that is in force from now on.
func (d *Doctor) choose(at time.Time) int {
	e := &d.exam
	if e.pool.State == protocol.Terminated {
		d.seen = at
		return healthy
	}
	for i := range d.rule {
		if rules[i].begins(e) {
			return i
		}
	}
	if rules[d.rule].lasts(e) {
		d.seen = at
	}
	if at.Sub(d.seen) < d.hold {
		return d.rule
	}
	// The pool is known to be ill, so the lenient tests are enough. The strict
	// ones would leave it healthy for a few seconds between two verdicts.
	next := d.rule + 1
	for !rules[next].lasts(e) {
		next++
	}
	return next
}

func (d *Doctor) change(at time.Time, next int) {
	switch {
	case next == healthy:
		// What is past must not count towards the next verdict.
		d.exam.keep(2)
		d.recovered = at
	case d.rule == healthy && at.Sub(d.recovered) < relapseWindow:
		d.hold = min(2*d.hold, longestHold)
	case d.rule == healthy:
		d.hold = shortestHold
	}
	d.rule, d.seen = next, at
}
