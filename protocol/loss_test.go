package protocol_test

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestOnlyAWorseWayOfLosingTasksIsWarnedOf(t *testing.T) {
	const endless = protocol.Unbounded
	pool := func(workers, queue int, policy protocol.Rejection) protocol.Pool {
		return protocol.Pool{Settings: protocol.Settings{MaxWorkers: workers, QueueCapacity: queue, Rejection: policy}}
	}
	policy := func(r protocol.Rejection) protocol.Patch { return protocol.Patch{Rejection: &r} }
	wait, bound := protocol.Patch{MaxQueueWait: new(time.Second)}, protocol.Patch{QueueCapacity: new(5)}
	scheduler := pool(endless, endless, protocol.Abort)
	scheduler.Scheduler = true
	adapt := protocol.Patch{Adaptive: new(true)}
	adaptive := func(policy protocol.Rejection) protocol.Pool {
		return protocol.Pool{Settings: adapt.Apply(pool(4, 9, policy).Settings)}
	}
	for name, tt := range map[string]struct {
		pool  protocol.Pool
		patch protocol.Patch
		says  string
	}{
		"block to discard":                {pool(1, 9, protocol.Block), policy(protocol.Discard), "accept tasks and drop them"},
		"caller-runs to abort":            {pool(1, 9, protocol.CallerRuns), policy(protocol.Abort), "refuse tasks"},
		"abort to discard-oldest":         {pool(1, 9, protocol.Abort), policy(protocol.DiscardOldest), "runs every task that it accepts"},
		"a first wait limit":              {pool(1, endless, protocol.Block), wait, "have waited 1 s"},
		"a bound on the queue":            {pool(1, endless, protocol.Abort), bound, "with queue 5 it would refuse"},
		"a bound on the workers":          {pool(endless, 0, protocol.Abort), protocol.Patch{MaxWorkers: new(9)}, "refuse tasks"},
		"a bound on a scheduler's queue":  {scheduler, bound, "refuse tasks"},
		"a limit of 0":                    {pool(4, endless, protocol.Abort), protocol.LimitName("a", 0), `refuse "a" tasks`},
		"a limit with no queue":           {pool(endless, 0, protocol.Discard), protocol.LimitName("a", 2), `accept "a" tasks and drop them`},
		"a limit among endless workers":   {pool(endless, endless, protocol.Abort), protocol.LimitName("a", 2), `refuse "a" tasks`},
		"a pause with no queue":           {pool(endless, 0, protocol.Abort), protocol.Patch{Paused: new(true)}, "refuse tasks"},
		"adaptive with an endless queue":  {pool(4, endless, protocol.Abort), adapt, "loses no task, but with adaptive on it would drop queued tasks"},
		"adaptive where it refuses":       {pool(4, 9, protocol.Abort), adapt, "too late"},
		"abort in an adaptive pool":       {adaptive(protocol.Block), policy(protocol.Abort), "too late"},
		"discard in an adaptive pool":     {adaptive(protocol.Abort), policy(protocol.Discard), "drops only tasks that would be too late, but"},
		"adaptive where submitters block": {pool(4, 9, protocol.Block), adapt, ""},
		"adaptive where tasks vanish":     {pool(4, 9, protocol.Discard), adapt, ""},
		"a limit with an endless queue":   {pool(4, endless, protocol.Abort), protocol.LimitName("a", 1), ""},
		"a limit where submitters block":  {pool(4, 9, protocol.Block), protocol.LimitName("a", 0), ""},
		"a bound where submitters block":  {pool(1, endless, protocol.Block), bound, ""},
		"a policy that never applies":     {pool(1, endless, protocol.Abort), policy(protocol.Discard), ""},
		"a shorter queue":                 {pool(1, 9, protocol.Abort), bound, ""},
		"discard to abort":                {pool(1, 9, protocol.Discard), policy(protocol.Abort), ""},
		"a wait limit where tasks vanish": {pool(1, 9, protocol.Discard), wait, ""},
	} {
		if got := tt.pool.LossWarning(tt.patch); !strings.Contains(got, tt.says) || (got == "") != (tt.says == "") {
			t.Errorf("%s: warning = %q, want it to say %q", name, got, tt.says)
		}
	}
}
