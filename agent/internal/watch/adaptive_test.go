package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A backend is what the tasks of an adaptive pool call, and how much they call it.
type backend struct {
	rate     float64
	run      time.Duration // give or take half
	cores    float64       // calls that it serves at full speed; with more it gets less done. 0 is any number.
	patience time.Duration // of a caller; 0 is an hour
	retries  int
	db       *store // if set, a call holds one of its connections
	down     bool   // calls hang
	refuses  bool   // calls fail at once
}

// crowded serves 80 calls a second at best.
func crowded(rate float64) backend {
	return backend{rate: rate, run: 100 * time.Millisecond, cores: 8, patience: time.Second}
}

// callers submit tasks as the backend says, until the test ends.
type callers struct {
	*rig
	atomic.Pointer[backend]
	atOnce, served atomic.Int64
	verdicts       []protocol.Diagnosis // each that was seen with new advice
}

func (r *rig) callers(name string, first backend, opts ...pool.Option) *callers {
	c, random := &callers{rig: r}, rand.New(rand.NewPCG(uint64(len(name)), 14))
	c.Store(&first)
	var all sync.WaitGroup
	r.Cleanup(all.Wait)
	opts = append(opts, pool.Named(name))
	all.Go(func() {
		for work(r.Context(), time.Duration(random.ExpFloat64()/c.Load().rate*float64(time.Second))) == nil {
			scale := 0.5 + random.Float64()
			all.Go(func() { c.request(scale, opts) })
		}
	})
	return c
}

func withCallers(t *testing.T, c pool.Config, test func(*rig)) {
	t.Helper()
	withRig(t, c, test, func(c *Config) { c.Interval, c.History = shopInterval, -1 })
}

func (c *callers) request(scale float64, opts []pool.Option) {
	const pause = 50 * time.Millisecond
	for left := c.Load().retries; ; left-- {
		ctx, cancel := context.WithTimeout(c.Context(), cmp.Or(c.Load().patience, time.Hour))
		err := c.pool.Do(ctx, func(ctx context.Context) error { return c.call(ctx, scale) }, opts...)
		if cancel(); err == nil {
			c.served.Add(1)
		}
		if err == nil || left == 0 || work(c.Context(), time.Duration(scale*float64(pause))) != nil {
			return
		}
	}
}

func (c *callers) call(ctx context.Context, scale float64) error {
	const thrashing = 1.5
	time.Sleep(time.Duration(scale * float64(100*time.Microsecond))) // those that start together arrive in one order
	b, n := c.Load(), c.atOnce.Add(1)
	defer c.atOnce.Add(-1)
	switch {
	case b.refuses:
		return errors.New("refused")
	case b.down:
		return work(ctx, time.Hour)
	case b.cores > 0:
		scale *= math.Pow(max(1, float64(n)/b.cores), thrashing)
	}
	run := time.Duration(scale * float64(b.run))
	if b.db != nil {
		return b.db.do(work)(ctx, run)
	}
	return work(ctx, run)
}

func (c *callers) change(edit func(*backend)) {
	b := *c.Load()
	edit(&b)
	c.Store(&b)
}

// observe lets time pass until stop holds of the diagnosis, and returns the calls served a second.
func (c *callers) observe(d time.Duration, stop func(protocol.Diagnosis) bool) (served float64) {
	began, before := time.Now(), c.served.Load()
	for time.Since(began) < d {
		pass(500 * time.Millisecond)
		now := c.diagnosis()
		if n := len(c.verdicts); n == 0 || c.verdicts[n-1].Verdict != now.Verdict || c.verdicts[n-1].Advice != now.Advice {
			c.verdicts = append(c.verdicts, now)
			c.Logf("%s %s: %s %s [%v]", time.Now().Format("04:05.0"), now.Verdict, now.Summary, now.Advice, now.Offer(""))
		}
		if stop != nil && stop(now) {
			break
		}
	}
	return float64(c.served.Load()-before) / time.Since(began).Seconds()
}

func (c *callers) diagnosis() protocol.Diagnosis {
	c.watch.mu.Lock()
	defer c.watch.mu.Unlock()
	i, _ := search(c.watch.pools, c.pool.Name())
	return c.watch.pools[i].diagnosis
}

func (c *callers) never(d time.Duration, what string, is func(protocol.Diagnosis) bool) {
	c.Helper()
	if c.observe(d, is); is(c.diagnosis()) {
		c.Fatalf("%s: %+v", what, c.diagnosis())
	}
}

func (c *callers) soon(what string, is func(protocol.Diagnosis) bool) protocol.Diagnosis {
	c.Helper()
	if c.observe(15*time.Second, is); !is(c.diagnosis()) {
		c.Fatalf("want %s, and have %+v", what, c.diagnosis())
	}
	return c.diagnosis()
}

func offersAdaptive(d protocol.Diagnosis) bool { return d.Fix.Adaptive != nil && *d.Fix.Adaptive }

func offersAnything(d protocol.Diagnosis) bool { return !d.Offer("").IsZero() }

func isAnyOf(verdicts ...protocol.Verdict) func(protocol.Diagnosis) bool {
	return func(d protocol.Diagnosis) bool { return slices.Contains(verdicts, d.Verdict) }
}

const calmSpell = 20 * time.Second

func TestAnAdaptivePoolThatShedsIsSaturatedAndIsOfferedNothing(t *testing.T) {
	patient := crowded(40)
	patient.patience = 0
	for name, tt := range map[string]struct {
		config pool.Config
		backend
		opts []pool.Option
	}{
		"deadlines":    {pool.Adaptive(1000, 1000), crowded(40), nil},
		"no deadlines": {pool.Adaptive(200, 200), patient, nil},
		"queue first, with priorities": {
			pool.Config{CoreWorkers: 2, MaxWorkers: 200, QueueCapacity: 500, Growth: pool.QueueFirst, Adaptive: true}, crowded(40), []pool.Option{pool.AtPriority(pool.Low)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withCallers(t, tt.config, func(r *rig) {
				c := r.callers("search", tt.backend, tt.opts...)
				c.never(calmSpell, "a verdict in the calm", func(d protocol.Diagnosis) bool { return d.Verdict.Unhealthy() })
				c.change(func(b *backend) { b.rate = 160 })
				c.never(30*time.Second, "useless advice", offersAnything)
				c.never(30*time.Second, "another verdict, or useless advice", func(d protocol.Diagnosis) bool { return d.Verdict != protocol.Saturated || offersAnything(d) })

				if p := r.shown("orders"); p.Lost() == 0 || p.Adaptive.Settled == p.Adaptive.Previous {
					t.Errorf("the frame has %d lost tasks and the limit %+v", p.Lost(), p.Adaptive)
				}
				if log := r.events(func(e protocol.Event) bool { return e.Alert == nil && e.Stacks == nil }); len(log) > 0 {
					t.Errorf("the log has %+v", log)
				}
				if len(r.events(func(e protocol.Event) bool { return e.Alert != nil && e.Alert.Kind == protocol.AlertRejections })) == 0 {
					t.Error("no alert tells of the shedding")
				}
				c.change(func(b *backend) { b.rate = 20 })
				c.soon("health", isAnyOf(protocol.Healthy))
			})
		})
	}
}

func TestAnAdaptivePoolAtItsMaximumIsOfferedAHigherOne(t *testing.T) {
	withCallers(t, pool.Adaptive(6, 200), func(r *rig) {
		c := r.callers("search", backend{rate: 30, run: 100 * time.Millisecond, patience: time.Second})
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate = 120 })
		d := c.soon("an offer", offersAnything)
		if d.Verdict != protocol.Undersized || d.Fix.MaxWorkers == nil {
			t.Fatalf("want a raise, and have %+v", d)
		}
		id := r.set(d.Fix, time.Minute)
		c.never(30*time.Second, "more advice", func(d protocol.Diagnosis) bool { return strings.HasPrefix(d.Advice, "Go back") })
		if served := c.observe(10*time.Second, nil); served < 100 || c.diagnosis().Verdict != protocol.Healthy {
			t.Errorf("%.0f of 120 a second are served, and the pool is %s", served, c.diagnosis().Verdict)
		}
		r.wantStatus(id, protocol.OnTrial)
	})
}

func TestAdaptiveIsOfferedWhereTasksCrowdEachOtherAndItsTrialStands(t *testing.T) {
	for name, tt := range map[string]struct {
		incident func(*callers)
		least    float64 // served a second
	}{
		"a surge":       {func(c *callers) { c.change(func(b *backend) { b.rate = 160 }) }, 55},
		"less capacity": {func(c *callers) { c.change(func(b *backend) { b.cores = 3 }) }, 18},
		"a retry storm": {func(c *callers) {
			c.change(func(b *backend) { b.retries, b.down = 3, true })
			pass(3 * time.Second)
			c.change(func(b *backend) { b.down = false })
		}, 40},
	} {
		for _, config := range []pool.Config{pool.Standard(1000), pool.Fixed(64, 200)} {
			t.Run(fmt.Sprint(name, " ", config.MaxWorkers), func(t *testing.T) {
				withCallers(t, config, func(r *rig) {
					c := r.callers("search", crowded(50))
					c.observe(calmSpell, nil)
					tt.incident(c)
					d := c.soon("an offer", offersAnything)
					if !offersAdaptive(d) {
						t.Fatalf("want Adaptive, and have %+v", d)
					}
					id := r.set(d.Fix, 2*time.Minute)
					c.never(30*time.Second, "more advice", offersAnything)
					if served := c.observe(30*time.Second, nil); served < tt.least {
						t.Errorf("%.0f a second are served, want %.0f", served, tt.least)
					}
					r.wantStatus(id, protocol.OnTrial)
				})
			})
		}
	}
}

func TestAdaptiveIsNotOfferedWhereItCannotHelp(t *testing.T) {
	roomy := backend{rate: 50, run: 100 * time.Millisecond, patience: time.Second}
	for name, tt := range map[string]struct {
		config   pool.Config
		incident func(*backend)
	}{
		"an outage":                {pool.Standard(1000), func(b *backend) { b.down = true }},
		"errors":                   {pool.Standard(1000), func(b *backend) { b.refuses, b.rate = true, 100 }},
		"slow, but in time":        {pool.Standard(1000), func(b *backend) { b.run *= 5 }},
		"too few workers":          {pool.Fixed(8, 10), func(b *backend) { b.rate = 160 }},
		"a queue that is too long": {pool.Fixed(8, 1000), func(b *backend) { b.rate = 160 }},
	} {
		t.Run(name, func(t *testing.T) {
			withCallers(t, tt.config, func(r *rig) {
				c := r.callers("search", roomy)
				c.observe(calmSpell, nil)
				c.change(tt.incident)
				c.never(30*time.Second, "Adaptive is offered", offersAdaptive)
				if !slices.ContainsFunc(c.verdicts, func(d protocol.Diagnosis) bool { return d.Verdict.Unhealthy() }) {
					t.Error("there was no incident")
				}
			})
		})
	}
}

func TestAdaptiveIsNotOfferedAtTheCostOfASoundName(t *testing.T) {
	withCallers(t, pool.Standard(1000), func(r *rig) {
		r.callers("home", backend{rate: 40, run: 20 * time.Millisecond, patience: time.Second})
		c := r.callers("search", crowded(50))
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate = 160 })
		c.never(30*time.Second, "Adaptive is offered", offersAdaptive)
	})
}

func TestAdaptiveThatDidNotHelpIsTakenBackAndNotOfferedAgain(t *testing.T) {
	withCallers(t, pool.Standard(1000), func(r *rig) {
		c := r.callers("search", crowded(50))
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate, b.cores, b.run = 100, 0, time.Second }) // it is as slow however few call it
		r.set(c.soon("Adaptive", offersAdaptive).Fix, 0)
		c.observe(time.Minute, offersAnything)
		back := c.diagnosis().Fix
		if back.Adaptive == nil || *back.Adaptive {
			t.Fatalf("want the advice to go back, and have %+v", c.diagnosis())
		}
		r.set(back, 0)
		c.never(time.Minute, "Adaptive is offered again", offersAdaptive)
	})
}

func TestAdaptiveStaysOnThroughAnOutageToEndTheStormThatFollows(t *testing.T) {
	withCallers(t, pool.Standard(1000), func(r *rig) {
		c := r.callers("search", crowded(50))
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.retries, b.down = 3, true })
		r.set(c.soon("Adaptive", offersAdaptive).Fix, 0)
		c.never(30*time.Second, "more advice", offersAnything)
		c.change(func(b *backend) { b.down = false })
		c.observe(30*time.Second, nil)
		if served := c.observe(10*time.Second, nil); served < 10 { // a fixed pool of this size serves none
			t.Errorf("%.0f of 50 a second are served", served)
		}
	})
}

func TestAnAdaptivePoolThatKeepsToAFullSourceIsOfferedALargerSource(t *testing.T) {
	for _, connections := range []int{4, 16} {
		t.Run(fmt.Sprint(connections), func(t *testing.T) {
			withCallers(t, pool.Adaptive(1000, 1000), func(r *rig) {
				serves, db := 10*float64(connections), (&shop{T: r.T, watch: r.watch}).database("db", connections)
				c := r.callers("search", backend{rate: serves / 2, run: 100 * time.Millisecond, patience: time.Second, db: db})
				c.observe(calmSpell, nil)
				c.change(func(b *backend) { b.rate = 1.5 * serves })
				c.observe(30*time.Second, nil) // by now its own limit keeps the line at the source short
				c.never(20*time.Second, "no offer", func(d protocol.Diagnosis) bool { return d.Verdict != protocol.Downstream || !offersAnything(d) })
				cure := c.diagnosis().Offer("orders")
				if cure.Pool != "db" || cure.Patch.MaxWorkers == nil {
					t.Fatalf("want a raise of db, and have %+v", c.diagnosis())
				}
				id := r.do(resizeDatabase(*cure.Patch.MaxWorkers, 2*time.Minute)).Event.ID
				c.never(30*time.Second, "advice to go back", func(d protocol.Diagnosis) bool { return strings.Contains(d.Advice, "Go back") })
				if served := c.observe(10*time.Second, nil); served < 1.25*serves {
					t.Errorf("%.0f of %.0f a second are served", served, 1.5*serves)
				}
				r.wantStatus(id, protocol.OnTrial)
			})
		})
	}
}

func TestATrialOfAdaptiveIsNotBlamedForASurgeThatComesLater(t *testing.T) {
	withCallers(t, pool.Standard(1000), func(r *rig) {
		c := r.callers("search", crowded(40))
		c.observe(calmSpell, nil)
		id := r.set(protocol.Patch{Adaptive: new(true)}, 2*time.Minute)
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate = 160 })
		c.observe(time.Minute, nil)
		r.wantStatus(id, protocol.OnTrial)
	})
}

func TestAnAdaptivePoolIsToldOfOtherTroubleLikeAnyPool(t *testing.T) {
	quick := backend{rate: 50, run: 100 * time.Millisecond}
	for name, tt := range map[string]struct {
		incident func(sound, other *callers)
		want     []protocol.Verdict
	}{
		"a name hangs": {func(_, other *callers) { other.change(func(b *backend) { b.down = true }) }, []protocol.Verdict{protocol.HungWorkers, protocol.Hogged}},
		"all hang": {func(sound, other *callers) {
			sound.change(func(b *backend) { b.down = true })
			other.change(func(b *backend) { b.down = true })
		}, []protocol.Verdict{protocol.Stuck, protocol.HungWorkers}},
		"a name fails": {func(_, other *callers) { other.change(func(b *backend) { b.refuses = true }) }, []protocol.Verdict{protocol.Failing}},
	} {
		t.Run(name, func(t *testing.T) {
			withCallers(t, pool.Adaptive(1000, 1000), func(r *rig) {
				c, other := r.callers("home", quick), r.callers("export", backend{rate: 5, run: 100 * time.Millisecond})
				c.observe(calmSpell, nil)
				tt.incident(c, other)
				c.soon(fmt.Sprint(tt.want), isAnyOf(tt.want...))
				c.never(20*time.Second, "another verdict", func(d protocol.Diagnosis) bool { return !isAnyOf(tt.want...)(d) })
			})
		})
	}
}

func TestAdaptiveIsOfferedForStaleWorkWhenNoOtherSettingIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, pool.Fixed(8, 1000), func(c *Config) {
			c.Interval, c.Locked = shopInterval, func(string) []protocol.SettingKey { return []protocol.SettingKey{protocol.SettingMaxQueueWait} }
		})
		c := r.callers("search", backend{rate: 40, run: 100 * time.Millisecond, patience: time.Second})
		c.observe(calmSpell, nil)
		c.change(func(b *backend) { b.rate = 160 })
		r.set(c.soon("Adaptive", offersAdaptive).Fix, 0)
		c.observe(10*time.Second, nil)
		if served := c.observe(10*time.Second, nil); served < 60 {
			t.Errorf("%.0f a second are served, of the 80 that the workers can", served)
		}
	})
}

func TestAnAdaptivePoolWhoseBacklogGrowsIsNeverHealthy(t *testing.T) {
	for _, cores := range []float64{3, 8} {
		t.Run(fmt.Sprint(cores), func(t *testing.T) {
			withCallers(t, pool.Adaptive(200, 1_000_000), func(r *rig) {
				c := r.callers("search", backend{rate: 12 * cores, run: 100 * time.Millisecond, cores: cores})
				c.observe(calmSpell, nil)
				c.never(time.Minute, "health, or useless advice", func(d protocol.Diagnosis) bool { return !d.Verdict.Unhealthy() || offersAnything(d) })
			})
		})
	}
}

func TestAnAdaptivePoolThatBurstsOverflowIsOfferedALongerQueue(t *testing.T) {
	withCallers(t, pool.Adaptive(1000, 10), func(r *rig) {
		c := &callers{rig: r}
		for range 4 {
			for range 100 {
				_ = r.pool.Execute(r.Context(), func(ctx context.Context) error { return work(ctx, 10*time.Millisecond) }) // the pool counts its refusals
			}
			c.observe(10*time.Second, nil)
		}
		if d := c.diagnosis(); d.Verdict != protocol.Saturated || d.Fix.QueueCapacity == nil || strings.Contains(d.Summary, "1000 workers") {
			t.Errorf("want a longer queue, and have %+v", d)
		}
	})
}
