package trial

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A meter keeps a point for each pointGap of the last pointSpan.
	pointGap  = 500 * time.Millisecond
	pointSpan = 30 * time.Second

	// shortest is the least time that says anything about a pool.
	shortest = time.Second

	// The effect before a change covers one or two of these.
	beforeStep = 5 * time.Second

	// The effect after a change is told early, and again without those first
	// seconds, in which the pool is still settling.
	afterEarly, afterFinal = 3 * time.Second, 10 * time.Second
)

// A mark is what an effect is measured from.
type mark struct {
	at                 time.Time
	arrived, succeeded uint64
	wait               protocol.Histogram
	waits              protocol.Timing
}

func markOf(at time.Time, p *protocol.Pool) mark {
	return mark{at, p.Arrived(), p.Succeeded, p.Wait, p.Waits}
}

// An Effect has whichever figures the pool can give, or none.
type Effect struct {
	Tasks *protocol.Effect
	Waits *protocol.WaitEffect
}

func (m mark) effect(at time.Time, p *protocol.Pool) (e Effect) {
	switch span := at.Sub(m.at); {
	case span < shortest:
	case p.CountsTasks() && p.Reports(protocol.FigureAccepted):
		e.Tasks = &protocol.Effect{
			Arrivals:  float64(p.Arrived()-m.arrived) / span.Seconds(),
			Successes: float64(p.Succeeded-m.succeeded) / span.Seconds(),
			WaitP99:   p.Wait.Sub(m.wait).Quantile(0.99),
		}
	case p.Reports(protocol.FigureWaits):
		ended := p.Waits.Sub(m.waits)
		e.Waits = &protocol.WaitEffect{Rate: float64(ended.Count) / span.Seconds(), Mean: ended.Mean()}
		e.Waits.None = ended.Count == 0 && p.Reports(protocol.FigureQueued) && p.Queued == 0
	}
	return e
}

// A Meter follows one pool. It is not safe for concurrent use.
type Meter struct {
	name      string
	settings  protocol.Settings
	running   bool
	counted   bool // the pool says how many tasks succeed
	timed     bool // and how long its workers are busy
	callerRan uint64
	blocks    bool // submitters have waited for room behind the present backlog
	latest    point
	points    []point   // oldest first; the first stays, for tasks that are rare
	relieved  time.Time // when a trial that harmed it was last undone

	older, newer mark
	changed      time.Time
	after        *mark // nil once the latest change has its final effect
}

// NewMeter starts from the pool's first sample.
func NewMeter(at time.Time, p *protocol.Pool) *Meter {
	m := &Meter{name: p.Name, latest: point{at: at, caughtUp: at}, older: markOf(at, p), newer: markOf(at, p)}
	m.note(at, p)
	return m
}

func (m *Meter) note(at time.Time, p *protocol.Pool) {
	now := point{at: at, caughtUp: m.latest.caughtUp, behind: m.latest.behind, busy: p.BusySeconds, backlog: p.Queued + p.Blocked, skipped: p.Skipped, totals: totalsOf(p)}
	// A submitter that a limit blocks may have other tasks to send, and is not always caught waiting.
	m.blocks = p.Blocked > 0 || m.blocks && p.Held > 0
	if now.backlog <= p.Held && !m.blocks && p.CallerRan == m.callerRan {
		now.caughtUp = at
	} else {
		now.behind += at.Sub(m.latest.at)
	}
	if slices.Equal(now.totals, m.latest.totals) {
		now.totals = m.latest.totals // an idle pool's points share them
	}
	m.latest, m.settings, m.running, m.callerRan = now, p.Settings, p.State == protocol.Running, p.CallerRan
	m.counted, m.timed = p.CountsTasks(), p.CountsTasks() && p.Reports(protocol.FigureBusy)

	if n := len(m.points); n == 0 || at.Sub(m.points[n-1].at) >= pointGap {
		if n > 1 && at.Sub(m.points[1].at) > pointSpan {
			m.points = slices.Delete(m.points, 1, 2)
		}
		m.points = append(m.points, now)
	}
}

// Observe takes a sample. It returns the effect of the latest change when
// there is a new figure for it.
func (m *Meter) Observe(at time.Time, p *protocol.Pool) (after Effect) {
	m.note(at, p)
	if at.Sub(m.newer.at) >= beforeStep {
		m.older, m.newer = m.newer, markOf(at, p)
	}
	switch since := at.Sub(m.changed); {
	case m.after == nil:
	case since >= afterFinal:
		after, m.after = m.after.effect(at, p), nil
	case since >= afterEarly && m.after.at.Equal(m.changed):
		after, m.after = m.after.effect(at, p), new(markOf(at, p))
	}
	return after
}

// Changed takes a sample from the moment of a change. It returns how the pool
// did up to then. If the change before still lacked
// its final effect, it returns that too.
func (m *Meter) Changed(at time.Time, p *protocol.Pool) (before, afterPrevious Effect) {
	if m.after != nil {
		afterPrevious = m.after.effect(at, p)
	}
	m.forget(at)
	before = m.older.effect(at, p)
	m.changed, m.after, m.newer = at, new(markOf(at, p)), markOf(at, p)
	return before, afterPrevious
}

// forget drops what came before the latest change, once there is enough since.
// Changes in quick succession count as one.
func (m *Meter) forget(now time.Time) {
	if now.Sub(m.changed) < shortest {
		return
	}
	if m.older.at.Before(m.changed) {
		m.older = m.newer
	}
	m.dropPointsBefore(m.changed)
}

func (m *Meter) dropPointsBefore(t time.Time) {
	if i := slices.IndexFunc(m.points, func(p point) bool { return !p.at.Before(t) }); i > 0 {
		m.points = slices.Delete(m.points, 0, i)
	}
}
