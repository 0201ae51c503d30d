package watch

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var (
	sweepCases = flag.Int("sweep", 2, "random loads of each kind in TestSweep")
	sweepFrom  = flag.Int("sweep-from", 0, "the number of the first load of each kind, to try a miss again")
	sweepSeed  = flag.Uint64("sweep-seed", 1, "the seed of TestSweep")
)

// A draw is a random shop: a pool named "web" with a few routes, beside a sound
// pool that has a database of its own.
type draw struct {
	*shop
	random *rand.Rand

	workers, queue int
	busy           float64 // workers that the routes keep busy, while all is well
	run, deadline  time.Duration
	erratic        bool
	routes         int
	web            *pool.Pool
}

func (d *draw) String() string {
	return fmt.Sprintf("%d workers, %.1f busy, queue %d, %d routes of about %v (erratic: %v), deadline %v", d.workers, d.busy, d.queue, d.routes, d.run, d.erratic, d.deadline)
}

func (d *draw) between(low, high float64) float64 {
	return low * math.Pow(high/low, d.random.Float64())
}

func newDraw(s *shop, random *rand.Rand) *draw {
	d := &draw{shop: s, random: random, erratic: random.IntN(3) == 0, routes: 1 + random.IntN(3)}
	s.seed = random.Uint64()
	d.busy = d.between(1.5, 12)
	d.workers = int(math.Ceil(max(d.busy*d.between(3, 10), 8)))
	d.run = time.Duration(d.busy / d.between(15, 80) * float64(time.Second)).Round(time.Millisecond)
	d.queue = []int{2 * d.workers, 200, 2000}[random.IntN(3)]
	d.deadline = []time.Duration{max(time.Second, 12*d.run), max(3*time.Second, 20*d.run), 0}[random.IntN(3)]
	d.web = s.pool("web", d.workers, d.queue)
	s.send(s.pool("mail", 8, 100), route{name: "receipt", rate: 10, run: 100 * time.Millisecond, step: s.database("outbox", 3).do(work)})
	return d
}

// route keeps so many workers busy.
func (d *draw) route(name string, busy float64, run time.Duration, st step) route {
	return route{name: name, rate: busy / run.Seconds(), run: run, erratic: d.erratic, deadline: d.deadline, step: st}
}

// traffic sends the usual routes.
func (d *draw) traffic(p *pool.Pool, st step) (streams []*stream) {
	for i := range d.routes {
		run := time.Duration(d.between(0.5, 1.5) * float64(d.run))
		streams = append(streams, d.send(p, d.route(fmt.Sprint("page", i), d.busy/float64(d.routes), run, st)))
	}
	return streams
}

// enough is a size that carries a load with ease.
func enough(busy float64) int { return int(math.Ceil(busy + 1.5*math.Sqrt(busy))) }

// surge raises the traffic beyond what a size can serve, but not beyond the workers.
func (d *draw) surge(size int, streams []*stream) {
	factor := d.between(1.4, 2.2) * float64(size) / d.busy
	for _, st := range streams {
		st.times(factor)
	}
}

// roomy gives the pool workers enough for any surge of a size.
func (d *draw) roomy(p *pool.Pool, size int) {
	d.workers = max(d.workers, 4*size)
	if err := p.ResizePool(d.workers, d.workers); err != nil {
		d.Fatal(err)
	}
}

// calm lets the time before the incident pass.
func (d *draw) calm() (onset time.Time) {
	d.wait(time.Duration(d.between(0.5, 2) * float64(calmTime)))
	return time.Now()
}

// spares reports whether no advice that was followed limited or dropped the usual routes.
func (d *draw) spares() bool {
	return !slices.ContainsFunc(d.pressed, func(c protocol.Cure) bool {
		limits := c.Patch.Limits()
		delete(limits, "culprit")
		return len(limits) > 0 || c.Cancel.OlderThan > 0 && c.Cancel.Name != "culprit"
	})
}

var holding = []protocol.Verdict{protocol.Hogged, protocol.HungWorkers, protocol.Stuck}

// rowLock hangs a route until its deadline, with or without a connection in hand.
func (d *draw) rowLock(deadline time.Duration, onDatabase bool) bool {
	var locked atomic.Bool
	usual, hanging, scarce := step(work), hangsWhile(&locked), d.workers
	if onDatabase {
		scarce = min(enough(1.3*d.busy)+2, d.workers-4)
		db := d.database("db", scarce)
		usual, hanging = db.do(usual), db.do(hanging)
	}
	// It comes often enough to take all that there is within a few seconds.
	culprit := route{name: "culprit", rate: d.between(1.5, 3) * float64(scarce) / min(deadline.Seconds(), 3), deadline: deadline, step: hanging}
	culprit.run = min(time.Duration(0.3*d.busy/culprit.rate*float64(time.Second)), deadline/12)
	streams := d.traffic(d.web, usual)
	d.send(d.web, culprit)
	onset := d.calm()
	locked.Store(true)
	return d.names("web", theName("web", "culprit"), holding...) && d.cures(onset, streams...) && len(d.pressed) > 0 && len(d.pressed[0].Patch.Limits()) > 0
}

// TestSweep tries shops that nobody chose. One is right if its culprit is named
// in time, pressing the buttons cures it in time, no sound route is limited, and
// the pool that has no part in it stays healthy. Run it with -v -sweep 100 for the figures.
func TestSweep(t *testing.T) {
	for kind, tt := range []struct {
		name string
		play func(*draw) bool
	}{
		{"control", func(d *draw) bool {
			db := d.database("db", enough(1.5*d.busy))
			streams := d.traffic(d.web, on(d.pool("render", enough(1.5*d.busy)+2, 100), db.do(work)))
			healthy := d.staysHealthy(calmTime)
			streams[0].times(d.between(1, 1.4))
			return d.staysHealthy(curedWithin) && healthy && len(d.raised()) == 0
		}},
		{"too few connections", func(d *draw) bool {
			size := enough(d.busy)
			d.roomy(d.web, size)
			streams := d.traffic(d.web, d.database("db", size).do(work))
			onset := d.calm()
			d.surge(size, streams)
			return d.names("web", thePool("db"), protocol.Downstream) && d.cures(onset, streams...) && len(d.raised()) == 1
		}},
		{"two pools on one database", func(d *draw) bool {
			size, api := enough(2*d.busy), d.pool("api", d.workers, d.queue)
			d.roomy(d.web, size)
			d.roomy(api, size)
			query := d.database("db", size).do(work)
			streams := slices.Concat(d.traffic(d.web, query), d.traffic(api, query))
			onset := d.calm()
			d.surge((size+1)/2, streams)
			return d.names("web", thePool("db"), protocol.Downstream) && d.names("api", thePool("db"), protocol.Downstream) &&
				time.Since(onset).Round(time.Millisecond) <= namedWithin && d.cures(onset, streams...) && len(d.raised()) == 1
		}},
		{"small pool behind", func(d *draw) bool {
			size := enough(d.busy)
			d.roomy(d.web, size)
			streams := d.traffic(d.web, on(d.pool("render", size, 1000), work))
			onset := d.calm()
			d.surge(size, streams)
			return d.names("web", thePool("render"), protocol.Downstream) && d.cures(onset, streams...) && len(d.raised()) == 1
		}},
		{"chain to a database", func(d *draw) bool {
			size := enough(d.busy)
			d.roomy(d.web, 2*size)
			streams := d.traffic(d.web, on(d.pool("render", 4*size, 1000), d.database("db", size).do(work)))
			onset := d.calm()
			d.surge(size, streams)
			return d.names("web", thePool("db"), protocol.Downstream) && d.cures(onset, streams...) && len(d.raised()) == 1
		}},
		{"shared lock", func(d *draw) bool {
			size := enough(d.busy)
			d.roomy(d.web, size)
			streams := d.traffic(d.web, atMost(size, work))
			d.calm()
			d.surge(size, streams)
			named := d.names("web", theLock, protocol.Downstream)
			d.follow(namedWithin)
			return named && !slices.ContainsFunc(d.pressed, func(c protocol.Cure) bool { return c.Patch.Adaptive == nil }) // no size helps
		}},
		{"too few workers", func(d *draw) bool {
			streams := d.traffic(d.web, d.database("db", 5*d.workers).do(work))
			onset := d.calm()
			d.surge(d.workers, streams)
			named := d.names("web", protocol.Culprit{}, protocol.Undersized, protocol.StaleWork)
			return named && d.cures(onset, streams...)
		}},
		{"slow dependency", func(d *draw) bool {
			var slowdown atomic.Int64
			slowdown.Store(1)
			d.workers = enough(1.3 * d.busy)
			_ = d.web.ResizePool(d.workers, d.workers) // always valid
			d.deadline *= 4
			streams := d.traffic(d.web, func(ctx context.Context, run time.Duration) error {
				return work(ctx, time.Duration(slowdown.Load())*run)
			})
			onset := d.calm()
			slowdown.Store(int64(d.between(4, 7)))
			return d.cures(onset, streams...)
		}},
		{"short hang", func(d *draw) bool { return d.rowLock(time.Duration(d.between(1, 4)*float64(time.Second)), false) }},
		{"long hang", func(d *draw) bool { return d.rowLock(time.Minute, false) }},
		{"short row lock", func(d *draw) bool { return d.rowLock(time.Duration(d.between(1, 4)*float64(time.Second)), true) }},
		{"long row lock", func(d *draw) bool { return d.rowLock(time.Minute, true) }},
		{"flood", func(d *draw) bool {
			streams := d.traffic(d.web, work)
			culprit := d.route("culprit", 0.2*d.busy, min(time.Duration(d.between(2, 8)*float64(d.run)), 2*time.Second), work)
			culprit.deadline = 20 * culprit.run
			flood := d.send(d.web, culprit)
			onset := d.calm()
			flood.times(d.between(1.5, 3) * float64(d.workers) / (0.2 * d.busy))
			return d.names("web", theName("web", "culprit"), protocol.Hogged) && d.cures(onset, streams...)
		}},
		{"failing route", func(d *draw) bool {
			var broken atomic.Bool
			db := d.database("db", enough(1.5*d.busy))
			d.traffic(d.web, db.do(work))
			d.send(d.web, d.route("culprit", 0.4*d.busy, d.run, failsWhile(&broken)))
			d.calm()
			broken.Store(true)
			named := d.names("web", theName("web", "culprit"), protocol.Failing)
			d.follow(namedWithin)
			return named && len(d.pressed) == 0
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			misses := 0
			for i := *sweepFrom; i < *sweepFrom+*sweepCases; i++ {
				playShop(t, 0, func(s *shop) {
					d := newDraw(s, rand.New(rand.NewPCG(*sweepSeed, uint64(kind<<32+i))))
					right := tt.play(d) && d.spares()
					if !right || slices.ContainsFunc(s.story, bystanders.MatchString) {
						misses++
						t.Logf("missed %d: %v%s\n  alerts: %q", i, d, s.told(), s.raised())
					}
				})
			}
			t.Logf("%s: right in %d of %d", tt.name, *sweepCases-misses, *sweepCases)
			if misses > 1+*sweepCases/10 {
				t.Errorf("%d of %d missed", misses, *sweepCases)
			}
		})
	}
}

var (
	bystanders = regexp.MustCompile(`mail is|outbox`)
	theLock    = protocol.Culprit{Kind: protocol.CulpritCall, Name: "github.com/lifeguard-pools/lifeguard/agent/internal/watch.takeTurn"}
)
