package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var pause = protocol.Patch{Paused: new(true)}

func setting(patch protocol.Patch) protocol.Command {
	return protocol.Command{Op: protocol.OpSet, Patch: patch}
}

func (r *rig) wantLimits(want map[string]int) {
	r.Helper()
	if got := r.pool.NameLimits(); !maps.Equal(got, want) {
		r.Fatalf("the limits are %v, want %v", got, want)
	}
}

func TestLimitsOfDifferentNamesAreSeparateChanges(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		r.hold(1, atGate, pool.Named("export"))
		r.hold(1, atGate, pool.Named("mail"))
		tried := r.set(protocol.LimitName("export", 1), time.Minute)
		lasting := r.set(protocol.LimitName("mail", 2), 0)
		r.must(r.pool.LimitName("own", 3))
		pass(time.Second)
		r.wantStatus(tried, protocol.OnTrial)
		pass(time.Minute)
		r.wantStatus(tried, protocol.Undone)
		r.wantLimits(map[string]int{"mail": 2, "own": 3})
		r.do(undo(lasting))
		r.wantLimits(map[string]int{"own": 3})
	})
}

func TestEveryNameCanHaveALimitOnTrial(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		limit := func(i int) protocol.Command {
			return protocol.Command{Op: protocol.OpSet, Patch: protocol.LimitName(fmt.Sprint(i), 1), Exact: true, For: time.Second}
		}
		r.set(maxOf(5), time.Second)
		for i := range pool.MaxTaskNames {
			r.do(limit(i))
		}
		tooMany := limit(-1)
		tooMany.Patch = tooMany.Patch.With(protocol.LimitName("0", 3)).With(pause).With(maxOf(9))
		r.refused(tooMany, protocol.CodeInvalid)
		if r.pool.Paused() || r.pool.NameLimits()["0"] != 1 {
			r.Fatal("a part of a refused change was made")
		}
		pass(2 * time.Second)
		r.wantLimits(nil)
	})
}

func TestTheApplicationsOwnPauseAndLimitsAreLogged(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		for _, act := range []func(){r.pool.Pause, func() { r.must(r.pool.LimitName("export", 2)) }, r.pool.Resume} {
			act()
			pass(time.Second)
		}
		var got []string
		for _, e := range r.events(isChange) {
			got = append(got, e.Change.From+": "+e.String())
		}
		want := []string{"application: pause off → on", `application: limit of "export" off → 2`, "application: pause on → off"}
		if !slices.Equal(got, want) {
			r.Errorf("the log has %q, want %q", got, want)
		}
	})
}

func TestAPauseOnTrialLastsItsTimeAndResumes(t *testing.T) {
	withRig(t, pool.Fixed(10, 20), func(r *rig) {
		r.load(1, traffic{rate: 50, run: 100 * ms})
		pass(30 * time.Second)
		other := r.set(maxOf(12), 3*time.Minute)
		id := r.set(pause, time.Minute)
		pass(59 * time.Second)
		if r.wantStatus(id, protocol.OnTrial); !r.pool.Paused() {
			r.Fatal("the pool is not paused")
		}
		pass(time.Minute)
		if r.wantStatus(id, protocol.Undone); r.pool.Paused() {
			r.Fatal("the pool is still paused")
		}
		r.wantStatus(other, protocol.OnTrial)
	})
}

func TestALimitOnTrialIsMeantToCostItsName(t *testing.T) {
	for name, config := range map[string]pool.Config{"refused": pool.Fixed(20, 40), "piling up": pool.Fixed(20, pool.Unbounded)} {
		for _, workers := range []int{0, 1} {
			t.Run(fmt.Sprint(name, workers), func(t *testing.T) {
				withRig(t, config, func(r *rig) {
					r.load(1, traffic{name: "export", rate: 100, run: 100 * ms})
					sound := r.load(2, traffic{name: "order", rate: 40, run: 100 * ms})
					pass(30 * time.Second)
					id := r.set(protocol.LimitName("export", workers), 5*time.Minute)
					pass(30 * time.Second)
					sound.Store(&traffic{rate: 10, run: 100 * ms})
					pass(30 * time.Second)
					r.wantStatus(id, protocol.OnTrial)
				})
			})
		}
	}
}

func TestALimitOnTrialIsUndoneIfOthersSuffer(t *testing.T) {
	for _, where := range []string{"the same pool", "another pool"} {
		t.Run(where, func(t *testing.T) {
			withRig(t, pool.Fixed(20, 40), func(r *rig) {
				victim := r
				if where == "another pool" {
					victim = r.neighbour("front", pool.Fixed(20, 40))
				}
				r.load(1, traffic{name: "warm-cache", rate: 100, run: 100 * ms})
				orders := victim.load(2, traffic{name: "order", rate: 40, run: 100 * ms})
				pass(30 * time.Second)
				id := r.set(protocol.LimitName("warm-cache", 1), 5*time.Minute)
				orders.Store(&traffic{rate: 40, run: 100 * ms, failing: 0.6})
				pass(20 * time.Second)
				r.wantStatus(id, protocol.Undone)
				r.wantLimits(nil)
			})
		})
	}
}

func TestALimitOnTrialIsUndoneIfItBlocksTheSubmitterOfOtherTasks(t *testing.T) {
	for sharedSubmitter, want := range map[bool]protocol.ChangeStatus{true: protocol.Undone, false: protocol.OnTrial} {
		withRig(t, pool.Config{CoreWorkers: 20, QueueCapacity: 40, Rejection: pool.Block}, func(r *rig) {
			submit := func(names ...string) {
				for ; r.Context().Err() == nil; time.Sleep(20 * ms) {
					for _, name := range names {
						_ = r.pool.Execute(r.Context(), func(context.Context) error { time.Sleep(100 * ms); return nil }, pool.Named(name)) // it fails only at the end
					}
				}
			}
			var submitters sync.WaitGroup
			r.Cleanup(submitters.Wait)
			if sharedSubmitter {
				submitters.Go(func() { submit("export", "order") })
			} else {
				submitters.Go(func() { submit("export") })
				submitters.Go(func() { submit("order") })
			}
			pass(30 * time.Second)
			id := r.set(protocol.LimitName("export", 1), 5*time.Minute)
			pass(30 * time.Second)
			r.wantStatus(id, want)
		})
	}
}

func TestALimitThatMakesALosslessPoolRefuseNeedsConfirmation(t *testing.T) {
	withRig(t, pool.Fixed(4, pool.Unbounded), func(r *rig) {
		r.hold(1, atGate, pool.Named("export"))
		r.do(setting(protocol.LimitName("export", 1)))
		reply := r.refused(setting(protocol.LimitName("export", 0)), protocol.CodeUnconfirmed)
		if !strings.Contains(reply.Warning, `refuse "export" tasks`) {
			r.Errorf("the warning is %q", reply.Warning)
		}
		r.wantLimits(map[string]int{"export": 1})
	})
}

func TestTaskNamesAreMatchedAsPoolNamesAre(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		for _, name := range []string{"Send mail", "", "bad\xff"} {
			r.hold(1, atGate, pool.Named(name))
		}
		for _, typed := range []string{" send  MAIL ", "(unnamed)", r.shown("orders").Tasks[2].Name} {
			r.set(protocol.LimitName(typed, 1), 0)
		}
		r.wantLimits(map[string]int{"Send mail": 1, "": 1, "bad\xff": 1})
		for _, cmd := range []protocol.Command{setting(protocol.LimitName("mail", 1)), {Op: protocol.OpCancelTasks, Name: "mail"}} {
			if reason := r.refused(cmd, protocol.CodeNotFound).Refusal.Reason; !strings.Contains(reason, `did you mean "Send mail"`) {
				r.Errorf("%s: %s", cmd.Op, reason)
			}
		}
	})
}

func TestWhatAPoolWouldNotDoIsRefused(t *testing.T) {
	withRig(t, pool.Single(10), func(r *rig) {
		r.hold(1, atGate, pool.Named("export"))
		preview := setting(protocol.LimitName("export", 1))
		preview.Preview = true
		r.refused(preview, protocol.CodeInvalid)
		ended, cancel := context.WithCancel(r.Context())
		cancel()
		_ = r.pool.Shutdown(ended) // it goes on draining
		r.refused(setting(pause), protocol.CodeInvalid)
	})
	withRig(t, pool.Fixed(1, 1), func(r *rig) { r.refused(setting(pause), protocol.CodeLocked) }, func(c *Config) {
		c.Locked = func(string) []protocol.SettingKey { return []protocol.SettingKey{protocol.SettingPaused} }
	})
}

func TestCancellingByNameAndAgeSaysHowMany(t *testing.T) {
	withRig(t, pool.Fixed(8, 10), func(r *rig) {
		r.hold(3, atGate, pool.Named("export"))
		r.hold(1, atGate, pool.Named("mail"))
		pass(time.Minute)
		r.hold(2, atGate, pool.Named("export"))
		cmd := protocol.Command{Op: protocol.OpCancelTasks, Name: "Export", OlderThan: 10 * time.Second}
		for _, cmd.Preview = range []bool{true, false} {
			if reply := r.do(cmd); reply.Cancelled != 3 {
				r.Fatalf("preview %v: %d tasks, want 3", cmd.Preview, reply.Cancelled)
			}
			pass(time.Second)
		}
		again, log := r.do(cmd), r.events(isChange)
		if active := r.pool.Stats().Active; again.Cancelled != 0 || active != 3 || len(log) != 1 || log[0].String() != `cancel 3 "export" tasks older than 10 s` {
			r.Errorf("%d more were cancelled, %d run, and the log has %v", again.Cancelled, active, log)
		}
	})
}

func TestViewersSeeKeysPrioritiesAndWhatIsHeldBack(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		r.hold(3, atGate, pool.InOrder("acme"), pool.AtPriority(pool.Low))
		p := r.shown("orders")
		if !slices.Equal(p.Keys, []protocol.Key{{Key: "acme", Running: 1, Queued: 2, Weight: 4}}) || p.Held != 2 ||
			len(p.Priorities) != 1 || p.Priorities[0].Priority != "low" || p.Priorities[0].Queued != 2 {
			r.Errorf("keys %v, priorities %v, %d held", p.Keys, p.Priorities, p.Held)
		}
		r.hold(4, atGate)
		if pass(time.Second); r.shown("orders").Held != 0 {
			r.Error("tasks count as held back while every worker is busy")
		}
	})
}

// wantVerdictFor checks the verdict at each second of some time.
func (r *rig) wantVerdictFor(d time.Duration, want protocol.Verdict) (last protocol.Diagnosis) {
	r.Helper()
	for range d / time.Second {
		pass(time.Second)
		if last, _ = r.watch.Diagnosis("orders"); last.Verdict != want {
			r.Fatalf("the pool is %+v, want %s", last, want)
		}
	}
	return last
}

func TestAPausedPoolIsNeitherStuckNorHealthy(t *testing.T) {
	withRig(t, pool.Fixed(20, 100), func(r *rig) {
		r.load(1, traffic{rate: 20, run: 100 * ms})
		pass(20 * time.Second)
		release := r.hold(1, atGate)
		r.pool.Pause()
		r.wantVerdictFor(2*time.Minute, protocol.Paused)
		release()
		r.pool.Resume()
		r.wantVerdictFor(30*time.Second, protocol.Healthy)
		for _, e := range r.events(func(e protocol.Event) bool { return e.Change == nil }) {
			if e.Stacks != nil || e.Alert.Kind == protocol.AlertStall || e.Alert.Kind == protocol.AlertVerdict {
				r.Errorf("the log has %v", e)
			}
		}
	})
}

func TestAQueueThatOnlyALimitHoldsBackIsNotUndersized(t *testing.T) {
	configs := map[string]pool.Config{
		"refused": pool.Fixed(10, 50), "no queue": pool.Fixed(10, 0), "piling up": pool.Fixed(10, pool.Unbounded),
		"discarded": {CoreWorkers: 10, QueueCapacity: 50, Rejection: pool.DiscardOldest},
		"expired":   {CoreWorkers: 10, QueueCapacity: 500, MaxQueueWait: time.Second},
	}
	for name, config := range configs {
		for _, workers := range []int{0, 2} {
			t.Run(fmt.Sprint(name, workers), func(t *testing.T) {
				withRig(t, config, func(r *rig) {
					r.must(r.pool.LimitName("export", workers))
					r.load(1, traffic{name: "export", rate: 60, run: 200 * ms})
					r.load(2, traffic{name: "order", rate: 15, run: 100 * ms})
					if d := r.wantVerdictFor(time.Minute, protocol.Healthy); !strings.Contains(d.Summary, "limit") {
						r.Errorf("the summary hides the limit: %s", d.Summary)
					}
				})
			})
		}
	}
}

func TestAPoolThatIsTooSmallBesideALimitIsStillUndersized(t *testing.T) {
	withRig(t, pool.Fixed(10, 50), func(r *rig) {
		r.must(r.pool.LimitName("export", 2))
		r.load(1, traffic{name: "export", rate: 20, run: 200 * ms})
		r.load(2, traffic{name: "order", rate: 150, run: 100 * ms})
		pass(15 * time.Second)
		r.wantVerdictFor(10*time.Second, protocol.Undersized)
	})
}

func TestAQueueThatOnlyAnOrderHoldsBackIsNotUndersizedOrStuck(t *testing.T) {
	for _, run := range []time.Duration{200 * ms, 20 * time.Second} {
		withRig(t, pool.Fixed(10, 2000), func(r *rig) {
			for range 60 {
				for range 20 {
					r.must(r.pool.Execute(r.Context(), func(ctx context.Context) error { return work(ctx, run) }, pool.InOrder("acme"), pool.TiedToContext()))
				}
				r.wantVerdictFor(time.Second, protocol.Healthy)
			}
		})
	}
}
