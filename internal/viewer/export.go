package viewer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// Recall returns a monitor with all the past that one can hold, up to [Monitor.Now].
// That is m itself, unless it is a replay's, which loads less.
func (m *Monitor) Recall() (*Monitor, error) {
	if m.replay == nil {
		return m, nil
	}
	reading := m.replay.another(Retention)
	reading.step = SkimStep
	defer reading.Monitor.Close()
	return reading.Monitor, reading.Seek(m.Now())
}

// WholeSeries is [Monitor.Series] for an export. Of a recording it has every sample
// in the range, where a replay holds only what is on show. r.Points is to be 0.
func (m *Monitor) WholeSeries(ctx context.Context, pool string, r Range, ids ...ID) ([]Point, error) {
	if m.replay == nil {
		return m.Series(pool, r, ids...), nil
	}
	return m.replay.readThrough(ctx, pool, r, ids)
}

// readThrough leaves the position as it is.
func (p *Replay) readThrough(ctx context.Context, pool string, r Range, ids []ID) ([]Point, error) {
	// Points are taken before they are old enough to be thinned, but only once
	// every instance has had time to reach them.
	const stride, settling = 4 * time.Second, 2 * time.Second
	from, to := p.Span()
	if r.From.After(from) {
		from = r.From
	}
	if !r.To.IsZero() && r.To.Before(to) {
		to = r.To
	}
	reading := p.another(glanceHistory)
	defer reading.Monitor.Close()
	if err := reading.Seek(from); err != nil {
		return nil, err
	}
	var points []Point
	for at, last := from, from.Add(-1); ; {
		if at = at.Add(stride).Truncate(time.Second); at.After(to) {
			at = to
		}
		if err := cmp.Or(ctx.Err(), reading.readOn(at.Add(settling))); err != nil {
			return nil, err
		}
		// They overlap the points so far, so that a gap between the two is seen.
		for _, point := range reading.Series(pool, Range{From: last.Add(-time.Second), To: at}, ids...) {
			if point.Time.After(last) {
				point.Gap = len(points) > 0 && (point.Gap || point.Time.Sub(last) > Retention)
				points, last = append(points, point), point.Time
			}
		}
		if at.Equal(to) {
			return points, nil
		}
		next := slices.MinFunc(reading.cursors, func(a, b *record.Cursor) int { return a.Next().Compare(b.Next()) }).Next()
		if next.Sub(at) > 2*stride {
			at = next.Add(-stride)
		}
	}
}

// another returns a second replay of the same file. Only its monitor is to be closed.
func (p *Replay) another(history time.Duration) *Replay {
	reading := &Replay{Monitor: New(Options{}), reader: p.reader, history: history}
	reading.replay = reading
	return reading
}
