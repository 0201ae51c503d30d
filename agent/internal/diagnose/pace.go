package diagnose

import (
	"math"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	usualMemory  = 600.0 // slots with a finished task: five minutes of a busy pool
	recentFade   = 0.8   // what a slot's weight in a streak keeps at each later one
	suspectRatio = 1.5   // a slot this far above the usual run time is held apart
	youngSlots   = 20
	maxScore     = 12
	newNormal    = 600.0 // seconds after which a slower pace becomes the usual one
)

// A level is a mean run time and its spread, learned from the sums of slots.
type level struct {
	timing
	slots      float64
	nn, ns, ss float64 // sums over the slots of n², n×sum and sum²
}

func (l *level) learn(t timing) {
	l.merge(level{t, 1, t.n * t.n, t.n * t.sum, t.sum * t.sum})
}

func (l *level) merge(o level) {
	keep := math.Pow(1-1/usualMemory, o.slots)
	*l = level{l.scale(keep).plus(o.timing), l.slots*keep + o.slots, l.nn*keep + o.nn, l.ns*keep + o.ns, l.ss*keep + o.ss}
}

// spread is the variance of one task's run time over the square of the mean: 0
// if all take as long, 1 if exponential. A few slots can agree by chance, so it
// starts high.
func (l *level) spread() float64 {
	m := l.mean()
	return ratio(max(0, l.ss-2*m*l.ns+m*m*l.nn), l.n*m*m) + ratio(2, l.slots)
}

// A pace follows the run time of a pool, or of the tasks that share a name.
type pace struct {
	usual   level
	born    float64 // when its first slot began
	settled bool    // usual can be compared with

	// A streak is a run of slots that were mostly slower than usual. It is kept
	// out of usual until it proves to be chance.
	streak      level
	recent      timing // the streak, weighted to its end
	score       int    // rises with a slow slot and falls with another; 0 ends the streak
	hits        int
	first, last float64 // when its slow slots ended
	confirmed   bool    // it was found slow, so it is never learned as chance
}

// add takes the tasks that finished in the slot that ended at now. The oldest
// task still running has run for longest seconds.
func (p *pace) add(now float64, r runs, longest float64) {
	// Tasks that fail fast or are cut short say nothing of how long work takes.
	t := r.succeeded
	for _, failed := range [...]timing{r.failed, r.interrupted} {
		if failed.mean() >= p.usual.mean() {
			t = t.plus(failed)
		}
	}
	if t.n == 0 {
		return
	}
	slow := p.settled && t.mean() > suspectRatio*p.usual.mean()
	if !slow && p.score == 0 {
		p.learn(now, t, longest)
		return
	}

	p.streak.learn(t)
	p.recent = p.recent.scale(recentFade).plus(t)
	if slow {
		if p.hits++; p.hits == 1 {
			p.first = now
		}
		p.last, p.score = now, min(p.score+2, maxScore)
		if p.hits == 1 && t.mean() > 2*suspectRatio*p.usual.mean() {
			p.score += 2 // a real slowdown's second task may be quick by luck
		}
	} else {
		p.score -= 3
		// Several tasks at the usual pace show that the slow ones are a rare
		// kind, which a young level may just not have met.
		if t.n >= 4 && !p.confirmed && p.usual.slots < youngSlots {
			p.score = 0
		}
	}
	switch {
	case p.score <= 0, !p.confirmed && p.streak.slots > max(2*p.usual.slots, youngSlots):
		// The second case is a usual level that was learned from too little.
		if !p.confirmed {
			p.usual.merge(p.streak)
		}
		p.endStreak()
	case p.streak.slots > usualMemory/2 && now-p.first > newNormal:
		p.usual = p.streak
		p.endStreak()
	}
}

func (p *pace) learn(now float64, t timing, longest float64) {
	if p.usual.n == 0 {
		p.born = now - slotLength.Seconds()
	}
	p.usual.learn(t)
	// The first tasks to finish are the quick ones, so the mean is too low
	// until the slow ones have had time to finish as well.
	switch age := now - p.born; {
	case p.usual.n >= 3 && age >= min(max(0.9, 2*longest), 60):
		p.settled = true
	case age < 1.3*longest:
		p.settled = false
	}
}

func (p *pace) endStreak() {
	*p = pace{usual: p.usual, born: p.born, settled: p.settled}
}

// risen reports whether the streak is well above the usual run time. Less is
// enough when work is piling up. A rise of a few milliseconds may be no more
// than a busy machine.
func (p *pace) risen(pressed bool) bool {
	usual, recent := p.usual.mean(), p.recent.mean()
	if pressed && (min(recent, p.streak.mean()) >= 1.9*usual && recent-usual >= 0.002 || recent > 5*usual) {
		return true
	}
	return recent >= 2.5*usual && recent-usual >= 0.005
}

// lasting reports whether the streak is more than a passing pause.
func (p *pace) lasting() bool {
	// It must outlast its own tasks. When new tasks hang, all that finishes for
	// a while is the long ones that had started before.
	seen, run := p.last-p.first, p.recent.mean()
	return seen >= max(2.5, 0.8*run) && seen+run >= 4.5 && (p.hits >= 3 || p.streak.n >= 8)
}

// sigmas is how many standard errors the streak lies above the usual run time.
func (p *pace) sigmas() float64 {
	// A few tasks may all have missed a rare slow kind.
	spread := p.usual.spread() + 20/p.usual.n
	chance := math.Sqrt(spread * (1/p.streak.n + 1/p.usual.n))
	return ratio(ratio(min(p.recent.mean(), p.streak.mean()), p.usual.mean())-1, chance)
}

// current reports whether a slow task has finished lately.
func (p *pace) current(now float64) bool {
	return p.score > 0 && now-p.last <= 2+max(p.recent.mean(), 2*ratio(p.last-p.first, float64(p.hits)))
}

// extra is the worker time that the streak's latest tasks took beyond the usual.
func (p *pace) extra() float64 { return p.recent.sum - p.recent.n*p.usual.mean() }

// expected is the best guess at the next task's run time.
func (p *pace) expected() float64 {
	if p.score > 0 && p.lasting() && p.sigmas() >= 3 {
		return p.recent.mean()
	}
	return p.usual.plus(p.streak.timing).mean()
}

type taskKey struct {
	name  string
	other bool
}

// namedPace is the pace of the tasks that share a name.
type namedPace struct {
	pace
	taskKey
	totals runs
	lately float64 // worker time, weighted to the latest slots
}

// paces follows a pool's run time as a whole and by task name.
type paces struct {
	whole pace
	named []namedPace // in the order of the pool's Tasks
}

// begin takes what the pool did before its first sample as its earlier level.
func (ps *paces) begin(p *protocol.Pool, totals runs) {
	ps.add(0, p, totals, true)
	if all := totals.all(); all.n >= 30 && p.LongestRunning.Seconds() <= 10*all.mean() {
		ps.whole.settled = true
		for i := range ps.named {
			ps.named[i].settled = ps.named[i].usual.n >= 30
		}
	}
}

// add takes a slot. Unless it counts, it only moves the totals on.
func (ps *paces) add(now float64, p *protocol.Pool, slot runs, counts bool) {
	longest := p.LongestRunning.Seconds()
	if counts {
		ps.whole.add(now, slot, longest)
	}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		n := ps.row(i, taskKey{t.Name, t.Other})
		totals := runs{timingOf(t.RunSucceeded), timingOf(t.RunFailed), timingOf(t.RunInterrupted)}
		if counts {
			n.add(now, totals.minus(n.totals), longest)
		}
		n.lately = n.lately*recentFade + totals.minus(n.totals).all().sum
		n.totals = totals
	}
	ps.named = ps.named[:len(p.Tasks)]
}

// row moves a name's pace to index i, where it nearly always is already.
func (ps *paces) row(i int, key taskKey) *namedPace {
	j := i
	for j < len(ps.named) && ps.named[j].taskKey != key {
		j++
	}
	if j == len(ps.named) {
		ps.named = append(ps.named, namedPace{taskKey: key})
	}
	ps.named[i], ps.named[j] = ps.named[j], ps.named[i]
	return &ps.named[i]
}
