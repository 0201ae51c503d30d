package viewer

import (
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func limitedTo(limit int) func(*protocol.Frame) {
	return func(f *protocol.Frame) {
		steady(f)
		f.Pools[0].Settings.Adaptive, f.Pools[0].Adaptive = true, protocol.Adaptive{Limit: limit, Settled: limit}
	}
}

func TestAFleetsSeatsAreTheLimitsOfItsAdaptivePoolsAndTheMaximaOfTheRest(t *testing.T) {
	m := New(Options{})
	newFeed(m, "a", start, agenttest.Pool("orders", 0, 100, 10)).steps(40, limitedTo(8))
	newFeed(m, "b", start, agenttest.Pool("orders", 0, 30, 10)).steps(40, steady)
	p, points := poolOf(t, m), m.Series("orders", Range{})
	if last := points[len(points)-1]; p.Total.Seats() != 38 || p.Total.Max != 130 || last.Sizes != p.Total {
		t.Errorf("the sizes are %+v, and %+v in the chart; want 38 of 130", p.Total, last.Sizes)
	}
	if a, b := p.Members[0].Load(), p.Members[1].Load(); a.Seats() != 8 || b.Seats() != 30 || b.Limit != 0 {
		t.Errorf("the instances have %+v and %+v", a.Sizes, b.Sizes)
	}
}

func TestThePastHasALimitOnlyWhileThePoolWasAdaptive(t *testing.T) {
	m := New(Options{})
	feed := newFeed(m, "a", start, agenttest.Pool("orders", 0, 100, 10))
	feed.steps(8, steady)
	feed.steps(8, limitedTo(12))
	var out strings.Builder
	if err := WriteCSV(&out, "orders", m.Series("orders", Range{})); err != nil {
		t.Fatal(err)
	}
	rows := strings.Fields(out.String())
	if !strings.HasSuffix(rows[0], ",adaptive_limit") || !strings.HasSuffix(rows[1], ",") || !strings.HasSuffix(rows[len(rows)-1], ",12") {
		t.Errorf("the export is\n%s", &out)
	}
}
