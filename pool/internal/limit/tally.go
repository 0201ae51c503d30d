package limit

import (
	"cmp"
	"math"
	"time"
)

const (
	// usualSpread is the squared relative deviation that run times are taken to have until
	// more than priorTasks have told otherwise.
	usualSpread, priorTasks = 0.3, 3

	// widestSpread caps it. Run times may vary without bound, but how many tasks end in
	// a short while does not.
	widestSpread = 2

	// Above alwaysFull, as many tasks were at work between the samples as at them.
	alwaysFull = 0.9

	// instant, in seconds, keeps the cost of tasks that take no time finite.
	instant = 1e-9
)

// A tally sums up the tasks that ended at one limit.
type tally struct {
	tasks, full, failed, refused float64 // counts of samples
	atWork                       float64 // summed over them

	worth    float64 // of the successes; see [mix]
	ran      float64 // seconds that the tasks ran
	brimmed  float64 // those of the tasks in whose run every seat was taken
	seated   float64 // seconds for which seats were taken meanwhile, by these tasks or others
	refusing float64 // seconds that the refused ones ran

	ranSquares, products, worthSquares float64 // for the variance

	meanWorth float64 // of a success, as of the latest task
}

func (t *tally) add(s *Sample, worth float64, sincePrevious time.Duration, full, brimmed bool) {
	weight := float64(s.Weight)
	ran := s.Run.Seconds() * weight
	worth *= weight
	t.tasks++
	if full {
		t.full++
	}
	if brimmed {
		t.brimmed += ran
	}
	if s.Outcome != Succeeded && s.Outcome != cutShort {
		t.failed++
	}
	if s.Outcome == refused {
		t.refused++
		t.refusing += ran
	}
	t.atWork += float64(s.AtWork)
	t.worth += worth
	t.ran += ran
	t.seated += sincePrevious.Seconds() * float64(s.AtWork)
	t.ranSquares += ran * ran
	t.products += ran * worth
	t.worthSquares += worth * worth
}

// merge adds more to t, of which it first forgets all but so many tasks' worth.
func (t *tally) merge(more *tally, keep float64) {
	k := min(1, keep/max(1, t.tasks))
	*t = tally{
		k*t.tasks + more.tasks, k*t.full + more.full, k*t.failed + more.failed,
		k*t.refused + more.refused, k*t.atWork + more.atWork, k*t.worth + more.worth, k*t.ran + more.ran, k*t.brimmed + more.brimmed,
		k*t.seated + more.seated, k*t.refusing + more.refusing, k*t.ranSquares + more.ranSquares, k*t.products + more.products,
		k*t.worthSquares + more.worthSquares, cmp.Or(more.meanWorth, t.meanWorth),
	}
}

// A reading is what a tally comes to.
type reading struct {
	tasks    float64
	cost     float64 // ln of the worker time that a success takes
	doubt    float64 // the standard error of cost
	spread   float64 // the squared relative deviation of run times, within their names
	atWork   float64 // the mean number of tasks at work
	admitted float64 // those of them that were not being refused

	full, failed, refused float64 // shares of the tasks
	brimmed               float64 // the share of run time in tasks that saw every seat taken, if not at their end
}

func (t *tally) read() reading {
	n := t.tasks
	r := reading{tasks: n, atWork: t.atWork / n, full: t.full / n, brimmed: t.brimmed / (t.ran + instant), failed: t.failed / n, refused: t.refused / n}
	r.admitted = max(1, r.atWork-max(r.refused, r.atWork*t.refusing/(t.seated+instant))) // a refusal that takes no time has counted itself
	spent := t.ran + instant
	worth := cmp.Or(t.worth, t.meanWorth/2) // with no success, as if one were half done
	each := spent / worth
	spread := t.tasks * max(0, t.ranSquares-2*each*t.products+each*each*t.worthSquares) / (spent * spent)
	spread = (spread*t.tasks + usualSpread*priorTasks) / (t.tasks + priorTasks)
	if r.full > alwaysFull {
		spread = min(spread, widestSpread)
		// The more run times vary, the less those that have ended say of those that have not.
		spent *= math.Pow((t.seated+instant)/spent, min(1, spread))
	}
	r.spread = spread
	r.cost = math.Log(spent / worth)
	r.doubt = math.Sqrt(spread / t.tasks)
	return r
}

// scarce reports whether tasks were held back by the limit.
func (r reading) scarce() bool { return r.full > scarceShare }

// brims reports whether the limit was often reached, if only at the top of a burst whose other tasks are gone by now.
func (r reading) brims() bool { return max(r.full, r.brimmed) > scarceShare }

// goodput is ln of the successes a second, by their worth. With seats to spare, a task that ends finds the mean
// number of others at work, so it must not count itself.
func (r reading) goodput() float64 { return math.Log(r.atWork-1+r.full) - r.cost }

// since returns how far ln(tasks at work) and the cost have risen since an earlier reading,
// and the standard error of the latter.
func (r reading) since(earlier reading) (span, rise, doubt float64) {
	return math.Log(r.atWork / earlier.atWork), r.cost - earlier.cost, math.Hypot(r.doubt, earlier.doubt)
}
