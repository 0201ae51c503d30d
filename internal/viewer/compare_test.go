package viewer

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestComparedSeriesShareTheirMomentsAndKeepTheirOwnGaps(t *testing.T) {
	// Each point's queue is its time in seconds; a negative time has a gap before it.
	series := func(seconds ...float64) (points []Point) {
		for _, s := range seconds {
			at := max(s, -s)
			points = append(points, Point{Time: time.UnixMilli(int64(at * 1000)), Gap: s < 0, Load: Load{Queued: int(at)}})
		}
		return points
	}
	for _, tt := range []struct {
		name string
		a, b []Point
		want string
	}{
		{"out of step", series(1.2, 2.2, 3.2), series(1.1, 2.1, 3.1), "-/1 1/1 2/2 3/3"},
		{"one coarser", series(10, 12, 14, 16), series(10, 16), "10/10 12/16 14/16 16/16"},
		{"one silent for a time", series(10, -20), series(10, 15, 20), "10/10 -/15 20/20"},
		{"both silent", series(10, -20), series(10, -20), "10/10 gap 20/20"},
		{"one unknown", nil, series(1, 2), "-/1 -/2"},
	} {
		var got []string
		for _, pair := range pairUp([2][]Point{tt.a, tt.b}) {
			if pair.Gap {
				got = append(got, "gap")
			}
			values := []string{"-", "-"}
			for i, p := range pair.Sides {
				if p != nil {
					values[i] = fmt.Sprint(p.Queued)
				}
			}
			got = append(got, strings.Join(values, "/"))
		}
		if got := strings.Join(got, " "); got != tt.want {
			t.Errorf("%s: the pairs are %s, want %s", tt.name, got, tt.want)
		}
	}
}
