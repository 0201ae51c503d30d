package viewer

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestAMixOfQuickAndSlowTasksIsTwoBands(t *testing.T) {
	mix := func(f *protocol.Frame) {
		agenttest.Work(&f.Pools[0], 99, 0, 5*time.Millisecond)
		agenttest.Work(&f.Pools[0], 1, 0, 800*time.Millisecond)
	}
	m := newMonitor(t)
	for instances := 1.0; instances <= 3; instances++ {
		newFeed(m, fmt.Sprint(instances), start, orders()).steps(120, mix)
		for _, rows := range []int{1, 12, 60} {
			h := m.Heatmaps("orders", Range{Points: 20}, rows).Run
			if len(h.Columns) < 10 || h.Rows() > max(rows, 3) {
				t.Fatalf("%d columns of %d rows", len(h.Columns), h.Rows())
			}
			for i, c := range h.Columns {
				if i > 0 && !c.From.Equal(h.Columns[i-1].To) {
					t.Errorf("column %d begins at %v, and the one before ends at %v", i, c.From, h.Columns[i-1].To)
				}
				for row, rate := range c.Rates {
					want := 0.0
					for d, perSecond := range map[time.Duration]float64{5 * time.Millisecond: 396, 800 * time.Millisecond: 4} {
						if h.Edges[row] <= d && d < h.Edges[row+1] {
							want = instances * perSecond
						}
					}
					if !near(rate, want) || (h.Shade(rate) >= faintestShade) != (want > 0) {
						t.Fatalf("%v instances: %v a second from %v, shaded %v; want %v", instances, rate, h.Edges[row], h.Shade(rate), want)
					}
				}
			}
		}
	}
}

func TestAHeatmapTellsAnIdleTimeFromAnUnknownOne(t *testing.T) {
	m := newMonitor(t)
	f := newFeed(m, "a", start, orders())
	f.steps(4, func(*protocol.Frame) {})
	if h := m.Heatmaps("orders", Range{}, 12).Wait; h.Rows() != 0 || len(h.Columns) != 4 {
		t.Errorf("an idle pool has %d rows and %d columns", h.Rows(), len(h.Columns))
	}
	f.steps(1, func(f *protocol.Frame) { f.Time = f.Time.Add(time.Minute) })
	f.steps(4, steady)
	h := m.Heatmaps("orders", Range{}, 12).Wait
	if len(h.Columns) != 8 || h.Columns[4].From.Sub(h.Columns[3].To) < time.Minute {
		t.Errorf("columns = %+v", h.Columns)
	}
}
