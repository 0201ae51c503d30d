package diagnose

import (
	"fmt"
	"math"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// Successes that rise by less than leastGain have not risen. A change is not taken
// back while they may well have risen clearGain times.
const leastGain, clearGain = 0.05, 1.25

// An outcome is what the figures so far say of a change.
type outcome int

const (
	inDoubt   outcome = iota
	promising         // it seems to help, though that may be luck
	helped
	failed
)

// A comparison sets the successes a second after a change against those before.
type comparison struct {
	before, after window
	was, is       float64
	chance        float64 // the most by which they differ by luck
	final         bool    // no more figures will come
}

// compare takes the variance of a count of tasks over its mean.
func compare(before, after window, noise float64, final bool) comparison {
	const sure, fairlySure = 2.5, 1.5 // standard errors
	variance := func(w window) float64 { return noise * ratio(w.done(), w.seconds*w.seconds) }
	sigmas := sure
	if final {
		sigmas = fairlySure
	}
	return comparison{before, after, before.rate(before.done()), after.rate(after.done()), sigmas * math.Sqrt(variance(before)+variance(after)), final}
}

func (c comparison) String() string {
	return fmt.Sprintf("%s tasks a second succeeded before it and %s after", human.Number(c.was), human.Number(c.is))
}

func (c comparison) rose() bool { return c.is > (1+leastGain)*c.was+c.chance }

// level reports whether the successes are no higher, or only by a little of what luck allows.
func (c comparison) level() bool {
	const benefitOfDoubt = 0.2
	return c.is <= (1+leastGain)*c.was+benefitOfDoubt*c.chance
}

// hopeless reports whether next to nothing succeeds even now.
func (c comparison) hopeless() bool {
	return c.after.finished >= manyRuns && c.after.succeeded < leastGain*c.after.finished
}

// keepsUp reports whether all that comes is now served as it comes, so that no more could succeed.
func (c comparison) keepsUp() bool {
	const sigmas = 3 // by which the tasks at work wander
	w := c.after
	noLine := w.rate(w.backlogged) < mostShare || w.wait.mean() < noticeableWait && w.blocked == 0
	return noLine && w.finished > 0 && w.done() >= (1-smallShare)*w.wanted() && w.growth <= max(sigmas*math.Sqrt(w.rate(w.active)), smallShare*w.finished)
}

// breaksTasks reports whether tasks that only had to wait with fewer workers end in errors
// with more, as they do once a quota is passed. A few more successes do not make up for that.
func breaksTasks(fewer, more window) bool {
	unserved := func(w window) float64 { return 1 - ratio(w.done(), w.wanted()) }
	errors := more.run.failed.n
	return errors >= 2*fewTasks && fewer.wanted() > 0 && ratio(errors, more.wanted()) >= farAbove*unserved(fewer)+smallShare
}

// ofMoreWorkers wants successes to grow with the workers that are busy. If the
// load has eased, no more are busy than before, and nothing is held against them.
func (c comparison) ofMoreWorkers() outcome {
	promised := c.was * ratio(c.after.rate(c.after.active), c.before.rate(c.before.active))
	fallsShort := c.is < min(promised-c.chance, (c.was+promised)/2)
	switch {
	case breaksTasks(c.before, c.after):
		return failed
	case c.rose(), c.keepsUp() && c.after.covers(2*shortestMeasure):
		return helped
	case c.keepsUp():
		return promising
	case c.hopeless(), fallsShort && (c.level() && c.is+c.chance/2 < clearGain*c.was || c.final && c.is < clearGain*c.was):
		return failed
	case c.is >= min((c.was+promised)/2, (1-leastGain)*promised):
		return promising
	}
	return inDoubt
}

// ofAnotherQueue wants more successes, a larger share of them, or an end to the losses.
func (c comparison) ofAnotherQueue() outcome {
	share := func(w window) float64 { return ratio(w.done(), w.wanted()) }
	switch {
	case c.rose(), c.after.wanted() == 0, share(c.after) >= min(clearGain*share(c.before)+leastGain, 1-lossShare):
		return helped
	case c.hopeless(), c.level() && c.is+c.chance < clearGain*c.was:
		return failed
	}
	return inDoubt
}

// ofGoingBack finds harm if successes fell while tasks were kept waiting.
func (c comparison) ofGoingBack() outcome {
	const clearLoss = 0.8
	switch short := c.after.leastWaiting > 0 || c.after.lost() > lossShare*c.after.wanted(); {
	case !short, c.is >= clearLoss*c.was, breaksTasks(c.after, c.before):
		return helped
	case c.is < clearLoss*c.was-c.chance:
		return failed
	}
	return inDoubt
}
