package snapshot

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/internal/likeness"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// maxErrorKinds is how many kinds of error a pool lists, in every frame.
	maxErrorKinds = 32

	// maxErrorText is the most bytes of an error's text that viewers get.
	maxErrorText = 500

	// When there are too many kinds, an error counts half as much after this long.
	// So today's errors push out yesterday's, however many those were.
	errorHalfLife = time.Minute

	// maxUncounted bounds the errors that wait for the application to word earlier ones.
	maxUncounted = 1024
)

// ErrorLine returns as much of an error's text as viewers get.
func ErrorLine(text string) string { return Clip(FirstLine(text), maxErrorText) }

// Failures counts a pool's errors by task name and likeness, and keeps its
// latest panic. The zero value is ready, but not for concurrent use.
type Failures struct {
	names  map[taskKey]*failingName
	kinds  []errorKind // in order of ID
	lastID int

	panicked  pool.ErrorSample
	panic     protocol.Panic // without its text
	panicText Texts[taskKey, *pool.PanicError]
}

type failingName struct {
	counted   uint64  // of its failures
	uncounted []error // of failures after those
	wording   guard.Errand[wordedErrors]
}

// wordedErrors stand for a number of failures. A text is empty if it is withheld or unknown.
type wordedErrors struct {
	texts    []string
	failures uint64
}

type errorKind struct {
	protocol.ErrorCount
	likeness string
	weight   float64 // as of Last
}

// A Reworder is the application's say in a text. It may block or panic.
type Reworder func(task, text string) string

func (reword Reworder) line(task string, err error) (text string) {
	_ = guard.Run(func() { // a panic costs only the text
		if first := FirstLine(err.Error()); first != "" {
			text = ErrorLine(reword(task, first))
		}
	})
	return text
}

// Describe gives s, a sample of a pool that has had its last errors reworded,
// its counts of errors and its panic. The errors were taken after the sample.
func (f *Failures) Describe(s *protocol.Pool, at time.Time, taken []pool.ErrorSample, reword Reworder) {
	if len(taken) == 0 {
		return
	}
	if f.names == nil {
		f.names = map[taskKey]*failingName{}
	}
	for _, sample := range taken {
		key := taskKey{Name(sample.Name), sample.Other}
		if f.names[key] == nil {
			f.names[key] = new(failingName)
		}
		n := f.names[key]
		n.uncounted = append(n.uncounted, sample.Errors[:min(len(sample.Errors), maxUncounted-len(n.uncounted))]...)
		if sample.PanickedAt.After(f.panicked.PanickedAt) {
			f.panicked = pool.ErrorSample{Panic: sample.Panic, PanickedAt: sample.PanickedAt}
			f.panic = protocol.Panic{Time: at.Add(-time.Since(sample.PanickedAt)).Round(0), Task: key.name, Other: key.other}
			f.panic.Calls, f.panic.Omitted = panicCalls(sample.Panic.Stack)
		}
	}
	at = at.Truncate(time.Second)
	for i := range s.Tasks {
		t := &s.Tasks[i]
		if n := f.names[taskKey{t.Name, t.Other}]; n != nil {
			f.count(t, n.word(t, reword), at)
			f.trim(at)
		}
	}
	s.Errors = each(f.kinds, func(k errorKind) protocol.ErrorCount { return k.ErrorCount })
	if err := f.panicked.Panic; err != nil {
		p := f.panic
		task := p.Task
		p.Text = f.panicText.Get(taskKey{p.Task, p.Other}, err, func() string { return reword.line(task, err) })
		s.Panic = &p
	}
}

// word returns the texts of t's failures that have not been counted, or of
// earlier ones that the application was slow to word.
func (n *failingName) word(t *protocol.Task, reword Reworder) wordedErrors {
	if n.wording.Away() {
		late, _ := n.wording.Fetch(nil)
		return late
	}
	failures := t.Failures() - min(n.counted, t.Failures())
	if failures == 0 {
		return wordedErrors{}
	}
	// The rest are of tasks that failed after the sample.
	own := min(failures, uint64(len(n.uncounted)))
	errs, task := n.uncounted[:own], t.Name
	n.counted, n.uncounted = t.Failures(), append([]error(nil), n.uncounted[own:]...)
	if own == 0 { // another agent took them
		return wordedErrors{[]string{t.LastError}, failures}
	}
	worded, _ := n.wording.Fetch(func() wordedErrors {
		return wordedErrors{each(errs, func(err error) string { return reword.line(task, err) }), failures}
	})
	return worded
}

// count shares the failures out among the texts.
func (f *Failures) count(t *protocol.Task, w wordedErrors, at time.Time) {
	places, n := map[string]int{}, uint64(len(w.texts))
	for i, text := range w.texts {
		if text == "" {
			continue
		}
		place, known := places[text]
		if !known {
			place = f.place(t, text)
			places[text] = place
		}
		k, share := &f.kinds[place], uint64(i+1)*w.failures/n-uint64(i)*w.failures/n
		k.weight = k.weightAt(at) + float64(share)
		k.Count, k.Last, k.Estimated = k.Count+share, at, k.Estimated || w.failures > n
	}
}

// place returns the index of text's kind, which from then on stands for text too.
func (f *Failures) place(t *protocol.Task, text string) int {
	key := likeness.Key(text)
	for i := range f.kinds {
		if k := &f.kinds[i]; k.likeness == key && k.Task == t.Name && k.Other == t.Other {
			k.Text = Clip(likeness.Blend(k.Text, text), maxErrorText)
			return i
		}
	}
	f.lastID++
	f.kinds = append(f.kinds, errorKind{ErrorCount: protocol.ErrorCount{ID: f.lastID, Task: t.Name, Other: t.Other, Text: text}, likeness: key})
	return len(f.kinds) - 1
}

func (k *errorKind) weightAt(at time.Time) float64 {
	return k.weight * math.Exp2(-float64(at.Sub(k.Last))/float64(errorHalfLife))
}

// trim forgets the kinds that have lately been rarest.
func (f *Failures) trim(at time.Time) {
	if len(f.kinds) <= maxErrorKinds {
		return
	}
	slices.SortStableFunc(f.kinds, func(a, b errorKind) int { return cmp.Compare(b.weightAt(at), a.weightAt(at)) })
	f.kinds = slices.Clone(f.kinds[:maxErrorKinds])
	slices.SortFunc(f.kinds, func(a, b errorKind) int { return a.ID - b.ID })
}
