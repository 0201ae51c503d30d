package waits

import (
	"math"
	"slices"
)

const (
	// A source cannot hold up more workers than it has waiters, but it may have
	// waiters that are no workers. So the first counts for more against a match.
	excessWeight = 2

	// A match stands if every other fits worse by this share of the workers in question.
	clearShare = 0.25

	// mostMatchings bounds the search. The smallest crowds are left out of it.
	mostMatchings = 5000
)

// A Source is a pool of another kind, as it was when the stacks were taken.
type Source struct {
	Name    string
	Frames  []string // as in source.Awaited
	Waiters float64
}

func (s Source) isAwaitedIn(function string) bool { return slices.Contains(s.Frames, function) }

// match says which source each of several crowds of workers waits for, though
// their stacks look the same. It tries every way to share the crowds out, one
// that is not watched included, and sees how well the sources' own counts of
// their waiters fit. Where that leaves a doubt, the name is "".
//
// The largest crowd comes first.
func match(crowds []float64, sources []Source) []string {
	names := make([]string, len(crowds))
	unwatched, choices, matchings := len(sources), len(sources)+1, 1
	for i := range crowds {
		if matchings*choices > mostMatchings {
			crowds = crowds[:i]
			break
		}
		matchings *= choices
	}

	// least[i][j] is the misfit of the best matching in which crowd i waits for source j.
	least := make([][]float64, len(crowds))
	for i := range least {
		least[i] = slices.Repeat([]float64{math.Inf(1)}, choices)
	}
	chosen, held := make([]int, len(crowds)), make([]float64, choices)
	for digits := range matchings {
		clear(held)
		for i, workers := range crowds {
			chosen[i], digits = digits%choices, digits/choices
			held[chosen[i]] += workers
		}
		misfit := held[unwatched]
		for j, s := range sources {
			misfit += max(excessWeight*(held[j]-s.Waiters), s.Waiters-held[j])
		}
		for i, j := range chosen {
			least[i][j] = min(least[i][j], misfit)
		}
	}

	for i, misfits := range least {
		best, ranked := slices.Index(misfits, slices.Min(misfits)), slices.Sorted(slices.Values(misfits))
		if best != unwatched && ranked[1]-ranked[0] >= clearShare*crowds[i] {
			names[i] = sources[best].Name
		}
	}
	return names
}
