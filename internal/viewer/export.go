package viewer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// WholeSeries returns a pool's points in full detail from anywhere in the
// recording, where [Monitor.Series] has only what is on show. It reads through
// the range, and leaves the position as it is. r.Points does not count.
func (p *Replay) WholeSeries(ctx context.Context, pool string, r Range, ids ...ID) ([]Point, error) {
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
