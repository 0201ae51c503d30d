package ctl_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestResize(t *testing.T) {
	_, p := shop(t)
	run(t, "resize orders --core 8 --max 16").exits(0).prints("orders: core 2 → 8, max 4 → 16")
	run(t, "stats").exits(0).prints(" 8 16 0/10 ")
	wantSizes(t, p, 8, 16, 10)
	run(t, "resize orders --max 12").exits(0)
	run(t, "resize --core=0", " ORDERS ").exits(0)
	run(t, "resize-queue orders 1,000").exits(0).prints("queue 10 → 1000")
	run(t, "resize-queue orders 5 --dry-run").exits(0).prints("queue 1000 → 5", "nothing was changed")
	wantSizes(t, p, 0, 12, 1000)
}

func TestBadChangesAreRefusedWithTheirReason(t *testing.T) {
	_, p := shop(t)
	before := p.Settings()
	for _, tt := range []struct {
		line   string
		status int
		reason string
	}{
		{"resize orders --core 9 --max 3", 1, "(3) is below"},
		{"resize orders --core 9", 1, "(4) is below"},
		{"resize orders --core 0 --max 0", 1, "0"},
		{"resize orders --max 100000", 1, "64"},
		{"resize orders --max -1", 2, "give 1 to 64"},
		{"resize orders --max 2.5", 2, "not a whole number"},
		{"resize orders --max 99999999999999999999", 2, "give 1 to 64"},
		{"resize orders", 2, "--core, --max"},
		{"resize orders 8", 2, "one argument too many"},
		{"resize orders --max 8 --for 5", 2, "has no unit"},
		{"resize orders --max 8 --for 0s", 2, "above 0"},
		{"resize order --max 8", 1, `did you mean "orders"`},
		{"resize orders --max 8 --token view-token", 1, "view"},
		{"resize-queue orders -5", 2, "-5 is out of range; give 0 to 10000"},
		{"history orders --rows -5", 2, "--rows: give a whole number"},
		{"resize-queue orders -- -5", 2, "give 0 to 10000"},
		{"resize-queue orders", 2, "argument is missing"},
		{"resize-queue orders unbounded", 1, "10000"},
		{"set orders --queue 50 --core 9", 1, "is below"},
		{"set orders --growth sideways", 2, "eager or queue-first"},
		{"set orders --max-queue-wait -1s", 2, "negative"},
		{"undo orders", 1, "no change to undo"},
		{"keep 7", 1, "no change 7"},
		{"cancel orders first", 2, "not a task ID"},
		{"cancel orders 999", 1, "999"},
		{"diagnose orders --apply", 1, "no setting is advised"},
		{"diagnose --apply", 2, "needs the name of a pool"},
	} {
		run(t, tt.line).exits(tt.status).says(tt.reason)
	}
	if after := p.Settings(); after != before {
		t.Errorf("the settings went from %+v to %+v", before, after)
	}
}

type report struct {
	OK      bool
	Results []struct {
		OK          bool
		Code, Error string
		Settings    protocol.Settings
		Change      uint64
	}
}

func TestChangesAsJSON(t *testing.T) {
	shop(t)
	if r := decode[report](run(t, "resize orders --max 9 --json").exits(0)); !r.OK || r.Results[0].Settings.MaxWorkers != 9 {
		t.Errorf("got %+v", r)
	}
	if r := decode[report](run(t, "resize orders --max 1 --json").exits(1).says("is below")); r.OK || r.Results[0].Code != "invalid" {
		t.Errorf("got %+v", r)
	}
}

func TestSetReachesEverySetting(t *testing.T) {
	_, p := shop(t)
	run(t, "set orders --core 1 --max 3 --queue 7 --keep-alive 2m --core-timeout on --growth Queue-First"+
		" --rejection caller-runs --max-queue-wait 500ms --renewal-delay 3s --yes").exits(0)
	want := pool.Settings{
		CoreWorkers: 1, MaxWorkers: 3, QueueCapacity: 7, KeepAlive: 2 * time.Minute, CoreTimeout: true,
		Growth: pool.QueueFirst, Rejection: pool.CallerRuns, MaxQueueWait: 500 * time.Millisecond, RenewalDelay: 3 * time.Second,
	}
	if got := p.Settings(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// backlog fills p's 4 workers, and lets 3 tasks wait for longer than 1 ms.
func backlog(t *testing.T, p *pool.Pool) {
	hold(t, p, 7, "held")
	eventually(t, "the tasks to age", func() bool { s := p.Stats(); return s.Queued == 3 && s.OldestQueued > 200*time.Millisecond })
}

func TestDroppingTasksNeedsYes(t *testing.T) {
	_, p := shop(t)
	backlog(t, p)
	run(t, "set orders --max-queue-wait 1ms").exits(1).says("drop 3", "--yes")
	if s := p.Stats(); s.Queued != 3 || p.Settings().MaxQueueWait != 0 {
		t.Fatalf("without --yes, %d are queued and the settings are %+v", s.Queued, p.Settings())
	}
	run(t, "set orders --max-queue-wait 1ms --yes").exits(0).prints("drops 3 queued tasks")
	eventually(t, "the drop", func() bool { return p.Stats().Expired == 3 })
}

func TestTrialsAreKeptAndUndone(t *testing.T) {
	_, p := shop(t)
	run(t, "resize orders --max 8 --for 1h").exits(0).prints("on trial for 1 h")
	run(t, "changes").exits(0).prints("max 4 → 8", "on trial", "lifeguardctl")
	run(t, "keep orders").exits(0).prints("kept max 4 → 8")
	run(t, "keep orders").exits(1).says("no change on trial")
	queue := decode[report](run(t, "resize-queue orders 20 --json")).Results[0].Change
	run(t, "resize orders --core 3").exits(0)
	run(t, "undo", fmt.Sprint(queue)).exits(0).prints("queue 20 → 10")
	wantSizes(t, p, 3, 8, 10)
	run(t, "undo orders").exits(0)
	run(t, "undo orders").exits(0)
	wantSizes(t, p, 2, 4, 10)

	run(t, "resize orders --max 6 --for 1s").exits(0)
	eventually(t, "the trial to end", func() bool { return p.Settings().MaxWorkers == 4 })
}

func TestADryRunIsRefusedLikeTheRealThing(t *testing.T) {
	shop(t)
	overtaken := fmt.Sprint(decode[report](run(t, "resize orders --max 8 --for 1h --json")).Results[0].Change)
	run(t, "keep orders --dry-run").exits(0).prints("keep change " + overtaken)
	run(t, "undo orders --dry-run").exits(0).prints("undo change " + overtaken)
	run(t, "changes").exits(0).prints("on trial")
	run(t, "resize orders --max 9").exits(0)
	run(t, "keep --dry-run", overtaken).exits(1).says("overtaken")
	run(t, "undo --dry-run", overtaken).exits(1).says("overtaken")
}

func TestRenewFollowsToTheEnd(t *testing.T) {
	_, p := shop(t)
	run(t, "renew orders --wait 1m").exits(0).prints("renew workers").says("All workers are renewed")
	if got := p.Stats().Renewed; got != 2 {
		t.Errorf("%d workers were renewed, want 2", got)
	}
	occupy(t, p, 1, "held")
	run(t, "renew orders --no-wait").exits(0)
	run(t, "renew orders --wait 100ms").exits(1).says("has not ended")
	run(t, "set orders --renewal-delay off").exits(0)
	run(t, "renew orders").exits(1).says("off")
}

func TestAdviceIsShownAndApplied(t *testing.T) {
	isolate(t)
	sick := agenttest.Pool("orders", 4, 4, 10)
	sick.Diagnosis = protocol.Diagnosis{Verdict: protocol.Undersized, Summary: "All busy.", Advice: "Grow.", Fix: protocol.Patch{MaxWorkers: new(9)}}
	a := agenttest.Start(t, agenttest.Pool("mail", 1, 1, 1), sick)
	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	for line, want := range map[string]string{"diagnose orders": "undersized", "diagnose mail": "healthy", "diagnose": "undersized"} {
		var first string
		if _, err := fmt.Sscan(run(t, line).exits(0).out.String(), &first); err != nil || first != want {
			t.Errorf("%s: the first word is %q, want %q", line, first, want)
		}
	}
	if d := decode[protocol.Diagnosis](run(t, "diagnose orders --json")); d.Verdict != protocol.Undersized || *d.Fix.MaxWorkers != 9 {
		t.Errorf("got %+v", d)
	}
	run(t, "diagnose orders --apply --for 2m").exits(0).prints("All busy.", "Grow.", "max 4 → 9")
	if sent := a.Commands(); len(sent) != 1 || sent[0].For != 2*time.Minute || sent[0].Confirm {
		t.Errorf("sent %+v", sent)
	}
}

func TestAnUnansweredChangeIsNotCalledDone(t *testing.T) {
	isolate(t)
	a := agenttest.Start(t, agenttest.Pool("orders", 4, 4, 10))
	a.Script(agenttest.Drop)
	i := run(t, "resize orders --max 16 --token", agenttest.Token, "--addr", a.Addr()).exits(1).says("may or may not")
	if out := i.out.String(); out != "" {
		t.Errorf("printed %q", out)
	}
}

func TestMakingAPoolLossyNeedsYes(t *testing.T) {
	_, p := shop(t)
	run(t, "set orders --adaptive on").exits(1).says("too late", "--yes")
	run(t, "set orders --rejection discard --dry-run").exits(0).prints("drop them")
	run(t, "set orders --rejection discard").exits(1).says("drop them", "--yes")
	if got := p.Settings().Rejection; got != pool.Abort {
		t.Fatalf("without --yes, the policy is %v", got)
	}
	run(t, "set orders --rejection discard --yes").exits(0).prints("abort → discard")
}
