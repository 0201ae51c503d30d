package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func setTo(p protocol.Patch) protocol.Command { return protocol.Command{Op: protocol.OpSet, Patch: p} }

func policyOf(r protocol.Rejection) protocol.Patch { return protocol.Patch{Rejection: &r} }

func TestMakingALosslessPoolLossyNeedsConfirmation(t *testing.T) {
	blocking := pool.Single(10)
	blocking.Rejection = pool.Block
	endless := pool.Fixed(1, pool.Unbounded)
	for name, tt := range map[string]struct {
		pool    pool.Config
		command func(*rig) protocol.Command
	}{
		"a policy":       {blocking, func(*rig) protocol.Command { return setTo(policyOf(" Discard")) }},
		"a wait limit":   {blocking, func(*rig) protocol.Command { return setTo(protocol.Patch{MaxQueueWait: new(time.Hour)}) }},
		"a bound":        {endless, func(*rig) protocol.Command { return setTo(protocol.Patch{QueueCapacity: new(1000)}) }},
		"an undo":        {pool.Fixed(1, 10), func(r *rig) protocol.Command { return undo(r.set(policyOf(protocol.Block), 0)) }},
		"an undo undone": {blocking, func(r *rig) protocol.Command { return undo(r.do(undo(r.set(policyOf(protocol.Discard), 0))).Event.ID) }},
		"a bound after a policy that did not apply": {endless, func(r *rig) protocol.Command {
			r.do(setTo(policyOf(protocol.Discard)))
			return setTo(protocol.Patch{QueueCapacity: new(1000)})
		}},
		"a bound that is harmless only while a trial lasts": {endless, func(r *rig) protocol.Command {
			r.set(policyOf(protocol.Block), time.Minute)
			return setTo(protocol.Patch{QueueCapacity: new(1000)})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, tt.pool, func(r *rig) {
				cmd := tt.command(r)
				before := r.pool.Settings()
				refused := r.refused(cmd, protocol.CodeUnconfirmed)
				cmd.Preview = true
				if warning := r.do(cmd).Warning; warning == "" || warning != refused.Warning || !strings.Contains(refused.Refusal.Reason, warning) {
					r.Errorf("the preview warns %q, and the refusal is %+v", warning, refused)
				}
				cmd.Preview, cmd.Confirm = false, true
				if r.do(cmd); r.pool.Settings() == before {
					r.Error("the confirmed change was not made")
				}
			})
		})
	}
}

func TestATrialEndsThoughThePoolThenLosesTasksAgain(t *testing.T) {
	withRig(t, pool.Fixed(1, 10), func(r *rig) {
		trial := r.set(policyOf(protocol.Block), time.Minute)
		pass(time.Minute)
		r.wantStatus(trial, protocol.Undone)
	})
}

func TestALockedSettingIsTheApplicationsAlone(t *testing.T) {
	lock := func(c *Config) {
		c.Locked = func(string) []protocol.SettingKey {
			return []protocol.SettingKey{protocol.SettingRejection, protocol.SettingQueue}
		}
	}
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		cmd := setTo(policyOf(protocol.Discard).With(maxOf(8)))
		cmd.Confirm = true
		if reason := r.refused(cmd, protocol.CodeLocked).Refusal.Reason; !strings.Contains(reason, "rejection") {
			r.Errorf("reason = %q", reason)
		}
		r.do(setTo(policyOf("ABORT").With(maxOf(8)))) // as a form sends it

		r.must(r.pool.ResizeQueue(20))
		pass(time.Second)
		changes := r.events(isChange)
		r.refused(undo(changes[len(changes)-1].ID), protocol.CodeLocked)
		if locked := r.shown("orders").Locked; len(locked) != 2 {
			r.Errorf("viewers are told of the locks %v", locked)
		}
	}, lock)
}

func TestAnOrderedPoolsLimitIsOneWorker(t *testing.T) {
	withRig(t, pool.Single(10), func(r *rig) {
		reason := r.refused(setTo(maxOf(1<<30)), protocol.CodeInvalid).Refusal.Reason
		if limit := r.shown("orders").Limits.MaxWorkers; limit != 1 || !strings.Contains(reason, "one worker") {
			r.Errorf("the limit is %d, and the reason %q", limit, reason)
		}
	})
}

func TestEveryCommandHasAHandler(t *testing.T) {
	for _, command := range protocol.AllOps() {
		if handlers[command.Op].run == nil {
			t.Errorf("%s has none", command.Op)
		}
	}
}
