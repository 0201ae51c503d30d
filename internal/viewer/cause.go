package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Cause is a pool or a call that holds up other pools of its application. The
// pools that suffer from it share one, and so does its own if that is in trouble.
type Cause struct {
	NodeKey
	Hog    string   // the task name or key in it that all of them blame, if there is one
	HeldUp []string // the names of the other pools

	lead    PoolKey // the pool that tells of it first
	adviser PoolKey // the first that has advice, if any has
	worst   protocol.Diagnosis
}

// blamed is what a pool in trouble blames, which may be itself.
func (p *Pool) blamed() NodeKey {
	c := p.Diagnosis.Culprit
	if c.Kind == protocol.CulpritCall {
		return NodeKey{p.Key.App, c.Name, true}
	}
	return NodeKey{App: p.Key.App, Name: cmp.Or(c.Pool, p.Name)}
}

func (p *Pool) nodeKey() NodeKey { return NodeKey{App: p.Key.App, Name: p.Name} }

func findCauses(pools []Pool) {
	groups := map[NodeKey][]*Pool{}
	for i := range pools {
		if p := &pools[i]; p.InTrouble() {
			groups[p.blamed()] = append(groups[p.blamed()], p)
		}
	}
	for key, group := range groups {
		c := &Cause{NodeKey: key, worst: slices.MinFunc(group, WorstFirst).Diagnosis}
		if !key.Call {
			c.Hog = c.worst.Culprit.Name
		}
		for _, p := range group {
			if p.Diagnosis.Culprit.Name != c.Hog {
				c.Hog = ""
			}
			if p.nodeKey() != key {
				c.HeldUp = append(c.HeldUp, p.Name)
			}
		}
		if c.HeldUp == nil {
			continue
		}
		slices.SortStableFunc(group, func(a, b *Pool) int {
			return cmp.Or(trueFirst(a.nodeKey() == key, b.nodeKey() == key), trueFirst(a.Advised() != nil, b.Advised() != nil))
		})
		c.lead = group[0].Key
		for _, p := range slices.Backward(group) {
			if p.Cause = c; p.Advised() != nil {
				c.adviser = p.Key
			}
		}
	}
}

// Leads reports whether the pool is the first to tell of a [Cause].
func (p *Pool) Leads() bool { return p.Cause != nil && p.Cause.lead == p.Key }

// Echoes reports whether a list that has the pool's [Cause] above it, with one
// button for the cure, need say no more of the pool than its verdict.
func (p *Pool) Echoes() bool { return p.Cause != nil && !p.Leads() && p.Cause.adviser != p.Key }

// WorstFirst orders pools by how much harm their verdicts stand for. Newer
// trouble goes after older that is as bad, so that rows seldom move. Pools with
// one cause stay together, in the place of the worst, and the cause leads them.
// Paused pools come between the ill and the rest.
func WorstFirst(a, b *Pool) int {
	if !a.InTrouble() || !b.InTrouble() {
		paused := func(p *Pool) bool { return !p.Stale && p.Diagnosis.Verdict == protocol.Paused }
		return cmp.Or(trueFirst(a.InTrouble(), b.InTrouble()), trueFirst(paused(a), paused(b)))
	}
	x, xLead := a.standing()
	y, yLead := b.standing()
	return cmp.Or(
		cmp.Compare(y.Verdict.Info().Severity, x.Verdict.Info().Severity), x.Since.Compare(y.Since), y.Verdict.Rank()-x.Verdict.Rank(),
		xLead.compare(yLead),
		trueFirst(a.Leads(), b.Leads()), trueFirst(!a.Echoes(), !b.Echoes()),
	)
}

// standing is the diagnosis that gives a pool its place, and the pool that it goes with.
func (p *Pool) standing() (*protocol.Diagnosis, PoolKey) {
	if p.Cause != nil {
		return &p.Cause.worst, p.Cause.lead
	}
	return &p.Diagnosis, p.Key
}

// ByHarm returns pools in the order of [WorstFirst].
func ByHarm(pools []Pool) []*Pool { return slices.SortedStableFunc(pointers(pools), WorstFirst) }
