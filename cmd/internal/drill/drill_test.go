package main

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/postgres"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// served makes a run of 100 savable requests a second, of which percent says
// how many succeed in each, and as many doomed ones, which succeed if they may.
func served(percent func(second int) int, doomedSucceed bool) (r run) {
	sound, doomed := &stream{}, &stream{doomed: true}
	for second := range int(runEnds.Seconds()) {
		for i := range 100 {
			at := time.Duration(second) * time.Second
			r.requests = append(r.requests, request{at, sound, i < percent(second)}, request{at, doomed, doomedSucceed})
		}
	}
	return r
}

func level(percent int) func(int) int { return func(int) int { return percent } }

// dip is 20% until the verdict is due, then 0% for some seconds, and then 100%.
func dip(seconds int) func(int) int {
	return func(second int) int {
		switch {
		case second < 10:
			return 20
		case second < 10+seconds:
			return 0
		}
		return 100
	}
}

func blames(seconds int, name string) []sighting {
	return []sighting{{time.Duration(seconds) * time.Second, workersName, protocol.Diagnosis{
		Verdict: protocol.Hogged, Summary: `It is not "` + checkout + `".`, Culprit: protocol.Culprit{Pool: workersName, Name: name},
	}}}
}

func TestEachWayToMissIsCaught(t *testing.T) {
	inTime := blames(10, checkout)
	for _, tt := range []struct {
		name          string
		alone, tended func(int) int
		sightings     []sighting
		want          string
	}{
		{"90% of what was lost is back", level(20), level(92), inTime, ""},
		{"just under", level(20), level(91), inTime, "89% of what can be saved"},
		{"90% of all, but half of what was lost", level(80), level(90), inTime, "50% of what can be saved"},
		{"harm until a trial is undone", level(20), dip(8), inTime, ""},
		{"harm for longer", level(20), dip(10), inTime, "for 10 s fewer"},
		{"a late verdict", level(20), level(100), blames(11, checkout), "after 11.0 s"},
		{"the wrong culprit", level(20), level(100), blames(5, products), "no verdict named"},
		{"a verdict before the onset", level(20), level(100), append(blames(-1, checkout), inTime...), "a healthy shop"},
		{"an incident that does not bite", level(100), level(100), inTime, "did not take hold"},
	} {
		// What the culprit loses to a cure is no harm.
		r := result{new(rowLock("lock", time.Second)), followAdvice, served(tt.alone, true), served(tt.tended, false)}
		r.tended.newcomer.sightings = tt.sightings
		misses := r.misses()
		if tt.want == "" && misses != nil || tt.want != "" && (len(misses) != 1 || !strings.Contains(misses[0], tt.want)) {
			t.Errorf("%s: misses = %q", tt.name, misses)
		}
		if missed := summarize(io.Discard, []result{r}); missed != len(misses) {
			t.Errorf("%s: the summary counts %d misses", tt.name, missed)
		}
	}
}

func TestTheControlMayHaveNoVerdictOrAlert(t *testing.T) {
	for want, n := range []newcomer{{}, {alerts: 1}, {alerts: 1, sightings: blames(20, products)}} {
		r := result{new(control()), followAdvice, served(level(100), true), served(level(100), true)}
		if r.alone.newcomer = n; len(r.misses()) != want {
			t.Errorf("misses = %q, want %d", r.misses(), want)
		}
	}
}

func TestASeedDrawsTheSameRequestsAtTheStatedRates(t *testing.T) {
	streams := []stream{{before: 100, after: 300, burst: 50}}
	draw := func(seed uint64) []request { return schedule(streams, seed, -time.Minute, time.Minute) }
	r := run{requests: draw(7)}
	if !slices.Equal(r.requests, draw(7)) || slices.Equal(r.requests, draw(8)) {
		t.Error("the requests do not follow from the seed")
	}
	before, burst, after := r.count(-time.Minute, 0).sent, r.count(0, 1).sent, r.count(1, time.Minute).sent
	if math.Abs(float64(before)-6000) > 300 || burst != 50 || math.Abs(float64(after)-18000) > 500 {
		t.Errorf("%d before the onset, %d at it and %d after", before, burst, after)
	}
}

func TestAnAdaptivePoolIsHeldToTheBestFixedSize(t *testing.T) {
	for served, want := range map[int]int{899: 1, 900: 0, 1200: 0} {
		c := comparison{incident: &loads(1)[0], adaptive: entrant{served: served}, fixed: []entrant{{served: 300}, {served: 1000}, {served: 0}}}
		var out strings.Builder
		if missed := summarizeSizes(&out, []comparison{c}); missed != want || strings.Contains(out.String(), "MISS") != (want > 0) {
			t.Errorf("with %d against 1000, %d missed:\n%s", served, missed, &out)
		}
	}
}

func TestALoadThatNoSizeCopedWithShowsNothing(t *testing.T) {
	c := comparison{adaptive: entrant{sent: 1000, served: 2}, fixed: []entrant{{served: 1}}}
	if _, miss := c.score(); miss == "" {
		t.Error("2 requests of 1000 passed")
	}
}

func TestAMistypedIncidentIsRefusedWithTheRightNames(t *testing.T) {
	var log strings.Builder
	cmd := newCommand()
	cmd.SetErr(&log)
	if status := cli.Run(t.Context(), cmd, "Control", "lock"); status != cli.ExitUsage || !strings.Contains(log.String(), `"lock"; there are connections, short-lock`) {
		t.Errorf("status %d: %s", status, &log)
	}
}

func TestAShopServesEveryRouteAndItsServerLeavesNothingBehind(t *testing.T) {
	server, err := postgres.Start(t.Context())
	if errors.Is(err, postgres.ErrNotInstalled) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	if s, err := openShop(t.Context(), server.URL(), control().sizes, nil); err != nil {
		t.Error(err)
	} else {
		var requests []request
		for _, route := range []string{products, checkout, quotes, exports, dashboard, search, "GET /nothing"} {
			requests = append(requests, request{stream: &stream{route: route, patience: time.Minute}})
		}
		offer(t.Context(), s.server.URL, time.Now(), requests)
		if c := (&run{requests: requests}).count(0, 1); c.served != 6 {
			t.Errorf("%d of the 6 routes answered", c.served)
		}
		if err := s.close(); err != nil {
			t.Error(err)
		}
	}

	if err := server.Close(); err != nil {
		t.Error(err)
	}
	_, statErr := os.Stat(server.Dir)
	if _, err := pgconn.Connect(context.Background(), server.URL()); err == nil || !errors.Is(statErr, os.ErrNotExist) {
		t.Errorf("after Close, connecting gives %v, and its directory %v", err, statErr)
	}
}
