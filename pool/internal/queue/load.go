package queue

import (
	"cmp"
	"slices"
)

// surveyed bounds the keys that HeaviestKeys looks at without a reason to.
const surveyed = 2048

// A Load is what a key has in the pool.
type Load struct {
	Key            string
	AtWork, Queued int
	Weight         int // Queued, plus as many places of the queue as its share of the workers is worth
}

// HeaviestKeys returns up to n keys, those with the largest shares of the workers and of the
// queue together first. Among very many keys it is sure to see only those of the longest
// lines and of the started tasks.
func (f *Fair) HeaviestKeys(n int, started []Ticket) []Load {
	var loads []Load
	placesPerWorker := max(1, f.arrivals.Len()/max(1, len(started)))
	heavier := func(a, b Load) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Key, b.Key)) }
	consider := func(a *account) {
		load := Load{a.key, a.atWork, a.queued, a.atWork*placesPerWorker + a.queued}
		if i, listed := slices.BinarySearchFunc(loads, load, heavier); i < n && !listed {
			loads = slices.Insert(loads, i, load)[:min(n, len(loads)+1)]
		}
	}
	for _, t := range started {
		consider(t.line.account)
	}
	for _, g := range f.gates {
		for priority := range Priorities {
			left := n
			for l := range g.longest[priority].InOrder {
				consider(l.account)
				if left--; left == 0 {
					break
				}
			}
		}
	}
	left := surveyed
	for _, a := range f.accounts.rows {
		consider(a)
		if left--; left == 0 {
			break
		}
	}
	return loads
}

// Queued returns the number of tasks of a priority.
func (f *Fair) Queued(p Priority) int { return f.queued[p.Index()] }
