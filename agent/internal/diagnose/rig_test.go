package diagnose_test

import (
	"context"
	"fmt"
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

// A rig drives a real pool on a fake clock, and samples it as the agent does.
//
// Goroutines that wake at one instant run in any order. So a sample waits until
// all are at rest, streams and tasks are set nanoseconds apart, and no two
// goroutines share a source of chance. A scenario then goes the same way each time.
type rig struct {
	*testing.T
	pool       pool.Service
	doctor     *diagnose.Doctor
	limits     protocol.Limits
	locked     []protocol.SettingKey
	proc       protocol.Process
	interval   time.Duration
	seed       uint64
	streams    int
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
	shared    chan struct{} // if set, a task needs a place in it, like a connection
	released  chan struct{}
	submitted atomic.Int64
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
		slowdowns: map[string]float64{}, faults: map[string]fault{},
		released: make(chan struct{}),
	}
	t.Cleanup(func() {
		p.ShutdownNow()
		r.feeders.Wait()
		<-p.Done()
	})
	return r
}

// sample takes the next sample, and checks what every diagnosis must satisfy.
func (r *rig) sample() protocol.Diagnosis {
	if r.log != nil {
		time.Sleep(r.interval)
	}
	synctest.Wait()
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
	to.Adaptive = s.Adaptive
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
