package viewer

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// failing is an edit that adds, with each frame, listed failures with a text and others without.
func failing(text string, listed, unlisted uint64) func(*protocol.Frame) {
	return func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Failed += listed + unlisted
		p.Tasks = []protocol.Task{{Name: "pay", Outcomes: p.Outcomes}}
		p.Errors = slices.Clone(p.Errors)
		i := slices.IndexFunc(p.Errors, func(e protocol.ErrorCount) bool { return e.Text == text })
		if i < 0 {
			i, p.Errors = len(p.Errors), append(p.Errors, protocol.ErrorCount{ID: len(p.Errors) + 1, Task: "pay", Text: text})
		}
		p.Errors[i].Count += listed
	}
}

func TestAFleetsErrorsAddUpToItsFailuresWithTodaysFirst(t *testing.T) {
	m := newMonitor(t)
	a, b := newFeed(m, "a", start, orders()), newFeed(m, "b", start, orders())
	a.steps(10, failing("disk full", 100, 0))
	a.steps(30, failing("dial 10.0.0.1: refused", 2, 0))
	b.steps(40, failing("dial 10.0.0.2: refused", 3, 1))

	var got []string
	for _, k := range m.Errors("orders").Kinds {
		got = append(got, fmt.Sprintf("%s %q %d %.0f/s on %d", k.Task, k.Text, k.Total, k.Rate, len(k.Instances)))
	}
	if want := []string{`pay "dial …: refused" 180 20/s on 2`, `pay "" 40 4/s on 1`, `pay "disk full" 1000 0/s on 1`}; !slices.Equal(got, want) {
		t.Errorf("errors = %q, want %q", got, want)
	}
}

func TestTheLatestPanicIsShownThoughItsInstanceIsDown(t *testing.T) {
	m := newMonitor(t)
	panicked := func(at time.Time) protocol.Pool {
		p := orders()
		p.Failed, p.Panicked, p.Panic = 1, 1, &protocol.Panic{Time: at}
		return p
	}
	newFeed(m, "a", start, panicked(at(-9)))
	newFeed(m, "b", start, panicked(at(-1))).in.status = Stale
	if p := m.Errors("orders").Panic; p == nil || p.Instance != "b" {
		t.Errorf("panic = %+v", p)
	}
}

func TestAFleetsPercentilesByNameAreThoseOfItsSlowestInstance(t *testing.T) {
	m := newMonitor(t)
	for name, d := range map[string]time.Duration{"a": time.Millisecond, "b": time.Second} {
		p, bucket := orders(), protocol.BucketOf(d)
		p.Tasks = []protocol.Task{{Name: "pay", Overall: protocol.Spread{Run: protocol.Ranks{P50: bucket, P95: bucket, P99: bucket}}}}
		newFeed(m, name, start, p)
	}
	c := m.Costs("orders")[0]
	if overall := c.Spread(true); !about(overall.Run.P99, time.Second) || overall.Wait.Known || c.Spread(false).Run.Known {
		t.Errorf("percentiles = %+v, and lately %+v", overall, c.Spread(false))
	}
}
