package trial

import (
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// With fewer tasks than this in the recent past, a baseline goes further back.
	baselineTasks = 50

	// A pool has managed a rate if it kept it up for this many seconds.
	provenSeconds = 5

	// What was measured before a change may have been luck, by up to this many
	// standard deviations. A change is not held to that.
	luck = 2

	// A late stretch replaces the baseline if it is worse by this many.
	onsetDeviations = 3

	// Tasks that take this many times as long as they did have slowed down.
	slowdown = 1.5
)

// A baseline is how the tasks of one name did before a change.
type baseline struct {
	flow
	sureShare float64 // of those that ended, that succeed
	rate      float64 // that the pool is known to get through in a second
}

// baselines returns one for each name that the pool has now.
func (m *Meter) baselines() map[string]baseline {
	m.forget(m.latest.at)
	if m.latest.at.Sub(m.relieved) >= shortest {
		m.dropPointsBefore(m.relieved)
	}
	flows := map[string][]flow{}
	for _, from := range slices.Backward(m.points) {
		for _, f := range between(from, m.latest, shortest/2, nil) {
			flows[f.name] = append(flows[f.name], f)
		}
	}
	baselines := make(map[string]baseline, len(flows))
	for name, past := range flows {
		baselines[name] = baselineOf(past)
	}
	return baselines
}

// baselineOf takes a name's flows up to now, the shortest first. The longest
// says most. But a change is often made just after things went wrong, and must
// not be blamed for that, so a clearly worse one takes its place.
func baselineOf(past []flow) baseline {
	if n := len(past); n > 1 && past[n-2].offered >= baselineTasks {
		past = past[:n-1] // it may reach back to the pool's first sample
	}
	whole := past[len(past)-1]
	chosen, worst, proven := whole, 1.0, 0.0
	for _, f := range past {
		if f.seconds < max(shortest.Seconds(), runsInStretch*min(f.meanRun(), whole.meanRun())) {
			continue
		}
		if proven == 0 && f.seconds >= provenSeconds {
			proven = f.endRate()
		}
		if part := f.fallenFrom(whole); part < worst {
			chosen, worst = f, part
		}
	}

	b := baseline{flow: chosen, sureShare: leastShare(chosen.succeeded, chosen.ended)}
	switch {
	case chosen.fellBehind():
		// The further the pool fell behind, the more its rate was a matter of luck.
		b.rate = max(b.sureRate(), b.endRate()*chosen.ended/chosen.offered)
	case chosen == whole && !whole.saturated:
		b.rate = max(whole.endRate(), proven)
	default:
		b.rate = max(chosen.ended, chosen.offered) / max(chosen.seconds, shortest.Seconds()) // its backlog only wandered
	}
	return b
}

// fallenFrom is the part of the usual successes that came in f, or 1 if chance
// can explain those that are missing.
func (f flow) fallenFrom(usual flow) float64 {
	expected := usual.share() * f.offered
	variance := expected * (1 - usual.share())
	if f.offered-f.ended > f.ended-f.succeeded {
		variance = f.offered // most have only piled up, and a backlog wanders as arrivals do
	}
	if atUsualRate := usual.succeeded * f.seconds / usual.seconds; atUsualRate > expected && (f.saturated || f.heldUp(usual) > 1) {
		expected, variance = atUsualRate, atUsualRate
	}
	if expected-f.succeeded <= onsetDeviations*math.Sqrt(max(1, variance)) {
		return 1
	}
	return f.succeeded / expected
}

// fellBehind reports whether more piled up than chance explains.
func (f flow) fellBehind() bool { return f.offered-f.ended > onsetDeviations*math.Sqrt(f.offered) }

func (f flow) endRate() float64 { return f.ended / max(f.seconds, shortest.Seconds()) }

// sureRate is the rate at which tasks ended, less what may have been luck.
func (f flow) sureRate() float64 { return f.endRate() * max(0, 1-luck/math.Sqrt(max(1, f.ended))) }

// leastShare is the lower end of Wilson's interval, which holds for few tasks too.
func leastShare(succeeded, of float64) float64 {
	if of == 0 {
		return 0
	}
	const z2 = luck * luck
	return max(0, (succeeded+z2/2-luck*math.Sqrt(succeeded*(of-succeeded)/of+z2/4))/(of+z2))
}

// heldUp is how many times as long as before the callers of f's tasks are kept,
// or 1 if that has not clearly risen. Callers who wait for each task before
// they send the next then send that many times fewer, though they want no fewer.
func (f flow) heldUp(before flow) float64 {
	switch {
	case f.hung:
		return math.Inf(1)
	case f.unbroken && before.meanRun() > 0 && f.meanRun() >= slowdown*before.meanRun():
		return f.meanRun() / before.meanRun()
	}
	return 1
}

// work is the worker time that one task of this name asks for, in seconds. A
// name that had not run before is taken as it is now.
func (b baseline) work(now flow) float64 {
	const least = 1e-6 // so that tasks which are not timed still count
	if b.runs == (protocol.Timing{}) {
		return max(least, now.meanRun())
	}
	return max(least, b.meanRun()*fraction(b.ran, b.ended))
}
