package viewer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// mostSpells are kept of one pool. Past that the briefest goes, so that a pool
// which flaps does not wash out how its trouble began.
const mostSpells = 32

// A Spell is a stretch of time in which a pool had one unhealthy verdict on one instance.
type Spell struct {
	Instance  ID
	Label     string
	Pool      string
	Diagnosis protocol.Diagnosis // as it was first seen; its Since is when the spell began
	Seen      time.Time          // when Diagnosis was given
	Until     time.Time          // when it ended, or else was last seen
	Next      protocol.Verdict   // what it turned to; empty if it was not seen to end
	Current   bool               // the instance is live, and the pool has this verdict now

	run         string
	first, last []protocol.ErrorCount // the pool's, in its earliest and latest frames
	lastSeen    time.Time
}

// CommonestError is that of the time in which some spells of one pool were seen, even if
// the pool has had others since, or has restarted. Its text is empty if none is known.
func CommonestError(spells []Spell) ErrorKind {
	var ledger errorLedger
	for _, s := range spells {
		for _, e := range s.last {
			if n := e.Since(s.first); n > 0 {
				ledger.put(s.Label, ErrorKind{Task: protocol.Task{Name: e.Task, Other: e.Other}.Label(), Text: e.Text, Total: n})
			}
		}
	}
	return append(ledger.ranked().Kinds, ErrorKind{})[0]
}

func (s *Spell) isIn(f *protocol.Frame, p *protocol.Pool) bool {
	return p != nil && s.run == f.Run && s.Diagnosis.Verdict == p.Diagnosis.Verdict && s.Diagnosis.Since.Sub(p.Diagnosis.Since).Abs() < time.Second
}

// spellLog holds an instance's spells by pool. Frames may come in any order.
type spellLog map[string][]Spell

func (l *spellLog) note(f *protocol.Frame) {
	for i := range f.Pools {
		p := &f.Pools[i]
		spells, d, known := (*l)[p.Name], &p.Diagnosis, false
		for j := range spells {
			switch s := &spells[j]; {
			case s.isIn(f, p):
				if known = true; f.Time.Before(s.Seen) {
					s.Diagnosis, s.Seen, s.first = *d, f.Time, p.Errors
				}
				if f.Time.After(s.lastSeen) {
					s.lastSeen, s.last = f.Time, p.Errors
				}
				if s.Next == "" && f.Time.After(s.Until) {
					s.Until = f.Time
				}
			case s.run == f.Run && d.Since.After(s.Diagnosis.Since) && (s.Next == "" || d.Since.Before(s.Until)):
				s.Until, s.Next = d.Since, d.Verdict
			}
		}
		if !known && d.Verdict.Unhealthy() && !d.Since.IsZero() {
			l.add(f, Spell{Pool: p.Name, Diagnosis: *d, Until: f.Time, run: f.Run, Seen: f.Time, first: p.Errors, last: p.Errors, lastSeen: f.Time})
		}
	}
}

func (l *spellLog) add(f *protocol.Frame, s Spell) {
	if *l == nil {
		*l = spellLog{}
	}
	if len(*l) > 2*len(f.Pools)+64 { // as in forgetRemoved
		maps.DeleteFunc(*l, func(name string, _ []Spell) bool { return poolIn(f, name, 0) == nil })
	}
	spells := slices.DeleteFunc((*l)[s.Pool], func(old Spell) bool { return f.Time.Sub(old.Until) > Retention })
	if len(spells) == mostSpells {
		briefest := slices.MinFunc(spells[1:], func(a, b Spell) int {
			return cmp.Compare(a.Until.Sub(a.Diagnosis.Since), b.Until.Sub(b.Diagnosis.Since))
		})
		spells = slices.DeleteFunc(spells, func(old Spell) bool { return old.Seen.Equal(briefest.Seen) })
	}
	(*l)[s.Pool] = append(spells, s)
}

// Spells returns those of all pools, as far as the history goes, in the order in which they began.
func (m *Monitor) Spells(ids ...ID) (all []Spell) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.scopeLocked(ids) {
		if in.latest == nil {
			continue
		}
		in.spells.note(in.latest) // it may have come before the past that it ends
		for _, spells := range in.spells {
			for _, s := range spells {
				s.Instance, s.Label = in.id, in.label
				s.Current = in.status == Live && s.isIn(in.latest, poolIn(in.latest, s.Pool, 0))
				all = append(all, s)
			}
		}
	}
	slices.SortFunc(all, func(a, b Spell) int {
		return cmp.Or(a.Diagnosis.Since.Compare(b.Diagnosis.Since), CompareNames(a.Pool, b.Pool), CompareNames(a.Label, b.Label))
	})
	return all
}
