package watch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestSetAppliesEverySettingAndLogsIt(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		old := convert.Settings(r.pool.Settings())
		want := protocol.Settings{
			CoreWorkers: 2, MaxWorkers: 9, QueueCapacity: 0, KeepAlive: time.Second, CoreTimeout: true,
			Growth: protocol.QueueFirst, Rejection: protocol.CallerRuns, MaxQueueWait: time.Minute, RenewalDelay: -1,
		}
		patch := protocol.Diff(old, want)
		patch.Rejection = new(protocol.Rejection(" Caller Runs"))
		reply := r.do(protocol.Command{ID: 7, Op: protocol.OpSet, Pool: " ORDERS ", Patch: patch, Confirm: true})
		if got := convert.Settings(r.pool.Settings()); got != want || *reply.Settings != want || reply.ID != 7 {
			r.Fatalf("pool has %+v and the reply is %+v, want %+v", got, reply, want)
		}
		if c := r.change(reply.Event.ID); c.Old != old || c.New != want || c.From != "tester" || c.Status != protocol.Applied {
			r.Errorf("logged %+v", c)
		}

		r.do(undo(reply.Event.ID))
		if got := convert.Settings(r.pool.Settings()); got != old {
			r.Errorf("after the undo: %+v, want %+v", got, old)
		}
		pass(time.Second)
		if n := len(r.events(isChange)); n != 2 {
			r.Errorf("%d changes are logged, want the set and its undo", n)
		}
	})
}

func TestBadCommandsAreRefusedWithTheirCause(t *testing.T) {
	set := func(p protocol.Patch) protocol.Command { return protocol.Command{Op: protocol.OpSet, Patch: p} }
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		for _, tt := range []struct {
			cmd  protocol.Command
			code protocol.Code
			says string
		}{
			{protocol.Command{Op: "explode"}, protocol.CodeInvalid, `"explode" is not a command`},
			{protocol.Command{Op: protocol.OpSet, Pool: "order", Patch: maxOf(8)}, protocol.CodeNotFound, `did you mean "orders"`},
			{set(protocol.Patch{}), protocol.CodeInvalid, "no setting"},
			{set(maxOf(3)), protocol.CodeInvalid, "below CoreWorkers"},
			{set(sizeOf(-1, 4)), protocol.CodeInvalid, `core -1 is negative: pool "orders" takes 0 to 64`},
			{set(sizeOf(0, 0)), protocol.CodeInvalid, "takes 1 to 64"},
			{set(maxOf(-5)), protocol.CodeInvalid, "takes 1 to 64"},
			{set(protocol.Patch{QueueCapacity: new(-1)}), protocol.CodeInvalid, "takes 0 to 10000"},
			{set(maxOf(math.MaxInt)), protocol.CodeLimit, "takes 1 to 64"},
			{set(maxOf(65)), protocol.CodeLimit, "max 65 is over the limit of 64"},
			{set(protocol.Patch{QueueCapacity: new(10_001)}), protocol.CodeLimit, "limit of 10000"},
			{set(protocol.Patch{QueueCapacity: new(protocol.Unbounded)}), protocol.CodeLimit, "queue unbounded"},
			{set(protocol.Patch{Growth: new(protocol.Growth("lazy"))}), protocol.CodeInvalid, "eager, queue-first"},
			{protocol.Command{Op: protocol.OpSet, Patch: maxOf(8), For: -1}, protocol.CodeInvalid, "cannot last"},
			{protocol.Command{Op: protocol.OpSet, Patch: maxOf(8), For: math.MaxInt64}, protocol.CodeLimit, "24 h"},
			{protocol.Command{Op: protocol.OpRenew, Preview: true}, protocol.CodeInvalid, "no preview"},
			{protocol.Command{Op: protocol.OpRenew, For: time.Minute}, protocol.CodeInvalid, "cannot be a trial"},
			{protocol.Command{Op: protocol.OpCancel}, protocol.CodeInvalid, "which task"},
			{protocol.Command{Op: protocol.OpCancel, Task: 9}, protocol.CodeNotFound, "not running task 9"},
			{undo(99), protocol.CodeNotFound, "no change 99"},
			{keep(0), protocol.CodeNotFound, "no change 0"},
		} {
			if reason := r.refused(tt.cmd, tt.code).Refusal.Reason; !strings.Contains(reason, tt.says) {
				r.Errorf("reason = %q, want it to say %q", reason, tt.says)
			}
		}
		if events := r.events(isChange); len(events) > 0 {
			r.Errorf("refusals were logged as changes: %v", events)
		}
	})
}

func TestLimitsStayAsRegistered(t *testing.T) {
	withRig(t, pool.Fixed(10, 10), func(r *rig) {
		r.set(maxOf(100), 0)
		r.refused(protocol.Command{Op: protocol.OpSet, Patch: maxOf(101)}, protocol.CodeLimit)

		// The application is not bound by them, and a viewer can still come down.
		r.must(r.pool.ResizePool(10, 500))
		r.refused(protocol.Command{Op: protocol.OpSet, Patch: sizeOf(500, 500)}, protocol.CodeLimit)
		r.do(undo(r.set(maxOf(300), 0)))
		r.wantSize(10, 500)
	})
}

func TestDroppingQueuedTasksNeedsConfirmation(t *testing.T) {
	withRig(t, pool.Fixed(1, 10), func(r *rig) {
		r.hold(4, atGate)
		pass(time.Second)
		r.hold(2, atGate)
		cmd := protocol.Command{Op: protocol.OpSet, Patch: protocol.Patch{MaxQueueWait: new(500 * time.Millisecond)}}

		if reply := r.refused(cmd, protocol.CodeUnconfirmed); reply.Drops != 3 {
			r.Errorf("the refusal says %d drops, want 3", reply.Drops)
		}
		cmd.Preview = true
		reply := r.do(cmd)
		if reply.Drops != 3 || reply.Settings.MaxQueueWait == 0 || reply.Event != nil || r.pool.Settings().MaxQueueWait != 0 {
			r.Errorf("preview = %+v, and the pool has %+v", reply, r.pool.Settings())
		}
		r.do(protocol.Command{Op: protocol.OpSet, Patch: protocol.Patch{QueueCapacity: new(1)}}) // drops nothing

		cmd.Preview, cmd.Confirm = false, true
		r.do(cmd)
		pass(200 * time.Millisecond)
		if s := r.pool.Stats(); s.Expired != 3 || s.Queued != 2 {
			r.Errorf("%d expired and %d are queued, want 3 and 2", s.Expired, s.Queued)
		}

		off := r.set(protocol.Patch{MaxQueueWait: new(time.Duration(0))}, 0)
		pass(time.Second)
		if reply := r.refused(undo(off), protocol.CodeUnconfirmed); reply.Drops != 2 {
			r.Errorf("the undo would drop %d, want 2", reply.Drops)
		}
	})
}

func TestAFrameFollowsAChangePromptly(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		sub := r.subscribe()
		pass(260 * time.Millisecond)
		r.lastFrame(sub)
		r.set(maxOf(8), 0)
		pass(promptDelay)
		if f := r.lastFrame(sub); f == nil || f.Pools[0].Settings.MaxWorkers != 8 {
			r.Errorf("%v after the change the frame is %+v", promptDelay, f)
		}

		r.set(maxOf(9), 0)
		if got := r.lastFrame(r.subscribe()).Pools[0].Settings.MaxWorkers; got != 9 {
			r.Errorf("a viewer who comes at once sees max %d, want 9", got)
		}
	})
}

func TestTheApplicationsOwnChangesAreLogged(t *testing.T) {
	withRig(t, pool.Config{CoreWorkers: 3, Prestart: true}, func(r *rig) {
		r.must(r.pool.ResizePool(3, 6))
		pass(time.Second)
		_, err := r.pool.ContextStopping()
		r.must(err)
		pass(10 * time.Second)
		r.do(protocol.Command{Op: protocol.OpRenew})
		pass(10 * time.Second)

		var got []string
		for _, e := range r.events(isChange) {
			got = append(got, fmt.Sprintf("%v by %s", e, e.Change.From))
		}
		want := "max 3 → 6 by application; renew workers by application; renew workers by tester"
		if strings.Join(got, "; ") != want || r.pool.Stats().Renewed != 6 {
			r.Errorf("log = %q with %d renewed, want %q with 6", got, r.pool.Stats().Renewed, want)
		}
	})
}

func TestCommandsOnAPoolThatHasShutDown(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		trial := r.set(maxOf(8), time.Minute)
		r.must(r.pool.Shutdown(r.Context()))
		for _, cmd := range []protocol.Command{{Op: protocol.OpRenew}, {Op: protocol.OpSet, Patch: maxOf(9)}, {Op: protocol.OpSet, Patch: maxOf(9), Preview: true}} {
			if reason := r.refused(cmd, protocol.CodeInvalid).Refusal.Reason; !strings.Contains(reason, "shut down") {
				r.Errorf("%s: reason = %q", cmd.Op, reason)
			}
		}
		pass(time.Minute)
		r.wantStatus(trial, protocol.Superseded)
	})
}

func atOtherGate(ctx context.Context, gate <-chan struct{}) error {
	go func() { _ = atGate(ctx, gate) }() // has the worker's labels, and is no worker
	<-ctx.Done()
	return ctx.Err()
}

func TestWorkersAreGroupedByStackAndCanBeCancelled(t *testing.T) {
	withRig(t, pool.Config{CoreWorkers: 6, Prestart: true}, func(r *rig) {
		r.hold(2, atOtherGate, pool.Named("charge"))
		pass(time.Second)
		r.hold(3, atGate, pool.Named("mail"))

		look := r.do(protocol.Command{Op: protocol.OpWorkers}).Workers
		var groups []string
		for _, s := range look.Stacks {
			top := s.Calls[0]
			if s.Idle {
				groups = append(groups, fmt.Sprintf("%d idle", s.Count))
			} else if strings.HasSuffix(top.File, "_test.go") && top.Line > 0 && len(s.Workers) == s.Count {
				groups = append(groups, fmt.Sprintf("%d %s", s.Count, top.Func[strings.LastIndex(top.Func, ".")+1:]))
			}
		}
		if got, want := strings.Join(groups, ", "), "3 atGate, 2 atOtherGate, 1 idle"; got != want {
			r.Errorf("stacks = %s, want %s", got, want)
		}
		longest := look.Workers[0]
		if len(look.Workers) != 6 || longest.Task != "charge" || longest.Running != time.Second {
			r.Fatalf("workers = %+v", look.Workers)
		}

		reply := r.do(protocol.Command{Op: protocol.OpCancel, Task: longest.TaskID})
		synctest.Wait()
		if s := r.pool.Stats(); s.Interrupted != 1 || s.Active != 4 || !strings.Contains(reply.Event.String(), "charge") {
			r.Errorf("after %q: %d interrupted, %d active", reply.Event, s.Interrupted, s.Active)
		}
		r.refused(protocol.Command{Op: protocol.OpCancel, Task: longest.TaskID}, protocol.CodeNotFound)
		r.refused(undo(reply.Event.ID), protocol.CodeInvalid)
	})
}

func TestAnErrorHookMayCallTheAgent(t *testing.T) {
	var r *rig
	removed := make(chan bool, 10)
	r = newRig(t, pool.Config{CoreWorkers: 1, QueueCapacity: 10, OnError: func(err error) {
		if errors.Is(err, pool.ErrExpired) {
			removed <- r.watch.Remove("orders")
		}
	}})
	for range 5 {
		r.must(r.pool.Execute(t.Context(), func(ctx context.Context) error { return atGate(ctx, nil) }))
	}
	// The new workers find expired tasks, which Update reports before it returns.
	r.set(protocol.Patch{MaxWorkers: new(4), MaxQueueWait: new(time.Nanosecond)}, 0)
	<-removed
	r.wantSize(1, 4)
}

func TestAnErrorHookMayChangeThePoolAndHang(t *testing.T) {
	var r *rig
	gate := make(chan struct{})
	defer close(gate)
	r = newRig(t, pool.Config{CoreWorkers: 1, QueueCapacity: 10, OnError: func(error) {
		_ = r.pool.ResizeQueue(20)
		<-gate
	}})
	for range 5 {
		r.must(r.pool.Execute(t.Context(), func(ctx context.Context) error { return atGate(ctx, nil) }))
	}
	r.set(protocol.Patch{MaxWorkers: new(4), MaxQueueWait: new(time.Nanosecond)}, 0)
	r.wantSize(1, 4)
}

func FuzzCommand(f *testing.F) {
	for _, seed := range []string{
		`{"v":1,"id":1,"op":"set","pool":"orders","patch":{"coreWorkers":8,"maxWorkers":16},"for":1000000000}`,
		`{"v":1,"id":2,"op":"set","pool":" Orders","patch":{"queueCapacity":0,"keepAlive":1,"coreTimeout":true,"growth":"queue-first","rejection":"block","maxQueueWait":5,"renewalDelay":-1},"confirm":true}`,
		`{"v":1,"op":"set","pool":"orders","patch":{"keepAlive":9223372036854775807,"maxQueueWait":9223372036854775807,"renewalDelay":9223372036854775807},"preview":false}`,
		`{"v":1,"op":"undo","change":1}`, `{"v":1,"op":"keep","change":1}`, `{"v":1,"op":"renew","pool":"orders"}`,
		`{"v":1,"op":"cancel","pool":"orders","task":1}`, `{"v":1,"op":"workers","pool":"orders"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cmd, err := wire.DecodeCommand(data)
		if err != nil {
			return
		}
		withRig(t, pool.Fixed(2, 10), func(r *rig) {
			r.hold(5, atGate)
			r.set(maxOf(3), time.Second)
			before := r.pool.Settings()
			reply := r.watch.Do(r.Context(), cmd, "fuzzer")
			after := r.pool.Settings()
			if (reply.Refusal != nil || cmd.Preview) && after != before || after.MaxWorkers > 64 || after.QueueCapacity > 10_000 {
				r.Errorf("settings went from %+v to %+v with the reply %+v", before, after, reply)
			}
			if _, err := wire.Encode(protocol.Message{Reply: &reply}); err != nil || reply.ID != cmd.ID {
				r.Errorf("reply %+v: %v", reply, err)
			}
			pass(2 * time.Second)
		})
	})
}
