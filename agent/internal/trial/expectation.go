package trial

import "math"

// load is the work that the round asked of the pool, as a multiple of what the
// pool is known to manage. Worker time is its measure, so that a shift to
// slower names is a rise.
func (j *poolJudge) load(round stretch) float64 {
	var asked, managed float64
	for _, f := range round {
		b := j.baselines[f.name]
		asked += b.work(f) * f.offered
		managed += b.work(f) * b.rate * f.seconds
	}
	if asked == 0 {
		return 0
	}
	return asked / managed
}

// An expectation is how many tasks would have succeeded under the old settings,
// less what is tolerated.
type expectation struct{ successes, variance float64 }

func (j *poolJudge) expect(f, all flow, load float64) expectation {
	b := j.baselines[f.name]
	served := f.offered / max(1, load)

	// Callers that are kept waiting send less than they want to.
	heldUp := f.heldUp(b.flow)
	if f.saturated {
		heldUp = max(heldUp, 1/load)
	}
	if wanted := b.sureRate() * f.seconds; math.IsInf(heldUp, 1) {
		served = max(served, wanted)
	} else if heldUp > 1 {
		served = max(served, min(wanted, f.offered*heldUp))
	}

	e := expectation{b.sureShare * served, served * b.sureShare * (1 - b.sureShare)}
	// Run times vary, and with them the output of a pool that cannot keep up.
	e.variance = min(e.successes, e.variance+math.Abs(f.offered-served))
	if byRoom := j.withOldRoom(f, all, b); byRoom > e.successes {
		e = expectation{byRoom, min(byRoom, e.variance+byRoom-e.successes)}
	}
	e.successes *= tolerance
	if unshed := j.withoutShedding(f, b, load); unshed > e.successes {
		e = expectation{unshed, unshed * (1 - sheddingTolerance*b.sureShare)}
	}
	return e
}

// withoutShedding is how many would have succeeded if a pool in which this name
// did well, and has about the load that it had, turned no more of it away.
func (j *poolJudge) withoutShedding(f flow, b baseline, load float64) float64 {
	if !j.meter.settings.Narrows(j.settings) || j.goesBack || load >= surge || b.fellBehind() || b.sureShare < tolerance || f.ran == 0 {
		return 0
	}
	return f.succeeded / f.ran * sheddingTolerance * b.sureShare * f.ended
}

// withOldRoom is how many would have succeeded if the trial had not taken
// workers, queue or patience away. It needs no proof from before the trial,
// which may have begun at a quiet time: workers that were there, and were not
// used up, would have run what was turned away.
// Not so those that an adaptive pool leaves unused: it has tried them.
func (j *poolJudge) withOldRoom(f, all flow, b baseline) float64 {
	old := j.settings
	if old.Adaptive = j.meter.settings.Adaptive; !j.meter.settings.Narrows(old) || j.goesBack || f.ran == 0 || all.runs.Seconds == 0 {
		return 0
	}
	room := float64(j.settings.MaxWorkers) * f.seconds / all.runs.Seconds
	couldRun := min(fraction(b.ran, b.ended)*f.offered, room*f.ran)
	return min(f.succeeded/f.ran*couldRun, fraction(b.succeeded, b.ended)*f.offered)
}
