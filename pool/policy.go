package pool

import (
	"fmt"
	"slices"
	"strings"
)

// Growth says what a pool does with a task when its core workers are all busy.
type Growth int

const (
	// Eager adds workers up to the maximum, and only then queues, as Tomcat does.
	Eager Growth = iota
	// QueueFirst adds workers only when the queue is full, as the JDK does.
	QueueFirst
)

// Rejection says what a pool does with a task when its workers and its queue
// are full.
type Rejection int

const (
	// Abort returns [ErrRejected].
	Abort Rejection = iota
	// Block waits for room, in order of arrival, until the submitter's ctx ends.
	Block
	// CallerRuns runs the task in the submitter's goroutine.
	CallerRuns
	// Discard drops the new task and reports [ErrDiscarded].
	Discard
	// DiscardOldest drops the oldest queued task, or the new one if none is
	// queued, and reports [ErrDiscarded].
	DiscardOldest
)

var (
	growthWords    = []string{"eager", "queue-first"}
	rejectionWords = []string{"abort", "block", "caller-runs", "discard", "discard-oldest"}
)

func (g Growth) String() string    { return word(growthWords, int(g)) }
func (r Rejection) String() string { return word(rejectionWords, int(r)) }

// ParseGrowth reads "eager" or "queue-first". Case, spaces, hyphens and
// underscores do not matter.
func ParseGrowth(s string) (Growth, error) {
	i, err := parseWord("growth order", growthWords, s)
	return Growth(i), err
}

// ParseRejection reads "abort", "block", "caller-runs", "discard" or
// "discard-oldest". Case, spaces, hyphens and underscores do not matter.
func ParseRejection(s string) (Rejection, error) {
	i, err := parseWord("rejection policy", rejectionWords, s)
	return Rejection(i), err
}

// MarshalText gives the word that [ParseGrowth] reads.
func (g Growth) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads a word as [ParseGrowth] does.
func (g *Growth) UnmarshalText(text []byte) error { return unmarshal(g, text, ParseGrowth) }

// MarshalText gives the word that [ParseRejection] reads.
func (r Rejection) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a word as [ParseRejection] does.
func (r *Rejection) UnmarshalText(text []byte) error { return unmarshal(r, text, ParseRejection) }

func unmarshal[T Growth | Rejection](into *T, text []byte, parse func(string) (T, error)) error {
	value, err := parse(string(text))
	if err == nil {
		*into = value
	}
	return err
}

func word(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return fmt.Sprintf("unknown (%d)", i)
	}
	return words[i]
}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

func parseWord(what string, words []string, s string) (int, error) {
	bare := separators.Replace(strings.TrimSpace(s))
	i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(separators.Replace(w), bare) })
	if i < 0 {
		return 0, fmt.Errorf("%w: %q is not a %s; use one of %s", ErrInvalidConfig, s, what, strings.Join(words, ", "))
	}
	return i, nil
}
