package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	headroom = 1.25 // advised workers over those that the load keeps busy
	catchUp  = 10.0 // the time in which they should work off the backlog

	// A load below this share of the workers is one that they keep up with on average.
	comfortable = 0.8
)

// sizeIsTheCause reports whether no verdict that takes precedence is on its way.
func (e *evidence) sizeIsTheCause() bool {
	knownToBeLong := e.stalledFor() > stuckAfterWary && e.stalledFor() < e.longUsualRun()
	return (!e.stalling() || knownToBeLong) && !e.turningStale() && !e.turningSlow()
}

// load is the work that reaches a pool.
type load struct {
	rate      float64 // tasks a second
	run       float64
	throttled bool // submitters were held back, so rate is too low
	window    window
}

// busy is the number of workers that the load keeps busy.
func (l load) busy() float64 { return l.rate * l.run }

// outlastsItsWindow reports whether tasks run for so long that what came and went in the window says little.
func (l load) outlastsItsWindow() bool { return l.run > 2*l.window.seconds }

func (e *evidence) load() load {
	w := e.last(sustained - instant) // without the first second of an overload
	l := load{rate: w.rate(w.arrivals()), run: e.all.runTime.expected(), throttled: w.blocked > 0, window: w}
	if done := w.run.succeeded.plus(w.run.failed); done.n >= manyRuns && !w.endsAHang() {
		l.run = done.mean()
	}
	if l.outlastsItsWindow() && e.backlog() < manyRuns {
		l.rate = e.arrivals.mean()
	}
	return l
}

// endsAHang reports whether far more run time ended in w than was spent in it.
func (w window) endsAHang() bool { return w.run.all().sum > 2*w.active && w.active >= w.seconds }

// workersNeeded is enough for the load, its ups and downs, and the backlog.
func (e *evidence) workersNeeded(l load) float64 {
	const (
		sigmasWithoutQueue = 2.5 // of the swings, where no queue takes them up
		mostForBacklog     = 3   // times the workers
	)
	busy, workers := l.busy(), e.workers()
	if w := l.window; e.now-e.resized > w.seconds && !l.outlastsItsWindow() && !w.endsAHang() {
		// What the workers really get through allows for any that are held up,
		// and for arrivals that come together, up to twice the estimate.
		busy = max(busy, min(workers*ratio(w.arrivals(), w.finished), 2*max(workers, busy)))
	}
	if l.throttled {
		busy = max(busy, 2*workers/headroom)
	}
	spare := max((headroom-1)*busy, math.Sqrt(busy))
	if e.pool.Settings.QueueCapacity < int(min(busy, protocol.Unbounded)) {
		spare = max(spare, sigmasWithoutQueue*math.Sqrt(busy))
	}
	return busy + max(spare, min(e.backlog()*min(1, l.run/catchUp), mostForBacklog*max(busy, workers)))
}

func (e *evidence) adviseWorkers(l load) (string, protocol.Patch) {
	purpose := fmt.Sprintf(": the load keeps %s busy, and the rest take up swings and the backlog", human.Number(l.busy()))
	if l.throttled {
		purpose = " and look again, since submitters that wait hide the true demand"
	} else if l.busy() < comfortable*e.workers() {
		purpose = ", to get through the peaks and the backlog"
	}
	return e.adviseRaise(e.workersNeeded(l), purpose)
}

// adviseRaise completes "Raise the pool to n workers" with purpose.
func (e *evidence) adviseRaise(need float64, purpose string) (string, protocol.Patch) {
	s := e.pool.Settings
	need = math.Ceil(max(need, float64(s.MaxWorkers)+1))
	n, shared := e.allowed(protocol.SettingMax, need), e.scarceSharedSource()
	switch {
	case e.holdsItsLimit():
		return e.adviseOnItsLimit(), protocol.Patch{}
	case e.pool.Ordered:
		return "An ordered pool runs one task at a time: split the work over several pools by key, or make the tasks quicker.", protocol.Patch{}
	case n <= s.MaxWorkers:
		return fmt.Sprintf("The load needs about %.0f workers, but the application allows %d: raise that limit or add instances.", need, n), protocol.Patch{}
	case shared != nil:
		return fmt.Sprintf("More workers would take the last %ss of %s, which other pools need too. Give it more first, or have the tasks hold them for less time.",
			shared.seat(), quoted(shared.pool.Name)), protocol.Patch{}
	case float64(n) < need:
		purpose = fmt.Sprintf(", the most that the application allows; the load needs about %.0f", need)
	}
	fix := protocol.Patch{MaxWorkers: &n}
	if queuesFirst(s) || s.CoreWorkers == s.MaxWorkers && e.canSet(protocol.SettingCore) {
		fix.CoreWorkers = new(n)
	}
	advice := fmt.Sprintf("Raise the pool to %d workers%s.", n, purpose)
	if e.hostFull(e.long, strictCPU) {
		advice += fmt.Sprintf(" Make it a trial, because %s.", e.hostLoad(e.long))
	}
	return advice, fix
}

// adviseQueue gives no advice if the queue cannot be made longer.
func (e *evidence) adviseQueue(overflow float64) (string, protocol.Patch) {
	const margin = 1.5
	s := e.pool.Settings
	room := e.allowed(protocol.SettingQueue, 2*float64(s.QueueCapacity)+math.Floor(margin*overflow))
	fix := protocol.Patch{QueueCapacity: &room}
	handOff := s.QueueCapacity == 0 && !e.pool.Ordered // the application wants no task to wait
	if handOff || room <= s.QueueCapacity || !e.canSet(protocol.SettingQueue) || e.setbackOf(fix) != nil {
		return "", protocol.Patch{}
	}
	return fmt.Sprintf("Raise the queue to %d to hold a burst; the workers keep up on average.", room), fix
}
