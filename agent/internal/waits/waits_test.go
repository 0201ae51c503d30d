package waits

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestSourcesOfOneKindAreToldApartOnlyWhereTheirWaitersAllow(t *testing.T) {
	for name, tt := range map[string]struct {
		crowds, waiters []float64
		want            string // a letter for each crowd's source
	}{
		"one":                            {[]float64{46}, []float64{44}, "a"},
		"it has other waiters too":       {[]float64{20}, []float64{100}, "a"},
		"it has too few to be the one":   {[]float64{46}, []float64{5}, "?"},
		"one each":                       {[]float64{46, 12}, []float64{11, 47}, "ba"},
		"two share one":                  {[]float64{30, 20}, []float64{5, 50}, "bb"},
		"both fit":                       {[]float64{20, 20}, []float64{20, 20}, "??"},
		"another's waiters fit as well":  {[]float64{20, 20}, []float64{40, 20}, "??"},
		"the larger crowd is not theirs": {[]float64{90, 16}, []float64{16}, "?a"},
	} {
		var sources []Source
		for i, n := range tt.waiters {
			sources = append(sources, Source{Name: string(rune('a' + i)), Waiters: n})
		}
		var got string
		for _, source := range match(tt.crowds, sources) {
			got += (source + "?")[:1]
		}
		if got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func TestManyPoolsAndSourcesAreMatchedInBoundedTime(t *testing.T) {
	if got := match(slices.Repeat([]float64{10}, 500), make([]Source, 50)); len(got) != 500 {
		t.Errorf("got %d names", len(got))
	}
}

type cache struct{ mu sync.RWMutex }

func (c *cache) get(context.Context) error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return nil
}

func (c *cache) put(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return nil
}

func awaitAnswer(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

func TestALockIsNamedAfterItsCallerAndAnAnswerIsNoLock(t *testing.T) {
	p, err := pool.New("web", pool.Fixed(9, 0))
	if err != nil {
		t.Fatal(err)
	}
	var c cache
	c.mu.Lock()
	defer func() {
		c.mu.Unlock()
		p.ShutdownNow()
		<-p.Done()
	}()
	for name, task := range map[string]pool.Task{"get": c.get, "put": c.put, "awaitAnswer": awaitAnswer} {
		for range 3 {
			if err := p.Execute(t.Context(), task, pool.Named(name)); err != nil {
				t.Fatal(err)
			}
		}
	}

	var got []Wait
	settled := func() bool {
		return len(got) == 3 && !slices.ContainsFunc(got, func(w Wait) bool { return w.Workers < 3 || len(w.ByName) < 3 })
	}
	for profiler, began := stacks.NewProfiler(), time.Now(); !settled(); {
		profile, err := profiler.Since(t.Context(), time.Now(), time.Minute)
		if err != nil || time.Since(began) > time.Minute {
			t.Fatalf("the workers wait in %+v: %v", got, err)
		}
		var census Census
		Count(began, map[*Census][]stacks.Busy{&census: profile.Busy(p)}, nil)
		got = census.Waits(began)
	}
	for _, w := range got {
		name := w.Call[strings.LastIndex(w.Call, ".")+1:]
		if w.ByName[name] != 1 || w.Contended != (name != "awaitAnswer") {
			t.Errorf("got %+v", w)
		}
	}
}

func TestCountsThatAreFarApartStillAddUp(t *testing.T) {
	var census Census
	inLine := []stacks.Busy{{Blocked: []stacks.Blocked{{In: channelSend, Calls: []protocol.Call{{Func: "shop.log"}}}}}}
	at := time.Unix(1_800_000_000, 0)
	for range 3 {
		at = at.Add(2 * countMemory)
		Count(at, map[*Census][]stacks.Busy{&census: inLine}, nil)
	}
	if got := census.Waits(at.Add(20 * time.Second)); len(got) != 1 || got[0].Counts != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestAWaitForAConnectionToOpenIsNoLineForThePool(t *testing.T) {
	for _, calls := range [][]protocol.Call{
		{{Func: "net.(*Dialer).DialContext"}, {Func: "github.com/lib/pq.(*Connector).Connect"}, {Func: "database/sql.(*DB).conn"}},
		{{Func: "github.com/jackc/puddle/v2.(*Pool[...]).initResourceValue"}, {Func: "github.com/jackc/pgx/v5/pgxpool.(*Pool).Acquire"}},
	} {
		if place := placeOf([]stacks.Blocked{{Calls: calls}}, nil); !place.Connects() || place.IsPool() {
			t.Errorf("got %+v", place)
		}
	}
}

func TestRareCallsHaveASteadyRateAndTheirTrueWait(t *testing.T) {
	const step, period, wait = 250 * time.Millisecond, 5 * time.Second, 4 * time.Second
	var callers Callers
	totals, start := pool.CallerStats{Pool: "api"}, time.Unix(1_800_000_000, 0)
	for now := time.Duration(0); now < 2*time.Minute; now += step {
		callers.Observe(start.Add(now), []pool.CallerStats{totals})
		if c := callers.Latest[0]; now > time.Minute && (c.Rate < 0.18 || c.Rate > 0.23 || (c.Each-wait).Abs() > wait/10) {
			t.Fatalf("after %v: %v calls a second of %v each, want 0.2 of %v", now, c.Rate, c.Each, wait)
		}
		if now%period == 0 {
			totals.Calls++
		}
		if now%period < wait {
			totals.HeldSeconds += step.Seconds()
		}
	}
}
