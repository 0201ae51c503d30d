package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// The course of a comparison, in time from the onset. The time that an adaptive
// pool takes to find its limit counts against it.
const (
	warmUp         = 5 * time.Second // before it
	comparisonEnds = 25 * time.Second
)

// nearBest is the part of the best fixed size's successes that an adaptive pool has to reach.
const nearBest = 0.9

// Under each load some fixed size serves over half of the requests. If none
// serves leastServed of them, something else was wrong, and nothing has been shown.
const leastServed = 0.25

// adaptiveSize is the maximum and the queue of the adaptive pool, whatever the load.
const adaptiveSize = 1000

// fixedSizes are tried against it, each with a queue as long. A longer one would
// only let their requests go stale.
var fixedSizes = []int{4, 8, 16, 32, 64}

// loads are the incidents in which sizes are compared. Nobody tends their shops.
func loads(k scale) []incident {
	const stall = 3 * time.Second
	deadlines := map[string]time.Duration{search: usualDeadline}
	retrying := steady(search, 26)
	retrying.patience, retrying.retries = time.Second, 3
	return k.apply([]incident{{
		name:  "size-connections",
		story: "Traffic rises to half as much again as the few connections can serve.",
		sizes: sizes{connections: 6}, deadlines: deadlines, streams: []stream{steady(search, 30).becoming(90)},
	}, {
		name:  "size-slow",
		story: "A query becomes five times as slow. The database has room for more at once.",
		sizes: sizes{connections: 64}, deadlines: deadlines, streams: []stream{steady(search, 50)},
		begin: func(_ context.Context, s *shop) error { s.searchIsSlow.Store(true); return nil },
	}, {
		name:  "size-overload",
		story: "Traffic rises to half as much again as the database can serve, and it gets less done the more it is sent.",
		sizes: sizes{connections: 64, cores: 8}, deadlines: deadlines, streams: []stream{steady(search, 40).becoming(120)},
	}, {
		name:  "size-retries",
		story: "Such a database has a table locked for 3 s. Clients tell no deadline, leave after 1 s, and try three more times.",
		sizes: sizes{connections: 32, cores: 4}, streams: []stream{retrying},
		begin: func(ctx context.Context, s *shop) error {
			ctx, unlock := context.WithTimeout(ctx, stall)
			defer unlock()
			err := s.lock(ctx, "LOCK TABLE "+s.stock)
			<-ctx.Done()
			return err
		},
	}})
}

// An entrant is how a shop of one size did under a load.
type entrant struct {
	workers      int
	sent, served int // from the onset
	late         time.Duration
	limits       []int // of an adaptive pool, each second from the onset
}

// A comparison is a load that was given to shops of all sizes at once.
type comparison struct {
	*incident
	adaptive entrant
	fixed    []entrant
}

func compare(ctx context.Context, databaseURL string, load *incident, seed uint64) (comparison, error) {
	c, errs := comparison{incident: load, fixed: make([]entrant, len(fixedSizes))}, make([]error, len(fixedSizes)+1)
	var shops sync.WaitGroup
	for i, n := range fixedSizes {
		z := load.sizes
		z.workers, z.queue = scaleOf(seed).of(n), scaleOf(seed).of(n)
		shops.Go(func() { c.fixed[i], errs[i] = enter(ctx, databaseURL, load, z, seed) })
	}
	z := load.sizes
	z.workers, z.queue, z.adaptive = adaptiveSize, adaptiveSize, true
	c.adaptive, errs[len(fixedSizes)] = enter(ctx, databaseURL, load, z, seed)
	shops.Wait()
	return c, errors.Join(errs...)
}

func enter(ctx context.Context, databaseURL string, load *incident, z sizes, seed uint64) (e entrant, err error) {
	s, err := openShop(ctx, databaseURL, z, load.deadlines)
	if err != nil {
		return e, err
	}
	defer func() { err = errors.Join(err, s.close()) }()

	onset := time.Now().Add(warmUp)
	lasting, end := context.WithDeadline(ctx, onset.Add(comparisonEnds+lastAnswers))
	defer end()
	r := run{requests: schedule(load.streams, seed, -warmUp, comparisonEnds+lastAnswers)}
	var parts sync.WaitGroup
	parts.Go(func() { e.late = offer(lasting, s.server.URL, onset, r.requests) })
	parts.Go(func() { err = load.beginAt(lasting, onset, s) })
	for at := time.Duration(0); z.adaptive && at <= comparisonEnds && sleep(lasting, time.Until(onset.Add(at))); at += time.Second {
		e.limits = append(e.limits, s.workers.Stats().Adaptive.Limit)
	}
	parts.Wait()
	counted := r.count(0, comparisonEnds)
	e.workers, e.sent, e.served = z.workers, counted.savable, counted.served
	return e, errors.Join(ctx.Err(), err)
}

// score returns the adaptive pool's successes as a part of the best fixed size's, and what it misses by, if anything.
func (c *comparison) score() (ofBest float64, miss string) {
	best := slices.MaxFunc(c.fixed, func(a, b entrant) int { return a.served - b.served })
	switch ofBest = float64(c.adaptive.served) / float64(max(1, best.served)); {
	case float64(best.served) <= leastServed*float64(c.adaptive.sent):
		miss = "MISS: no size coped"
	case ofBest < nearBest:
		miss = "MISS"
	}
	return ofBest, miss
}

func (c *comparison) tell(out io.Writer) {
	fmt.Fprintf(out, "\n%s: %s\n  The adaptive pool's limit, each second from the onset: %v\n", c.name, c.story, c.adaptive.limits)
	tellIfLate(out, slices.MaxFunc(append([]entrant{c.adaptive}, c.fixed...), func(a, b entrant) int { return cmp.Compare(a.late, b.late) }).late)
}

// summarizeSizes prints a line for each load, and returns in how many the adaptive pool fell short.
func summarizeSizes(out io.Writer, all []comparison) (missed int) {
	fmt.Fprintf(out, "\nRequests served a second in the %s from the onset, by the number of workers.\n", human.Duration(comparisonEnds))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "LOAD\tSENT")
	for _, e := range all[0].fixed {
		fmt.Fprintf(table, "\t%d", e.workers)
	}
	fmt.Fprintln(table, "\tADAPTIVE\tOF THE BEST\t")
	for _, c := range all {
		fmt.Fprintf(table, "%s\t%.0f", c.name, float64(c.adaptive.sent)/comparisonEnds.Seconds())
		for _, e := range append(slices.Clone(c.fixed), c.adaptive) {
			fmt.Fprintf(table, "\t%.0f", float64(e.served)/comparisonEnds.Seconds())
		}
		ofBest, miss := c.score()
		if miss != "" {
			missed++
		}
		fmt.Fprintf(table, "\t%.0f%%\t%s\n", 100*ofBest, cmp.Or(miss, "ok"))
	}
	_ = table.Flush() // as with the lines above, nobody could be told
	return missed
}

// compareSizes runs one load at a time, and returns how many missed.
func compareSizes(ctx context.Context, out io.Writer, databaseURL string, chosen []incident, seed uint64) (missed int, err error) {
	if len(chosen) == 0 {
		return 0, nil
	}
	fmt.Fprintf(out, "\nShops of %d fixed sizes and one with pool.Adaptive(%d, %[2]d) get the same requests, for %s a load.\n",
		len(fixedSizes), adaptiveSize, human.Duration(warmUp+comparisonEnds+lastAnswers))
	all := make([]comparison, len(chosen))
	for i := range chosen {
		if all[i], err = compare(ctx, databaseURL, &chosen[i], seed); err != nil {
			return 0, err
		}
		all[i].tell(out)
	}
	return summarizeSizes(out, all), nil
}
