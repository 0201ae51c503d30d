package gui

import "time"

var noTime time.Time

const (
	autoSpan   time.Duration = 0
	leastSpan                = 10 * time.Second
	usualSpan                = 2 * time.Minute
	widestSpan               = 15 * time.Minute // unless there is more history
)

// The timeline is the range and the cursor that all charts share.
type timeline struct {
	span   time.Duration
	end    time.Time // zero: the newest sample
	cursor time.Time

	// These are from the latest fit.
	from, to, oldest, now time.Time
}

func (t *timeline) paused() bool { return !t.end.IsZero() }

// fit sets the range for the history at hand. Left to itself, it reaches back
// to before the onset of trouble, if there is one.
func (t *timeline) fit(oldest, now, onset time.Time) {
	if oldest.IsZero() || oldest.After(now) {
		oldest = now
	}
	t.oldest, t.now, t.to = oldest, now, now
	if t.paused() {
		t.to = t.end
	}
	span := t.span
	switch {
	case span == autoSpan && t.paused() && t.from.Before(t.to):
		span = t.to.Sub(t.from)
	case span == autoSpan:
		span = usualSpan
		if !onset.IsZero() {
			span = max(span, min(now.Sub(onset), 24*time.Hour)*5/4)
		}
		// Whole half minutes, so that the picture does not stretch all the time.
		const notch = 30 * time.Second
		span = (min(span, now.Sub(oldest)) - 1).Truncate(notch) + notch
		span = min(span, max(widestSpan, now.Sub(oldest).Truncate(notch)))
	}
	t.from = t.to.Add(-span)
}

// at returns the moment at a share of the range.
func (t *timeline) at(share float64) time.Time {
	return t.from.Add(time.Duration(float64(t.to.Sub(t.from)) * min(max(share, 0), 1)))
}

// zoom scales the range. While paused, the moment at share stays in its place.
func (t *timeline) zoom(factor, share float64) {
	pivot := t.at(share)
	t.span = min(max(time.Duration(float64(t.to.Sub(t.from))*factor), leastSpan), max(widestSpan, t.now.Sub(t.oldest)))
	if t.paused() {
		t.moveTo(pivot.Add(time.Duration(float64(t.span) * (1 - min(max(share, 0), 1)))))
	}
}

// scroll moves the range by a share of its length. Going back pauses, and
// coming to the present resumes.
func (t *timeline) scroll(share float64) {
	t.span = t.to.Sub(t.from)
	end := t.to.Add(time.Duration(float64(t.span) * share))
	if t.moveTo(end); !end.Before(t.now) {
		t.end = noTime
	}
}

func (t *timeline) moveTo(end time.Time) {
	if earliest := t.oldest.Add(t.span / 2); end.Before(earliest) {
		end = earliest
	}
	if end.After(t.now) {
		end = t.now
	}
	t.end = end
}

func (w *Window) togglePause() {
	if t := &w.timeline; t.paused() {
		t.end = noTime
	} else {
		t.end = t.to
	}
	w.refresh()
}

func (w *Window) zoom(factor, share float64) {
	if _, ok := w.current.(charted); ok {
		w.timeline.zoom(factor, share)
		w.refresh()
	}
}

func (w *Window) scroll(share float64) {
	if _, ok := w.current.(charted); ok {
		w.timeline.scroll(share)
		w.refresh()
	}
}
