package viewer

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/likeness"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Errors say why a pool's tasks fail. Their texts may be private.
type Errors struct {
	Kinds  []ErrorKind `json:"errors"` // the commonest lately first, and then the commonest in all
	Panics uint64      `json:"panics"` // since the pool was made
	Panic  *Panic      `json:"panic"`  // the latest; nil if there has been none, or its agent does not say

	EndedRuns int `json:"-"` // how many are counted too; see [Monitor.AllErrors]
}

// An ErrorKind is the failures of one task name whose errors are alike. A
// name's kinds add up to its failures.
type ErrorKind struct {
	Task string `json:"task"` // safe to show

	// Text has "…" where the errors differ. It is empty for the rest of the name's
	// failures: too rare to be listed, withheld, or on an older agent.
	Text string `json:"text"`

	Total     uint64    `json:"total"`
	Share     float64   `json:"share"`     // of all the pool's failures, from 0 to 1
	Known     bool      `json:"known"`     // there are two samples to work out Rate from
	Rate      float64   `json:"rate"`      // a second, in the last [Window]
	Estimated bool      `json:"estimated"` // they came too fast for each to be read
	Last      time.Time `json:"last,omitzero"`
	Instances []string  `json:"instances"` // the labels of those that have had it
}

// A Panic is a task's panic, and where it happened.
type Panic struct {
	Instance ID     `json:"-"`
	Label    string `json:"instance"`
	Run      string `json:"-"`
	protocol.Panic
}

// TaskLabel names the task that panicked.
func (p *Panic) TaskLabel() string { return protocol.Task{Name: p.Task, Other: p.Other}.Label() }

// Errors adds up a pool's errors over its live instances, or over all if none is.
// The panic may be from any: it may be why one is not live.
func (m *Monitor) Errors(pool string, ids ...ID) Errors {
	m.mu.Lock()
	defer m.mu.Unlock()
	var l errorLedger
	m.eachSampleLocked(pool, ids, func(in *instance, p, old *protocol.Pool, seconds float64) { l.add(in.label, p, old, seconds) })
	for _, in := range m.scopeLocked(ids) {
		if p := poolIn(in.latest, pool, 0); p != nil {
			l.notePanic(in, in.latest.Run, p.Panic)
		}
	}
	return l.ranked()
}

// AllErrors is [Monitor.Errors] for a write-up. It has no rates, and counts each
// run that was seen after a time, though it has ended.
func (m *Monitor) AllErrors(pool string, since time.Time, ids ...ID) Errors {
	m.mu.Lock()
	defer m.mu.Unlock()
	var l errorLedger
	for _, in := range m.scopeLocked(ids) {
		for _, last := range in.lastErrors {
			if last.pool != pool || last.seen.Before(since) || last.isOf(in.latest) {
				continue
			}
			for _, k := range last.Kinds {
				l.put(in.label, k)
			}
			l.Panics, l.EndedRuns = l.Panics+last.Panics, l.EndedRuns+1
			l.notePanic(in, last.run, last.panic)
		}
		if p := poolIn(in.latest, pool, 0); p != nil && !in.latest.Time.Before(since) {
			l.add(in.label, p, nil, 0)
			l.notePanic(in, in.latest.Run, p.Panic)
		}
	}
	return l.ranked()
}

// lastErrors are those that a pool had when its run was last seen.
type lastErrors struct {
	run, pool string
	seen      time.Time
	panic     *protocol.Panic
	Errors
}

// isOf tells a run that has come back, as one behind a load balancer may.
func (e lastErrors) isOf(f *protocol.Frame) bool { return e.run == f.Run }

// keepErrors is for the last frame of a run.
func (t *timeline) keepErrors(f *protocol.Frame) {
	t.lastErrors = slices.DeleteFunc(t.lastErrors, func(e lastErrors) bool { return e.isOf(f) || f.Time.Sub(e.seen) > Retention })
	for i := range f.Pools {
		if p := &f.Pools[i]; p.Failed > 0 {
			var l errorLedger
			l.add("", p, nil, 0)
			t.lastErrors = append(t.lastErrors, lastErrors{f.Run, p.Name, f.Time, p.Panic, l.Errors})
		}
	}
}

// An errorLedger adds up the errors of one pool's instances. The zero value is empty.
type errorLedger struct {
	Errors
	places map[errorKey]int // in Kinds
}

type errorKey struct{ task, likeness string }

func (l *errorLedger) add(instance string, p, old *protocol.Pool, seconds float64) {
	l.Panics += p.Panicked
	known := old != nil
	if !known {
		old, seconds = p, 1
	}
	for i, task := range p.Tasks {
		left, leftLately := task.Failures(), task.Failures()
		if j := taskIndex(old.Tasks, task, i); j >= 0 {
			leftLately -= min(leftLately, old.Tasks[j].Failures())
		}
		put := func(e protocol.ErrorCount, lately uint64) {
			e.Count, lately = min(e.Count, left), min(lately, leftLately)
			if left, leftLately = left-e.Count, leftLately-lately; e.Count > 0 {
				l.put(instance, ErrorKind{Task: task.Label(), Text: e.Text, Total: e.Count, Known: known, Rate: float64(lately) / seconds, Estimated: e.Estimated, Last: e.Last})
			}
		}
		for _, e := range p.Errors {
			if e.Task == task.Name && e.Other == task.Other {
				put(e, e.Since(old.Errors))
			}
		}
		put(protocol.ErrorCount{Count: left}, leftLately)
	}
}

func (l *errorLedger) put(instance string, more ErrorKind) {
	if l.places == nil {
		l.places = map[errorKey]int{}
	}
	key := errorKey{more.Task, likeness.Key(more.Text)}
	i, listed := l.places[key]
	if !listed {
		i, l.places[key], l.Kinds = len(l.Kinds), len(l.Kinds), append(l.Kinds, ErrorKind{Task: more.Task, Text: more.Text})
	}
	k := &l.Kinds[i]
	k.Text, k.Total, k.Rate = likeness.Blend(k.Text, more.Text), k.Total+more.Total, k.Rate+more.Rate
	k.Known, k.Estimated = k.Known || more.Known, k.Estimated || more.Estimated
	if more.Last.After(k.Last) {
		k.Last = more.Last
	}
	if !slices.Contains(k.Instances, instance) {
		k.Instances = append(k.Instances, instance)
	}
}

func (l *errorLedger) notePanic(in *instance, run string, p *protocol.Panic) {
	if p != nil && (l.Panic == nil || p.Time.After(l.Panic.Time)) {
		l.Panic = &Panic{in.id, in.label, run, *p}
	}
}

func (l *errorLedger) ranked() Errors {
	var total float64
	for _, k := range l.Kinds {
		total += float64(k.Total)
	}
	l.Kinds = append([]ErrorKind{}, l.Kinds...) // a list in JSON, even if it is empty
	for i := range l.Kinds {
		l.Kinds[i].Share = float64(l.Kinds[i].Total) / max(total, 1)
	}
	slices.SortFunc(l.Kinds, func(a, b ErrorKind) int {
		return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(b.Total, a.Total), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Text, b.Text))
	})
	return l.Errors
}
