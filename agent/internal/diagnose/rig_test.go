package diagnose_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	ms       = time.Millisecond
	second   = time.Second
	promised = 10 * second // from onset to verdict
	hang     = 1e9         // as a slowdown
)

// A shape draws a number whose mean is 1.
type shape struct {
	name string
	draw func(*rand.Rand) float64
}

var (
	constant    = shape{"constant", func(*rand.Rand) float64 { return 1 }}
	jittered    = shape{"jittered", func(r *rand.Rand) float64 { return 0.5 + r.Float64() }}
	exponential = shape{"exponential", (*rand.Rand).ExpFloat64}
	bimodal     = shape{"bimodal", func(r *rand.Rand) float64 {
		if r.IntN(10) == 0 {
			return 7.3
		}
		return 0.3
	}}
)

// traffic is one stream of tasks.
type traffic struct {
	name     string
	rate     float64
	gaps     shape // the default is constant
	burst    int   // tasks that arrive together
	run      time.Duration
	runs     shape
	deadline time.Duration
	tie      tie
}

// tie is how a task relates to its deadline.
type tie int

const (
	honours  tie = iota // tied, and stops when ctx ends
	ignores             // tied, and succeeds however late
	overruns            // tied, and runs to its end before it looks
	private             // not tied: the pool cannot see the deadline
)

// A rig drives a real pool on a fake clock, and samples it as the agent does.
type rig struct {
	*testing.T
	pool       pool.Service
	doctor     *diagnose.Doctor
	limits     protocol.Limits
	locked     []protocol.SettingKey
	proc       protocol.Process
	interval   time.Duration
	seed       uint64
	began      time.Time
	sawWorkers time.Time
	latest     protocol.Pool
	followed   []string
	wentBack   bool
	log        []protocol.Diagnosis // the first of each verdict in turn

	ctx       context.Context
	feeders   sync.WaitGroup
	mu        sync.Mutex
	slowdowns map[string]float64
	faults    map[string]fault
	luck      *rand.Rand    // decides which tasks a fault hits
	shared    chan struct{} // if set, a task needs a place in it, like a connection
	released  chan struct{}
	inTime    atomic.Int64 // tasks that succeeded before their deadline
}

func scenario(t *testing.T, name string, c pool.Config, play func(*rig)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) { play(newRig(t, c, pool.New)) })
	})
}

func schedulerScenario(t *testing.T, name string, c pool.Config, play func(*rig)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) { play(newRig(t, c, pool.NewScheduler)) })
	})
}

func newRig[S pool.Service](t *testing.T, c pool.Config, open func(string, pool.Config) (S, error)) *rig {
	c.OnError = func(error) {}
	p, err := open("test", c)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{
		T: t, pool: p, doctor: diagnose.New(), interval: 250 * ms, began: time.Now(), ctx: t.Context(),
		limits:    snapshot.DefaultLimits(snapshot.Pool(p).Settings),
		proc:      protocol.Process{CPU: new(0.05), CPULimit: 2, HostCores: 2, MaxProcs: 2},
		slowdowns: map[string]float64{}, faults: map[string]fault{}, luck: rand.New(rand.NewPCG(1, 1)),
		released: make(chan struct{}),
	}
	t.Cleanup(func() {
		p.ShutdownNow()
		r.feeders.Wait()
		<-p.Done()
	})
	return r
}

// slowDown multiplies the run time of the tasks of a name that start from now
// on, and frees those that hang.
func (r *rig) slowDown(name string, factor float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slowdowns[name] = factor
	close(r.released)
	r.released = make(chan struct{})
}

// A fault hits a share of the tasks of one name. They fail with its error or,
// if it has none, hang.
type fault struct {
	share float64
	err   func() error
}

func (r *rig) inject(name string, f fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults[name] = f
}

func (r *rig) fail(name string, share float64) {
	r.inject(name, fault{share, func() error { return errors.New("payments: 500") }})
}

// share has all tasks use one of n connections.
func (r *rig) share(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared = make(chan struct{}, n)
}

func (r *rig) work(ctx context.Context, name string, run time.Duration) (err error) {
	r.mu.Lock()
	factor, slowed := r.slowdowns[name]
	released, shared := r.released, r.shared
	if f := r.faults[name]; f.share > 0 && r.luck.Float64() < f.share {
		if f.err == nil {
			factor = hang
		} else {
			err = f.err()
		}
	}
	r.mu.Unlock()
	if shared != nil {
		select {
		case shared <- struct{}{}:
			defer func() { <-shared }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var done <-chan time.Time
	if factor != hang {
		if slowed {
			run = time.Duration(float64(run) * factor)
		}
		done, released = time.After(run), nil
	}
	select {
	case <-done:
	case <-released:
	case <-ctx.Done():
		return ctx.Err()
	}
	return err
}

func (r *rig) submit(tr traffic, run time.Duration) {
	ctx, options := r.ctx, []pool.Option{pool.Named(tr.name)}
	cancel := func() {}
	if tr.deadline > 0 {
		ctx, cancel = context.WithTimeout(ctx, tr.deadline)
		if tr.tie != private {
			options = append(options, pool.TiedToContext())
		}
	}
	_ = r.pool.Execute(ctx, func(own context.Context) error { // a refusal is counted by the pool
		defer cancel()
		switch tr.tie {
		case ignores, overruns:
			own = r.ctx
		case private:
			own = ctx
		}
		err := r.work(own, tr.name, run)
		if err == nil && ctx.Err() == nil {
			r.inTime.Add(1)
		} else if tr.tie == overruns {
			return ctx.Err()
		}
		return err
	}, options...)
}

// feed starts a stream, and returns what stops it.
func (r *rig) feed(tr traffic) (stop func()) {
	r.seed++
	random := rand.New(rand.NewPCG(r.seed, 1))
	draw := func(s shape) float64 {
		if s.draw == nil {
			return 1
		}
		return s.draw(random)
	}
	var stopped atomic.Bool
	r.feeders.Go(func() {
		burst := max(tr.burst, 1)
		for !stopped.Load() {
			for range burst {
				r.submit(tr, time.Duration(draw(tr.runs)*float64(tr.run)))
			}
			select {
			case <-time.After(time.Duration(draw(tr.gaps) * float64(burst) / tr.rate * float64(second))):
			case <-r.ctx.Done():
				return
			}
		}
	})
	return func() { stopped.Store(true) }
}

func (r *rig) batch(n int, run time.Duration) { r.batchOf("", n, run) }

func (r *rig) batchOf(name string, n int, run time.Duration) {
	for range n {
		r.submit(traffic{name: name}, run)
	}
}

// clients each submit a task and wait for it, again and again.
func (r *rig) clients(n int, run time.Duration) {
	for range n {
		r.feeders.Go(func() {
			for r.ctx.Err() == nil {
				f, err := pool.Submit(r.ctx, r.pool, func(ctx context.Context) (int, error) { return 0, r.work(ctx, "", run) })
				if err != nil {
					return
				}
				_, _ = f.Wait(r.ctx) // only the wait matters
			}
		})
	}
}

// every schedules a periodic job.
func (r *rig) every(name string, period, run time.Duration) {
	task := func(ctx context.Context) error { return r.work(ctx, name, run) }
	if _, err := r.pool.(*pool.Scheduler).ScheduleAtFixedRate(r.ctx, period, period, task, pool.Named(name)); err != nil {
		r.Fatal(err)
	}
}

// sample takes the next sample, and checks what every diagnosis must satisfy.
func (r *rig) sample() protocol.Diagnosis {
	if r.log != nil {
		time.Sleep(r.interval)
		synctest.Wait()
	}
	r.latest = snapshot.Pool(r.pool)
	r.latest.Limits, r.latest.Locked = r.limits, r.locked
	if diagnose.NeedsWorkers(&r.latest) && time.Since(r.sawWorkers) >= second {
		r.doctor.SeeWorkers(snapshot.Workers(r.pool.Workers()))
		r.sawWorkers = time.Now()
	}
	d := r.doctor.Observe(time.Now(), r.latest, r.proc)
	if r.log == nil || r.log[len(r.log)-1].Verdict != d.Verdict {
		r.log = append(r.log, d)
	}
	r.latest.Diagnosis = d

	text := d.Summary + d.Advice
	if !strings.HasSuffix(d.Summary, ".") || strings.Contains(text, human.Unknown) || strings.Contains(text, "%!") ||
		(d.Advice == "") != (d.Verdict == protocol.Healthy) || d.Since != r.log[len(r.log)-1].Since {
		r.Fatalf("malformed diagnosis: %+v", d)
	}
	if strings.Contains(d.Summary, "payments: 500") {
		r.Fatalf("the summary, which goes to webhooks, quotes an error: %s", d.Summary)
	}
	if !d.Fix.IsZero() {
		s := d.Fix.Apply(r.latest.Settings)
		if err := r.pool.Check(r.settings(s)); err != nil || s == r.latest.Settings ||
			s.MaxWorkers > r.limits.MaxWorkers || s.QueueCapacity > r.limits.QueueCapacity {
			r.Fatalf("fix %q is invalid, idle or past %+v: %v", d.Fix, r.limits, err)
		}
	}
	return d
}

func (r *rig) settings(s protocol.Settings) pool.Settings {
	to := r.pool.Settings()
	to.CoreWorkers, to.MaxWorkers, to.QueueCapacity, to.MaxQueueWait = s.CoreWorkers, s.MaxWorkers, s.QueueCapacity, s.MaxQueueWait
	to.Growth = map[protocol.Growth]pool.Growth{protocol.Eager: pool.Eager, protocol.QueueFirst: pool.QueueFirst}[s.Growth]
	return to
}

// applyFix does what the advice's button does.
func (r *rig) applyFix() {
	r.Helper()
	fix := r.latest.Diagnosis.Fix
	if fix.IsZero() {
		r.Fatalf("no fix to apply\n%s", r.story())
	}
	to := r.settings(fix.Apply(r.latest.Settings))
	if _, err := r.pool.Update(func(s *pool.Settings) error { *s = to; return nil }); err != nil {
		r.Fatal(err)
	}
}

// follow applies each change as soon as it is offered, and counts them.
func (r *rig) follow(d time.Duration) (changes int) {
	for began := time.Now(); time.Since(began) < d; {
		if d := r.sample(); !d.Fix.IsZero() {
			r.wentBack = r.wentBack || strings.HasPrefix(d.Advice, "Go back")
			r.followed = append(r.followed, fmt.Sprintf("  %v followed: %s\n", time.Since(r.began), d.Advice))
			r.applyFix()
			changes++
		}
	}
	return changes
}

// until samples until the verdict is want, for at most limit.
func (r *rig) until(want protocol.Verdict, limit time.Duration) bool {
	for began := time.Now(); time.Since(began) < limit; {
		if r.sample().Verdict == want {
			return true
		}
	}
	return false
}

// becomes wants the verdict in time, with no other on the way.
func (r *rig) becomes(want protocol.Verdict) protocol.Diagnosis {
	r.Helper()
	return r.becomesWithin(want, promised)
}

func (r *rig) becomesWithin(want protocol.Verdict, limit time.Duration) protocol.Diagnosis {
	r.Helper()
	before := max(len(r.log), 1)
	if !r.until(want, limit) || len(r.log) != before+1 {
		r.Fatalf("want %s next, within %v\n%s", want, limit, r.story())
	}
	return r.latest.Diagnosis
}

// holds reports whether the verdict is want throughout.
func (r *rig) holds(want protocol.Verdict, d time.Duration) bool {
	for began := time.Now(); time.Since(began) < d; {
		if r.sample().Verdict != want {
			return false
		}
	}
	return true
}

func (r *rig) stays(want protocol.Verdict, d time.Duration) {
	r.Helper()
	if !r.holds(want, d) {
		r.Fatalf("want %s for %v\n%s", want, d, r.story())
	}
}

// pass lets time go by, whatever the verdict.
func (r *rig) pass(d time.Duration) { r.until("", d) }

// successes is the rate at which tasks succeed in time over the next d.
func (r *rig) successes(d time.Duration) float64 {
	before := r.inTime.Load()
	r.pass(d)
	return float64(r.inTime.Load()-before) / d.Seconds()
}

func (r *rig) says(words ...string) {
	r.Helper()
	d := r.latest.Diagnosis
	r.Logf("%v %s: %s %s", time.Since(r.began), d.Verdict, d.Summary, d.Advice)
	for _, w := range words {
		if !strings.Contains(d.Summary+" "+d.Advice, w) {
			r.Errorf("%q %q does not say %q", d.Summary, d.Advice, w)
		}
	}
}

func (r *rig) story() string {
	var b strings.Builder
	for _, d := range r.log[1:] {
		fmt.Fprintf(&b, "  %v %s: %s %s [%s]\n", d.Since.Sub(r.began), d.Verdict, d.Summary, d.Advice, d.Fix)
	}
	b.WriteString(strings.Join(r.followed, ""))
	fmt.Fprintf(&b, "  %v now: %s %+v", time.Since(r.began), r.latest.Diagnosis.Summary, r.latest.Gauges)
	return b.String()
}

// A size is a pool's workers and its tasks' run time.
type size struct {
	workers int
	run     time.Duration
}

// at is traffic that would keep this share of the workers busy.
func (s size) at(load float64) traffic {
	return traffic{rate: load * float64(s.workers) / s.run.Seconds(), run: s.run}
}

func (s size) String() string { return fmt.Sprintf("%dx%v", s.workers, s.run) }
