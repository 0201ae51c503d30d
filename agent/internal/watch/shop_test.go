package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	calmTime    = 12 * time.Second // before an incident
	namedWithin = 10 * time.Second
	curedWithin = 30 * time.Second
	readingTime = 2 * time.Second // that a button is on offer before it is pressed
)

// A shop is pools, databases and their traffic under one watch, on a fake clock.
type shop struct {
	*testing.T
	watch   *Watch
	seed    uint64
	began   time.Time
	clients sync.WaitGroup

	mu     sync.Mutex
	alerts []string

	story    []string
	verdicts map[string]protocol.Verdict
	pressed  []protocol.Cure
	offered  time.Time
}

// shopInterval keeps the samples out of step with the counts of stacks. What is
// due at one instant would run in any order.
const shopInterval = 250*time.Millisecond + time.Nanosecond

// withShop plays a scenario once for each seed.
func withShop(t *testing.T, play func(*shop)) {
	t.Helper()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { playShop(t, seed<<8, play) })
	}
}

func playShop(t *testing.T, seed uint64, play func(*shop)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &shop{T: t, seed: seed, began: time.Now(), verdicts: map[string]protocol.Verdict{}}
		c := testConfig(t)
		c.Interval, c.History, c.Notify = shopInterval, -1, s.notice
		s.watch = Start(c)
		t.Cleanup(s.clients.Wait)
		t.Cleanup(s.watch.Close)
		play(s)
	})
}

func (s *shop) notice(e protocol.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Alert != nil && !e.Alert.Recovered {
		s.alerts = append(s.alerts, e.Pool+": "+e.Alert.Summary)
	}
}

func (s *shop) raised() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.alerts)
}

func (s *shop) add(watched source.Source) {
	if err := s.watch.Add(watched); err != nil {
		s.Fatal(err)
	}
}

func (s *shop) pool(name string, workers, queue int) *pool.Pool {
	p := newPool(s.T, name, pool.Fixed(workers, queue))
	s.add(source.Pool(p))
	return p
}

// A step is a request's work, given the time that it should take.
type step func(ctx context.Context, run time.Duration) error

func work(ctx context.Context, run time.Duration) error {
	select {
	case <-time.After(run):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hangsWhile is work that never ends if it begins while locked is set.
func hangsWhile(locked *atomic.Bool) step {
	return func(ctx context.Context, run time.Duration) error {
		if locked.Load() {
			run = time.Hour
		}
		return work(ctx, run)
	}
}

func failsWhile(broken *atomic.Bool) step {
	return func(ctx context.Context, run time.Duration) error {
		if err := work(ctx, run); err != nil || !broken.Load() {
			return err
		}
		return errors.New("the carrier answered 500")
	}
}

// on has another pool do a step, and waits for it.
func on(p *pool.Pool, next step) step {
	return func(ctx context.Context, run time.Duration) error {
		return p.Do(ctx, func(ctx context.Context) error { return next(ctx, run) })
	}
}

// atMost lets n do a step at a time, as a lock does. Waiting for a mutex would stop the fake clock.
func atMost(n int, next step) step {
	turns := make(chan struct{}, n)
	return func(ctx context.Context, run time.Duration) error {
		takeTurn(turns)
		defer func() { <-turns }()
		return next(ctx, run)
	}
}

func takeTurn(turns chan struct{}) { turns <- struct{}{} }

// A route is requests of one name that arrive at random.
type route struct {
	name, key string
	rate      float64
	run       time.Duration // give or take half
	erratic   bool          // run times are exponential instead
	deadline  time.Duration
	step      step // the default is work
}

// A stream is a route under way.
type stream struct {
	rate         atomic.Pointer[float64]
	sent, served atomic.Int64
}

func (st *stream) times(factor float64) { st.rate.Store(new(factor * *st.rate.Load())) }

func (s *shop) send(p *pool.Pool, r route) *stream {
	s.seed++
	st, random := new(stream), rand.New(rand.NewPCG(s.seed, 7))
	st.rate.Store(&r.rate)
	opts := []pool.Option{pool.Named(r.name), pool.TiedToContext()}
	if r.key != "" {
		opts = append(opts, pool.Key(r.key))
	}
	if r.step == nil {
		r.step = work
	}
	request := func(run time.Duration) {
		ctx, cancel := context.WithTimeout(s.Context(), cmp.Or(r.deadline, 2*time.Hour))
		task := func(ctx context.Context) error {
			defer cancel()
			err := r.step(ctx, run)
			if err == nil {
				st.served.Add(1)
			}
			return err
		}
		if st.sent.Add(1); p.Execute(ctx, task, opts...) != nil {
			cancel()
		}
	}
	s.clients.Go(func() {
		const glance = 0.1 // seconds after which a new rate is noticed
		for s.Context().Err() == nil {
			gap, scale := random.ExpFloat64() / *st.rate.Load(), 0.5+random.Float64()
			if r.erratic {
				scale = random.ExpFloat64()
			}
			if work(s.Context(), time.Duration(min(gap, glance)*float64(time.Second))) == nil && gap < glance {
				request(time.Duration(scale * float64(r.run)))
			}
		}
	})
	return st
}

// batch submits n of a route's tasks as fast as the pool takes them.
func (s *shop) batch(p *pool.Pool, n int, r route) {
	s.seed++
	random := rand.New(rand.NewPCG(s.seed, 7))
	s.clients.Go(func() {
		for ; n > 0 && s.Context().Err() == nil; n-- {
			run := time.Duration((0.5 + random.Float64()) * float64(r.run))
			time.Sleep(time.Microsecond)                                                                                // so that they start in one order
			_ = p.Execute(s.Context(), func(ctx context.Context) error { return r.step(ctx, run) }, pool.Named(r.name)) // the pool counts refusals
		}
	})
}

func (s *shop) diagnosis(pool string) protocol.Diagnosis {
	d, _ := s.watch.Diagnosis(pool)
	return d
}

func (s *shop) note(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf("  %v ", time.Since(s.began).Round(time.Millisecond))+fmt.Sprintf(format, args...))
}

func (s *shop) told() string { return "\n" + strings.Join(s.story, "\n") }

// glance lets a frame go by, and returns what the worst pool that has an offer offers.
func (s *shop) glance() (offer protocol.Cure) {
	pass(shopInterval)
	worst := 0
	for _, p := range s.watch.all() {
		d := s.diagnosis(p.name)
		if cmp.Or(s.verdicts[p.name], protocol.Healthy) != d.Verdict {
			s.note("%s is %s: %s %s", p.name, d.Verdict, d.Summary, d.Advice)
		}
		if s.verdicts[p.name] = d.Verdict; len(d.Fix.Limits()) > 0 || !d.Fix.IsZero() && !d.Cure.IsZero() {
			s.Errorf("a released viewer would get %+v wrong", d)
		}
		if cure := d.Offer(p.name); !cure.IsZero() && d.Verdict.Rank() > worst {
			offer, worst = cure, d.Verdict.Rank()
		}
	}
	return offer
}

// staysHealthy reports whether no pool's verdict changes for so long.
func (s *shop) staysHealthy(d time.Duration) bool {
	told := len(s.story)
	s.wait(d)
	return len(s.story) == told
}

func (s *shop) wait(d time.Duration) {
	for began := time.Now(); time.Since(began) < d; {
		s.glance()
	}
}

// names reports whether a pool blames the culprit in time, with one of the verdicts.
func (s *shop) names(pool string, culprit protocol.Culprit, verdicts ...protocol.Verdict) bool {
	for began := time.Now(); time.Since(began).Round(time.Millisecond) <= namedWithin; s.glance() {
		if d := s.diagnosis(pool); d.Culprit == culprit && slices.Contains(verdicts, d.Verdict) {
			return true
		}
	}
	s.note("%s is not %v for %+v, but %+v", pool, verdicts, culprit, s.diagnosis(pool))
	return false
}

// follow presses whatever is offered, as a newcomer would.
func (s *shop) follow(d time.Duration) {
	for began := time.Now(); time.Since(began) < d; {
		switch cure := s.glance(); {
		case cure.IsZero():
			s.offered = time.Time{}
		case s.offered.IsZero():
			s.offered = time.Now()
		case time.Since(s.offered) >= readingTime:
			s.press(cure)
		}
	}
}

func (s *shop) press(cure protocol.Cure) {
	s.note("pressed: %s %v, cancel %v, for: %s", cure.Pool, cure.Patch, cure.Cancel, s.diagnosis(cure.Pool).Advice)
	s.pressed, s.offered = append(s.pressed, cure), time.Time{}
	do := func(c protocol.Command) {
		c.Pool, c.Exact, c.Confirm = cure.Pool, true, true
		if reply := s.watch.Do(s.Context(), c, "newcomer"); reply.Refusal != nil {
			s.Errorf("what was offered is refused: %v%s", reply.Refusal, s.told())
		}
	}
	if !cure.Patch.IsZero() {
		do(protocol.Command{Op: protocol.OpSet, Patch: cure.Patch, For: 5 * time.Minute})
	}
	if cure.Cancel.OlderThan > 0 {
		do(protocol.Command{Op: protocol.OpCancelTasks, Name: cure.Cancel.Name, OlderThan: cure.Cancel.OlderThan})
	}
}

// cures follows the advice until curedWithin has passed since the onset, and
// reports whether nine in ten of the streams' requests are served from then on.
func (s *shop) cures(onset time.Time, streams ...*stream) bool {
	count := func() (sent, served int64) {
		for _, st := range streams {
			sent, served = sent+st.sent.Load(), served+st.served.Load()
		}
		return sent, served
	}
	s.follow(curedWithin - time.Since(onset))
	sentBefore, servedBefore := count()
	s.follow(10 * time.Second)
	sent, served := count()
	s.note("%d of %d were served", served-servedBefore, sent-sentBefore)
	return 10*(served-servedBefore) >= 9*(sent-sentBefore)
}

func (s *shop) want(ok bool, what string) {
	s.Helper()
	if !ok {
		s.Fatalf("want %s%s\nalerts: %q", what, s.told(), s.raised())
	}
}

func thePool(name string) protocol.Culprit {
	return protocol.Culprit{Kind: protocol.CulpritPool, Pool: name}
}

func theName(pool, name string) protocol.Culprit {
	return protocol.Culprit{Kind: protocol.CulpritName, Pool: pool, Name: name}
}
