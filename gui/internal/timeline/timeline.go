// Package timeline is the stretch of time that the window's charts show, as the
// user zooms, scrolls and pauses it.
package timeline

import "time"

// Auto is the length that follows the history at hand and the onset of trouble.
const Auto time.Duration = 0

const (
	shortest = 10 * time.Second
	usual    = 2 * time.Minute
	longest  = 15 * time.Minute // unless there is more history

	// Auto grows by this much at a time, so that the picture does not stretch all the time.
	autoStep = 30 * time.Second
)

// A Timeline is a length and an end. Its zero value is [Auto], and ends at the newest sample.
type Timeline struct {
	Length time.Duration
	end    time.Time // zero: the newest sample

	// These are from the latest Fit.
	from, to, oldest, now time.Time
}

// Fit returns the range to show of the history from oldest to now. [Auto]
// reaches back to before onset, unless that is zero.
func (t *Timeline) Fit(oldest, now, onset time.Time) (from, to time.Time) {
	if oldest.IsZero() || oldest.After(now) {
		oldest = now
	}
	t.oldest, t.now, t.to = oldest, now, now
	if t.Paused() {
		t.to = t.end
	}
	length := t.Length
	switch {
	case length == Auto && t.Paused() && t.from.Before(t.to):
		length = t.to.Sub(t.from)
	case length == Auto:
		length = usual
		if !onset.IsZero() {
			length = max(length, min(now.Sub(onset), 24*time.Hour)*5/4)
		}
		length = (min(length, now.Sub(oldest)) - 1).Truncate(autoStep) + autoStep
		length = min(length, max(longest, now.Sub(oldest).Truncate(autoStep)))
	}
	t.from = t.to.Add(-length)
	return t.from, t.to
}

// Paused reports whether the range stays where it is as samples come.
func (t *Timeline) Paused() bool { return !t.end.IsZero() }

// Resume lets the range end at the newest sample.
func (t *Timeline) Resume() { t.end = time.Time{} }

// TogglePause pauses or resumes.
func (t *Timeline) TogglePause() {
	if t.Paused() {
		t.Resume()
	} else {
		t.end = t.to
	}
}

// Zoom scales the range. While paused, the moment at a share of it stays in its place.
func (t *Timeline) Zoom(factor, share float64) {
	share = min(max(share, 0), 1)
	shown := float64(t.to.Sub(t.from))
	t.Length = min(max(time.Duration(shown*factor), shortest), max(longest, t.now.Sub(t.oldest)))
	if t.Paused() {
		t.moveTo(t.from.Add(time.Duration(shown*share + float64(t.Length)*(1-share))))
	}
}

// Scroll moves the range by a share of its length. Going back pauses, and
// coming to the present resumes.
func (t *Timeline) Scroll(share float64) {
	t.Length = t.to.Sub(t.from)
	end := t.to.Add(time.Duration(float64(t.Length) * share))
	if t.moveTo(end); !end.Before(t.now) {
		t.Resume()
	}
}

func (t *Timeline) moveTo(end time.Time) {
	if earliest := t.oldest.Add(t.Length / 2); end.Before(earliest) {
		end = earliest
	}
	if end.After(t.now) {
		end = t.now
	}
	t.end = end
}
