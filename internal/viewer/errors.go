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
	protocol.Panic
}

// Errors adds up a pool's errors over its live instances, or over all if none is.
// The panic may be from any: it may be why one is not live.
func (m *Monitor) Errors(pool string, ids ...ID) Errors {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := Errors{Kinds: []ErrorKind{}}
	ledger := errorLedger{places: map[errorKey]int{}}
	m.eachSampleLocked(pool, ids, func(in *instance, p, old *protocol.Pool, seconds float64) {
		all.Panics += p.Panicked
		ledger.add(in.label, p, old, seconds)
	})
	for _, in := range m.scopeLocked(ids) {
		if p := poolIn(in.latest, pool, 0); p != nil && p.Panic != nil && (all.Panic == nil || p.Panic.Time.After(all.Panic.Time)) {
			all.Panic = &Panic{in.id, in.label, *p.Panic}
		}
	}
	all.Kinds = append(all.Kinds, ledger.ranked()...)
	return all
}

type errorKey struct {
	task, likeness string
	other          bool
}

// An errorLedger adds up the errors of one pool's instances.
type errorLedger struct {
	kinds  []ErrorKind
	places map[errorKey]int
}

func (l *errorLedger) add(instance string, p, old *protocol.Pool, seconds float64) {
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
				l.put(instance, task, e, known, float64(lately)/seconds)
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

func (l *errorLedger) put(instance string, task protocol.Task, e protocol.ErrorCount, known bool, rate float64) {
	key := errorKey{task.Name, likeness.Key(e.Text), task.Other}
	i, listed := l.places[key]
	if !listed {
		i, l.places[key], l.kinds = len(l.kinds), len(l.kinds), append(l.kinds, ErrorKind{Task: task.Label(), Text: e.Text})
	}
	k := &l.kinds[i]
	k.Text, k.Total, k.Rate = likeness.Blend(k.Text, e.Text), k.Total+e.Count, k.Rate+rate
	k.Known, k.Estimated = k.Known || known, k.Estimated || e.Estimated
	if e.Last.After(k.Last) {
		k.Last = e.Last
	}
	if n := len(k.Instances); n == 0 || k.Instances[n-1] != instance {
		k.Instances = append(k.Instances, instance)
	}
}

func (l *errorLedger) ranked() []ErrorKind {
	var total float64
	for i := range l.kinds {
		total += float64(l.kinds[i].Total)
	}
	for i := range l.kinds {
		l.kinds[i].Share = float64(l.kinds[i].Total) / max(total, 1)
	}
	slices.SortFunc(l.kinds, func(a, b ErrorKind) int {
		return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(b.Total, a.Total), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Text, b.Text))
	})
	return l.kinds
}
