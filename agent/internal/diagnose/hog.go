package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A hog holds this share of the workers, or of the connections. One that
	// floods the queue brings floodShare of the tasks. Where the rest would fit with
	// ease, draggerShare is enough for tasks that drag on to be what fills the pool.
	hogShare, floodShare, draggerShare = 0.55, 0.75, 0.35

	// A name floods a pool if it has grown floodRatio times as much as the rest.
	// Growth of the pool's main work is just more load, up to mainFloodRatio.
	floodRatio, mainFloodRatio = 3, 10

	// With no calm past to compare with, a hog's tasks are this many times as long as the rest.
	// If they are most of the tasks too, they need the whole pool twiceOver.
	longerRatio, twiceOver = 4, 2

	// A limit on a flood helps only if the rest fit into this share of the pool.
	restFits = 0.7

	// Two names have not slowed down for the same reason if one has by this many times less.
	farLess = 2.5

	// What luck gives less often than this is no luck.
	seldom = 0.005

	// A hog is still one for this long after it was last seen.
	hogGrace = 1.5
)

// A hog is a task name that holds what other tasks need, through a fault of its
// own: its tasks drag on, or it floods the pool. That a name is the largest part
// of a load that is too large does not make it one.
type hog struct {
	demand
	of       *Dependency // what it holds; nil for the pool's workers
	capacity float64     // how many of those there are
	victims  victims
	luck     float64 // the chance that it holds so much though all names hang alike
	isAlone  bool    // it holds all there is, and none of its tasks ends
	isCrowd  bool    // its tasks have become both many and slow, as when they all want one row
	isBatch  bool    // it would use all that it was given
	limit    int     // that leaves the victims what they need

	since, seen float64
}

// victims are sound tasks that are kept waiting.
type victims struct {
	flow
	first    *taskGroup // the name with the most tasks; nil if all are in other pools
	names    []string   // in this pool
	need     float64    // of the workers
	share    float64    // of what the hog holds
	rate     float64
	inLine   float64
	inCommon float64 // the rate of those that were seen in line for what the hog holds
	missed   float64 // tasks that would usually have come and gone since one last did
	calm     timing  // tasks a second, and the workers that they keep busy
}

func (v *victims) add(d demand) {
	v.flow, v.need, v.rate, v.inLine = v.plus(d.recent), v.need+d.need(), v.rate+d.rate, v.inLine+d.inLine
	v.calm = v.calm.plus(timing{1, d.run}.scale(d.calmRate))
	if !d.bystander {
		v.share += d.need()
	}
}

// delay is how long each waits, in the queue and in line.
func (v *victims) delay(seconds float64) float64 {
	return v.wait.mean() + v.inLine*seconds/max(1, v.finished)
}

func (v *victims) suffer(seconds, part float64) bool {
	starved := (v.missed >= 2*fewTasks || v.rate*seconds >= fewTasks && v.succeeded < largeShare*v.rate*seconds) && v.failed <= v.timedOut().n+1
	return starved || v.wanted() > 1 && (v.harmed() >= part*harmedShare || v.delay(seconds) >= part*max(noticeableWait, ratio(v.need, v.rate)))
}

func (e *evidence) learnHog() {
	earlier, part := e.hog, 1.0
	if earlier != nil {
		part = staying
	}
	var found *hog
	if e.line() != nil {
		found = e.findHog(e.holdup, part)
	}
	if found == nil && e.isFull() {
		found = e.findHog(nil, part)
	}
	switch {
	case found != nil:
		if found.since, found.seen = e.now, e.now; earlier != nil {
			found.since = earlier.since
		}
		e.hog = found
	case earlier != nil && e.now-earlier.seen > hogGrace:
		e.hog = nil
	}
}

// isFull reports whether tasks wait because there is no worker for them.
func (e *evidence) isFull() bool {
	w := e.last(instant)
	return (w.leastWaiting > 0 || e.pressed()) && w.rate(w.active) >= noneToSpare*float64(e.pool.Seats()) && !e.pool.Ordered
}

// findHog looks for a hog of what the workers are in line for or, if line is nil, of the workers.
func (e *evidence) findHog(line *Dependency, part float64) *hog {
	demands := e.demands(line)
	slices.SortStableFunc(demands, func(a, b demand) int { return cmp.Compare(b.held, a.held) })
	// Tasks that drag on come first. Whatever piles up behind them looks like a flood.
	// Those that come and go without ever standing in the line have no use for what it leads to.
	drags := func(d demand) bool { return d.drags() && float64(d.running) >= mostShare*d.held } // or else it is over
	for _, isGuilty := range []func(demand) bool{
		func(d demand) bool { return !d.bystander && drags(d) },
		func(d demand) bool { return drags(d) && d.getsNowhere() },
		func(d demand) bool { return !d.bystander && e.floods(d, demands) },
	} {
		guilty := slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return d.other || !isGuilty(d) })
		if h := e.hogAmong(guilty, demands, line, part); h != nil {
			return h
		}
	}
	return nil
}

// hogAmong returns the largest of the guilty that has no limit yet, if together they make others suffer.
func (e *evidence) hogAmong(guilty, demands []demand, line *Dependency, part float64) *hog {
	next := slices.IndexFunc(guilty, func(d demand) bool { return !e.isConfined(d.taskGroup) })
	if next < 0 {
		return nil
	}
	h := hog{demand: guilty[next], of: line, capacity: e.capacityOf(line, demands), luck: luckOf(guilty, demands), isBatch: e.worksOffBatch()}
	wasCrowd := e.hog != nil && e.hog.name == h.name && e.hog.isCrowd // the line that it makes hides its number
	h.isCrowd = h.drags() && (wasCrowd || e.knowsItsMix() && e.floods(h.demand, demands))
	h.isAlone = h.longestRunning >= briefly && h.recent.timedOut().n < 1 &&
		!slices.ContainsFunc(demands, func(d demand) bool { return d.taskGroup != h.taskGroup && !d.bystander && d.held >= mostShare })
	if len(e.remedies.limits.setbacks) > 0 { // a limit has shown that those who were kept out hang too
		h.isAlone, h.luck = false, 1
	}
	if h.victims = e.victimsOf(&h, demands, guilty); e.isOneOfALine(&h, demands) {
		return nil
	}

	var held, rate, calmRate float64
	for _, d := range guilty {
		held, rate, calmRate = held+d.held, rate+d.rate, calmRate+d.calmRate
	}
	switch several, slow := len(guilty) > 1, h.drags() && !h.hangs() && line == nil; {
	case several && h.hangs() && h.victims.calm.n < smallShare*calmRate:
		return nil // all but a health check hang, which is an outage
	case slow && several && e.canGrow():
		return nil // workers come first
	case slow && !h.isCrowd && calmRate > h.victims.rate && (e.canGrow() || h.victims.harmed() < part*mostShare):
		return nil // a limit on most of the tasks would cost more of them than it saves
	}
	share := hogShare
	if h.drags() && h.victims.share <= restFits*h.capacity {
		share = draggerShare
	}
	holdsMost := held >= part*share*h.capacity ||
		line == nil && !h.drags() && rate >= floodShare*(rate+h.victims.rate) && h.need()+h.victims.need >= h.capacity
	if !holdsMost || !h.victims.suffer(e.recentSeconds, part) || !h.drags() && part*h.victims.share > restFits*h.capacity {
		return nil
	}

	if h.isBatch && !h.drags() && line == nil && h.victims.harmed() < harmedShare && (e.clears(e.brief, drainHorizon) || e.pool.OldestQueued.Seconds() < longWait) {
		return nil // the rest only wait, and not for long
	}

	// The hog keeps all that the victims do not need. If they need nearly all, it
	// keeps what it would need once it is sound again, up to half.
	workers := float64(e.pool.Seats())
	half := min(h.capacity, workers) / 2
	if e.holdsItsLimit() && line == nil && h.drags() { // its seats are few only for as long as the tasks drag
		half = float64(e.pool.Settings.MaxWorkers) / 2
	}
	room := max(min(h.capacity-withSwings(h.victims.share), workers-withSwings(h.victims.need)), min(withSwings(h.need()), half))
	if h.getsNowhere() && h.successTime() < overdueRatio*h.run { // more would be of no use to it
		room = min(room, 2*withSwings(h.need()))
	}
	if line != nil && !h.drags() && !h.isBatch { // a sound name does not give up a connection that the rest would seldom use
		room = math.Round(room)
	}
	h.limit = int(max(1, math.Floor(room/float64(len(guilty)))))
	if limit := float64(h.limit); limit >= workers || limit >= h.capacity && h.victims.share > 0 {
		return nil // there is nothing to share
	}
	h.taskGroup, h.victims.first = copyOf(h.taskGroup), copyOf(h.victims.first) // the groups move about
	return &h
}

// isOneOfALine reports whether the fault lies with what h and other names all wait for: none
// of those is known to be sound or, if h is only slow, most of those who wait are not.
func (e *evidence) isOneOfALine(h *hog, demands []demand) bool {
	line := e.line()
	if line == nil || h.of == nil && line.ByName[h.name] == 0 {
		return false
	}
	var others float64
	for _, d := range demands {
		if d.name != h.name && line.ByName[d.name] > 0 {
			others += max(d.rate, d.calmRate)
		}
	}
	return others > 0 && (h.victims.inCommon == 0 || h.drags() && !h.hangs() && !h.isCrowd && h.victims.inCommon < mostShare*(others+h.rate))
}

func copyOf(g *taskGroup) *taskGroup {
	if g == nil {
		return nil
	}
	return new(*g)
}

// capacityOf a lock, or of a pool that nobody watches, is at most the workers that are past it.
func (e *evidence) capacityOf(line *Dependency, demands []demand) (capacity float64) {
	if line == nil {
		return float64(e.pool.Seats())
	}
	if callee := line.callee(); callee != nil && callee.pool.Seats() > 0 && callee.pool.Settings.MaxWorkers != protocol.Unbounded {
		return float64(callee.pool.Seats())
	}
	for _, d := range demands {
		if !d.bystander || d.drags() {
			capacity += d.held
		}
	}
	return math.Round(capacity)
}

// isConfined reports whether a name keeps to a limit that leaves others most of what they could get.
func (e *evidence) isConfined(g *taskGroup) bool {
	limit := e.pool.Settings.NameLimits.Of(g.name)
	return limit != protocol.NoLimit && g.running <= limit && (limit <= 1 || e.remedies.limits.isOnTrial(g.name))
}

// floods reports whether a name brings far more work than its part in the pool.
func (e *evidence) floods(d demand, all []demand) bool {
	if d.held < 1 && d.recent.wanted() <= largeShare*e.all.recent.wanted() {
		return false
	}
	var rest victims
	for _, other := range all {
		if other.taskGroup != d.taskGroup {
			rest.add(other)
		}
	}
	if len(all) == 1 && e.worksOffBatch() {
		return true
	}
	if !e.knowsItsMix() {
		isModest := d.rate >= rest.rate && d.need() < twiceOver*float64(e.pool.Seats()) && !d.getsNowhere()
		return d.takes >= longerRatio*ratio(rest.need, rest.rate) && rest.rate > 0 && d.held >= rest.need && !isModest
	}
	// One more task in calm times keeps a rare name from seeming to grow without bound.
	grew := ratio(max(d.rate, ratio(d.held, max(d.run, d.takes))), d.calmRate+1/e.calmSeconds) / max(1, ratio(rest.rate, rest.calm.n))
	isMain := d.calmRate >= rest.calm.n && d.calmRate*d.run >= rest.calm.sum
	isNew := d.calmTasks < 1 && d.running >= fewTasks
	return isNew || grew >= mainFloodRatio || grew >= floodRatio && !isMain
}

// spares reports whether tasks are free of the hog's own trouble, and so would gain
// from its limit. A cause that they share adds as much time to both, or as large a part.
func (h *hog) spares(d demand) bool {
	switch {
	case d.recent.failed-d.recent.timedOut().n > mostTasks*d.recent.finished && !timeoutWords.MatchString(d.failures.commonestError()):
		return false // no worker would make them succeed
	case !h.drags():
		return d.slowdown < draggingRatio
	case !h.maySucceed(d), h.of == nil && d.hangsToo(h):
		return false
	case d.isCertain && (d.slowdown >= draggingRatio || d.takes-d.run > (h.takes-h.run)/farLess):
		return false
	}
	return d.slowdown < h.slowdown/farLess || h.timesOut() && !d.timesOut()
}

// hangsToo reports whether some of d's tasks are held as the hog's are, if too few to show in its mean.
func (d demand) hangsToo(h *hog) bool {
	late, long := d.recent.timedOut(), max(overdueRatioWary*d.successTime(), h.takes/2)
	return late.n >= smallShare && late.mean() > long || d.longestRunning > long && d.longestRunning < 2*h.longestRunning
}

// maySucceed reports whether tasks that a hog keeps out would succeed if they got in.
// On a locked table they would hang too, and which name holds the seats is luck.
// So they must have succeeded since its tasks began to hang, or hold too little for luck.
// If none has had a seat since, only a trial can tell.
func (h *hog) maySucceed(d demand) bool {
	return !h.hangs() || d.sinceSuccess < max(h.illFor, instant+2*d.run) || d.held < mostShare && (h.luck < seldom || h.isAlone)
}

// luckOf is how likely the guilty are to hold what they do, if all tasks hang alike.
func luckOf(guilty, all []demand) float64 {
	var theirs, others, held float64
	for _, d := range all {
		if d.isAmong(guilty) {
			theirs, held = theirs+d.calmRate, held+d.held
		} else if !d.bystander {
			others += d.calmRate
		}
	}
	return math.Pow(ratio(theirs, theirs+others), held)
}

// victimsOf leaves out those who stand in the same line as a hog of the workers: its limit would not shorten that.
func (e *evidence) victimsOf(h *hog, demands, guilty []demand) (v victims) {
	var most float64
	for _, d := range demands {
		if d.isAmong(guilty) || !h.spares(d) || h.of == nil && e.line() != nil && e.line().ByName[d.name] > 0 || e.isLimited(d.taskGroup) {
			continue
		}
		if e.knowsItsMix() { // what piles up is the hog's
			d.rate = max(d.calmRate, ratio(d.recent.finished+d.recent.lost(), e.recentSeconds))
		}
		if h.of != nil && h.of.ByName[d.name] > 0 {
			v.inCommon += d.rate
		}
		v.names = append(v.names, d.name)
		v.missed += d.calmRate * min(e.now-d.succeededAt, e.backlogFor)
		if v.add(d); d.rate > most {
			v.first, most = d.taskGroup, d.rate
		}
	}
	if h.of != nil {
		for _, neighbour := range e.neighbours() {
			for _, d := range neighbour.demands(neighbour.holdup) {
				if h.spares(d) {
					v.add(d)
					v.inCommon += d.rate
				}
			}
		}
	}
	return v
}
