package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/likeness"
)

const (
	failureMemory = 3600.0 // slots with a finished task: half an hour of a busy pool
	unusualSlots  = 48     // the most that are held apart from the usual
	errorsKept    = 8

	// A share of failures is high if it is mostTasks, or neverUsual among many,
	// or else both farAbove times the usual and more than a smallShare.
	mostTasks  = 0.5
	neverUsual = 0.35
	farAbove   = 3
	smallShare = 0.1
)

// A tally counts the tasks that succeeded or failed.
type tally struct{ tasks, failed float64 }

func (t tally) plus(o tally) tally { return tally{t.tasks + o.tasks, t.failed + o.failed} }
func (t tally) share() float64     { return ratio(t.failed, t.tasks) }

// surprise is the logarithm of how much better t's own share of failures
// explains it than the given, lower, one does.
func (t tally) surprise(share float64) float64 {
	own := t.share()
	if own <= share {
		return 0
	}
	s := t.failed * math.Log(own/share)
	if own < 1 {
		s += (t.tasks - t.failed) * math.Log((1-own)/(1-share))
	}
	return s
}

// A tallySlot is a slot in which a task succeeded or failed. Leaving out the
// others lets a few tasks a minute be judged like thousands a second.
type tallySlot struct {
	tally
	at float64
}

func total(slots []tallySlot) (t tally) {
	for _, s := range slots {
		t = t.plus(s.tally)
	}
	return t
}

// A failureRecord follows how many of a group's tasks fail.
type failureRecord struct {
	usual tally

	// unusual are the latest slots, for as long as too many fail in them. Once
	// the share comes down they are learned, unless they were an outage: however
	// long that lasts, it never becomes the usual.
	unusual []tallySlot
	errors  []errorCount // of those slots, commonest first
	outage  bool
}

// An errorCount stands for the errors whose texts are alike.
type errorCount struct {
	likeness, latest string
	weight           float64
}

func (r *failureRecord) add(now float64, t tally, errorText string, inIncident bool) {
	const (
		unusualFrom = 0.6 // of a high share
		learnAtMost = 0.3 // a share that has been steady from the start
	)
	if t.tasks == 0 {
		return
	}
	r.outage = len(r.unusual) > 0 && (r.outage || inIncident || len(r.unusual) == unusualSlots)
	r.unusual = append(lastOf(r.unusual, unusualSlots-1), tallySlot{t, now})
	if all := total(r.unusual); all.share() < max(unusualFrom*r.highShare(), min(r.usualAtMost(), learnAtMost)) {
		if !r.outage {
			keep := math.Pow(1-1/failureMemory, float64(len(r.unusual)))
			r.usual = tally{keep * r.usual.tasks, keep * r.usual.failed}.plus(all)
		}
		r.unusual, r.errors = r.unusual[:0], nil
	} else if t.failed > 0 && errorText != "" {
		r.countError(errorText, t.failed)
	}
}

// countError lets one error of a slot stand for all of its failures.
func (r *failureRecord) countError(text string, failures float64) {
	const fade = 1 - 1.0/unusualSlots
	kind := likeness.Key(text)
	i := slices.IndexFunc(r.errors, func(c errorCount) bool { return c.likeness == kind })
	if i < 0 {
		i = min(len(r.errors), errorsKept-1)
		r.errors = append(r.errors[:i], errorCount{likeness: kind})
	}
	for j := range r.errors {
		r.errors[j].weight *= fade
	}
	r.errors[i].latest = text
	r.errors[i].weight += failures
	slices.SortStableFunc(r.errors, func(a, b errorCount) int { return cmp.Compare(b.weight, a.weight) })
}

// commonestError is "" if the errors' texts are unknown.
func (r *failureRecord) commonestError() string {
	if len(r.errors) == 0 {
		return ""
	}
	return r.errors[0].latest
}

// usualAtMost is the usual share, allowing for luck in the tasks that it was
// learned from. With none it is a half.
func (r *failureRecord) usualAtMost() float64 {
	const doubt = 3 // tasks of each outcome
	return (r.usual.failed + math.Sqrt(r.usual.failed) + doubt) / (r.usual.tasks + 2*doubt)
}

// expectedShare is the share that may fail when nothing is wrong. With no tasks
// to go by it is a small one.
func (r *failureRecord) expectedShare() float64 {
	const least = 0.02 // failures come in clusters, however rare they are
	return max(least, (r.usual.failed+2*math.Sqrt(r.usual.failed)+1)/(r.usual.tasks+1/smallShare))
}

// highShare is the share from which failures are far above the usual, or too many whatever that is.
func (r *failureRecord) highShare() float64 {
	high := max(farAbove*r.usualAtMost(), smallShare)
	if high > neverUsual && total(r.unusual).tasks >= 3*manyRuns {
		return neverUsual
	}
	return min(high, mostTasks)
}

// latest returns the last of the unusual slots: enough to cover the given
// seconds and tasks, or all that there are.
func (r *failureRecord) latest(seconds, tasks float64) []tallySlot {
	first, seen := len(r.unusual), 0.0
	for first > 0 && (seen < tasks || !reaches(lengthOf(r.unusual[first:]), seconds)) {
		first--
		seen += r.unusual[first].tasks
	}
	return r.unusual[first:]
}

// lengthOf is the time that slots cover.
func lengthOf(slots []tallySlot) float64 {
	if len(slots) == 0 {
		return 0
	}
	return slots[len(slots)-1].at - slots[0].at + slotLength
}

// longGap is the second longest time between the unusual slots. The longest
// may have been a night.
func (r *failureRecord) longGap() float64 {
	var gaps topTwo
	for i := 1; i < len(r.unusual); i++ {
		gaps.add(r.unusual[i].at - r.unusual[i-1].at)
	}
	return gaps.second
}

// topTwo keeps the two highest numbers that it has been given.
type topTwo struct{ first, second float64 }

func (t *topTwo) add(n float64) { t.first, t.second = max(t.first, n), max(t.second, min(t.first, n)) }
