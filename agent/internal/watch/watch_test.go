package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestPoolsComeAndGo(t *testing.T) {
	withRig(t, pool.Fixed(1, 1), func(r *rig) {
		sub := r.subscribe()
		epoch := r.lastFrame(sub).Pools[0].Epoch
		twin := newPool(r.T, "orders", pool.Fixed(2, 2))
		for says, s := range map[string]pool.Service{
			"already registered": twin,
			"is nil":             (*pool.Pool)(nil),
			"200 bytes":          newPool(r.T, strings.Repeat("x", 201), pool.Fixed(1, 1)),
			"UTF-8":              newPool(r.T, "\xff", pool.Fixed(1, 1)),
		} {
			if err := r.register(s); err == nil || !strings.Contains(err.Error(), says) {
				r.Errorf("Register = %v, want it to say %q", err, says)
			}
		}

		jobs, err := pool.NewScheduler("jobs", pool.Scheduled(1, 5))
		r.must(err)
		defer jobs.ShutdownNow()
		r.must(errors.Join(r.register(jobs), r.pool.Shutdown(r.Context()), r.register(twin)))
		pass(promptDelay)
		pools := r.lastFrame(sub).Pools
		if len(pools) != 2 || !pools[0].Scheduler || pools[1].Settings.MaxWorkers != 2 || pools[1].Epoch == epoch {
			r.Errorf("pools = %+v", pools)
		}

		if !r.watch.Remove("jobs") || r.watch.Remove("jobs") || !slices.Equal(r.watch.Pools(), []pool.Service{twin}) {
			r.Errorf("after a removal the pools are %v", r.watch.Pools())
		}
		r.watch.Close()
		if err := r.register(jobs); !errors.Is(err, ErrClosed) {
			r.Errorf("Register after Close = %v", err)
		}
	})
}

func TestOnePoolTooMany(t *testing.T) {
	withRig(t, pool.Fixed(1, 1), func(r *rig) {
		for i := 1; i < protocol.MaxPools; i++ {
			r.must(r.register(newPool(r.T, fmt.Sprint(i), pool.Fixed(1, 1))))
		}
		if err := r.register(newPool(r.T, "last", pool.Fixed(1, 1))); err == nil || !strings.Contains(err.Error(), "limit of 2000") {
			r.Errorf("Register = %v", err)
		}
	})
}

func TestPoolsKeepFlowingWhenTheProcessCannotBeRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			broken   atomic.Bool
			troubles atomic.Int32
		)
		r := newRig(t, pool.Fixed(1, 1), func(c *Config) {
			working := c.Process
			c.Trouble = func(error) { troubles.Add(1) }
			c.Process = func(now time.Time) protocol.Process {
				if broken.Load() {
					panic("no such file")
				}
				return working(now)
			}
		})
		sub := r.subscribe()
		broken.Store(true)
		r.hold(1, atGate)
		pass(time.Second)
		if f := r.lastFrame(sub); f.Process.CPU != nil || f.Pools[0].Active != 1 || troubles.Load() == 0 {
			t.Errorf("frame = %+v after %d troubles", f, troubles.Load())
		}
	})
}

// alerts lists the alerts so far as kinds, with "-" before a recovery.
func (r *rig) alerts() string {
	var kinds []string
	for _, e := range r.events(func(e protocol.Event) bool { return e.Alert != nil }) {
		if e.Alert.Recovered {
			e.Alert.Kind = "-" + e.Alert.Kind
		}
		kinds = append(kinds, string(e.Alert.Kind))
	}
	slices.Sort(kinds)
	return strings.Join(kinds, " ")
}

func (r *rig) wantAlerts(want string) {
	r.Helper()
	if got := r.alerts(); got != want {
		r.Fatalf("alerts = %q, want %q", got, want)
	}
}

func TestAlertsOfAnOverloadWithRecoveryAndHoldOff(t *testing.T) {
	withRig(t, pool.Fixed(2, 20), func(r *rig) {
		calm, storm := traffic{rate: 2, run: 200 * ms}, traffic{rate: 30, run: 200 * ms}
		load := r.load(1, calm)
		pass(time.Minute)
		r.wantAlerts("")

		load.Store(&storm)
		pass(15 * time.Second)
		r.wantAlerts("queue-wait rejections verdict")
		if d, _ := r.watch.Diagnosis("orders"); d.Verdict != protocol.Undersized {
			r.Errorf("verdict = %s", d.Verdict)
		}

		load.Store(&calm)
		pass(30 * time.Second)
		const once = "-queue-wait -rejections -verdict queue-wait rejections verdict"
		r.wantAlerts(once)

		load.Store(&storm)
		pass(4 * time.Minute)
		r.wantAlerts(once)
		pass(30 * time.Second)
		r.wantAlerts("-queue-wait -rejections -verdict queue-wait queue-wait rejections rejections verdict verdict")

		r.watch.Remove("orders")
		if got := r.alerts(); strings.Count(got, "-rejections") != 2 {
			r.Errorf("removing the pool left an alert open: %s", got)
		}
	})
}

func TestAStuckPoolRaisesAStallAndLeavesItsStacks(t *testing.T) {
	withRig(t, pool.Fixed(3, 100), func(r *rig) {
		r.load(1, traffic{rate: 2, run: 20 * ms})
		pass(20 * time.Second)
		release := r.hold(3, atGate)
		pass(15 * time.Second)
		release()
		pass(10 * time.Second)
		release = r.hold(3, atGate)
		pass(25 * time.Second)
		taken := r.events(isStacks)
		if len(taken) != 1 || strings.Contains(r.alerts(), "stall") {
			r.Fatalf("in the first minute stacks were taken %d times, with the alerts %q", len(taken), r.alerts())
		}
		if top := taken[0].Stacks.Stacks[0]; top.Count != 3 || !strings.HasSuffix(top.Calls[0].Func, ".atGate") {
			r.Errorf("the most shared stack is %+v", top)
		}

		pass(2 * time.Minute)
		release()
		pass(15 * time.Second)
		if n, alerts := len(r.events(isStacks)), r.alerts(); n != 2 || strings.Count(alerts, "stall") != 2 || !strings.Contains(alerts, "-stall") {
			r.Errorf("in the end stacks were taken %d times, with the alerts %q", n, alerts)
		}
	})
}
