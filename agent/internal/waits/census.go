package waits

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
)

const (
	// Counts within countMemory of the latest are taken together. The latest is
	// good for countLife, since stacks may be too dear to take more often: one
	// profile that a busy host draws out to half a second is paid for with 25 s of rest.
	countMemory = 3 * time.Second
	countLife   = 30 * time.Second

	// A place with a smaller share of the busy workers is left out, unless it is a source.
	leastShare = 0.2
)

// A Wait is the workers of one pool that wait in one place.
type Wait struct {
	Place
	Workers float64
	Share   float64            // of the busy workers
	ByName  map[string]float64 // the same, for each task name that was seen at work
	Counts  int                // that had any: of the recent ones or, if that is more, in a row
	Each    time.Duration      // see [Caller]
}

// A crowd is a number of workers.
type crowd struct {
	workers float64
	byName  map[string]float64
}

func (c crowd) with(b stacks.Busy) crowd {
	if c.workers++; c.byName == nil {
		c.byName = map[string]float64{}
	}
	if b.TaskKnown {
		c.byName[b.Task]++
	}
	return c
}

func (c *crowd) add(other crowd) {
	if c.workers += other.workers; c.byName == nil {
		c.byName = map[string]float64{}
	}
	for name, n := range other.byName {
		c.byName[name] += n
	}
}

// A count is where one pool's workers were at one time.
type count struct {
	at      time.Time
	busy    crowd
	blocked map[Place]crowd
}

// A Census holds the recent counts of one pool. The zero value is ready for use.
type Census struct {
	counts  []count
	inARow  map[Place]int     // up to the latest count, however far apart they were
	sources map[string]string // for each call, the source that its workers last waited for there
	waits   []Wait
}

// Count adds what one profile shows to the census of each pool. They are counted
// together because that tells sources of one kind apart. It reports whether
// many workers of any pool were in line for something.
func Count(at time.Time, pools map[*Census][]stacks.Busy, sources []Source) (inLine bool) {
	waitingIn := map[string][]*Census{}
	for c, workers := range pools {
		n := count{at: at, blocked: map[Place]crowd{}}
		for _, b := range workers {
			if n.busy = n.busy.with(b); len(b.Blocked) > 0 {
				place := placeOf(b.Blocked, sources)
				n.blocked[place] = n.blocked[place].with(b)
			}
		}
		c.counts = append(slices.DeleteFunc(c.counts, func(old count) bool { return at.Sub(old.at) > countMemory }), n)
		inARow := map[Place]int{}
		for place := range n.blocked {
			if inARow[place] = c.inARow[place] + 1; place.Contended {
				waitingIn[place.Call] = append(waitingIn[place.Call], c)
			}
		}
		c.inARow = inARow
	}
	for call, censuses := range waitingIn {
		nameSources(call, censuses, sources)
	}
	for c := range pools {
		c.sumUp()
		inLine = inLine || slices.ContainsFunc(c.waits, func(w Wait) bool { return w.Contended })
	}
	return inLine
}

// nameSources keeps an earlier answer where there is doubt, as long as that source has waiters.
func nameSources(call string, censuses []*Census, sources []Source) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.Waiters == 0 || !s.isAwaitedIn(call) })
	size := func(c *Census) float64 {
		return c.counts[len(c.counts)-1].blocked[Place{Call: call, Contended: true}].workers
	}
	slices.SortFunc(censuses, func(a, b *Census) int { return cmp.Compare(size(b), size(a)) })
	crowds := make([]float64, len(censuses))
	for i, c := range censuses {
		crowds[i] = size(c)
	}
	for i, name := range match(crowds, sources) {
		c := censuses[i]
		couldStillBe := func(s Source) bool { return s.Name == c.sources[call] && s.Waiters >= clearShare*crowds[i] }
		switch {
		case name != "" && c.sources == nil:
			c.sources = map[string]string{call: name}
		case name != "":
			c.sources[call] = name
		case crowds[i] >= fewWorkers && !slices.ContainsFunc(sources, couldStillBe):
			delete(c.sources, call)
		}
	}
}

// So few waiters can come and go between the stacks and the source's own count.
const fewWorkers = 4

func (c *Census) sumUp() {
	var busy crowd
	blocked, seen := map[Place]*crowd{}, map[Place]int{}
	for _, n := range c.counts {
		busy.add(n.busy)
		for place, workers := range n.blocked {
			if blocked[place] == nil {
				blocked[place] = new(crowd)
			}
			blocked[place].add(workers)
			seen[place]++
		}
	}
	c.waits = nil
	for _, place := range slices.SortedFunc(maps.Keys(blocked), func(a, b Place) int { return cmp.Compare(a.Call, b.Call) }) {
		there := blocked[place]
		w := Wait{place, there.workers / float64(len(c.counts)), there.workers / busy.workers, map[string]float64{}, max(seen[place], c.inARow[place]), 0}
		for name, n := range busy.byName {
			w.ByName[name] = there.byName[name] / n
		}
		if w.Source = c.sources[place.Call]; w.Source != "" || w.Share >= leastShare {
			c.waits = append(c.waits, w)
		}
	}
}

// Waits returns where the workers wait. A source that they have waited for
// stays in the list, with no workers once the counts are old or show none.
func (c *Census) Waits(at time.Time) (waits []Wait) {
	if n := len(c.counts); n > 0 && at.Sub(c.counts[n-1].at) <= countLife {
		waits = slices.Clone(c.waits)
	}
	for call, source := range c.sources {
		if !slices.ContainsFunc(waits, func(w Wait) bool { return w.Source == source }) {
			waits = append(waits, Wait{Place: Place{source, call, true}})
		}
	}
	return waits
}

// Forget drops the counts of a pool whose trouble is over, unless that is only a lull.
func (c *Census) Forget(at time.Time) {
	if n := len(c.counts); n > 0 && at.Sub(c.counts[n-1].at) > countMemory/2 {
		c.counts, c.inARow, c.waits = nil, nil, nil
	}
}

// IsEmpty reports whether there are no counts that a new one would correct.
func (c *Census) IsEmpty() bool { return len(c.counts) == 0 }
