package ctl_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/pool"
)

func running(p *pool.Pool) (n int) {
	for _, task := range p.Stats().Tasks {
		n += task.Running
	}
	return n
}

func occupy(t *testing.T, p *pool.Pool, n int, name string) {
	t.Helper()
	before := running(p)
	hold(t, p, n, name)
	eventually(t, "the tasks to start", func() bool { return running(p) == before+n })
}

func wantLimits(t *testing.T, p *pool.Pool, want map[string]int) {
	t.Helper()
	if got := p.NameLimits(); !maps.Equal(got, want) {
		t.Errorf("the limits are %v, want %v", got, want)
	}
}

func TestANameIsLimitedAndLifted(t *testing.T) {
	_, p := shop(t)
	occupy(t, p, 1, "Big export")
	occupy(t, p, 1, "mail")
	run(t, "limit orders", " big  EXPORT", "2", "--for", "1h").exits(0).prints(`limit of "Big export" off → 2`, "on trial")
	run(t, "limit orders mail 1").exits(0)
	run(t, "tasks orders").exits(0).prints("LIMIT")
	run(t, "undo orders").exits(0).prints(`limit of "mail" 1 → off`)
	run(t, "keep orders").exits(0).prints("Big export")
	wantLimits(t, p, map[string]int{"Big export": 2})
	run(t, "limit orders", "Big export", "OFF").exits(0)
	run(t, "limit orders later 3 --unseen").exits(0)
	run(t, "set orders --limit mail=1 --limit later=4").exits(0)
	wantLimits(t, p, map[string]int{"mail": 1, "later": 4})
}

func TestBadLimitsAndCancelsNameTheirCause(t *testing.T) {
	_, p := shop(t)
	occupy(t, p, 1, "export")
	run(t, "limit orders nothing 1").exits(1).says(`no task is named "nothing"; choose from "export"`)
	run(t, "cancel orders --name exp").exits(1).says(`did you mean "export"`)
	run(t, "limit orders", "", "1").exits(2).says("the task name is empty")
	for line, reason := range map[string]string{
		"limit orders export":                        "argument is missing",
		"limit orders export -1":                     "0 or more workers, or off",
		"limit orders export some":                   "0 or more workers, or off",
		"cancel orders --older-than 5s":              "--name",
		"cancel orders 7 --name export":              "not both",
		"cancel orders --name export --older-than 5": "has no unit",
	} {
		run(t, line).exits(2).says(reason)
	}
	wantLimits(t, p, nil)
}

func TestAFleetIsLimitedPausedAndCancelledTogether(t *testing.T) {
	_, pools := fleet(t)
	occupy(t, pools[0], 2, "export")
	occupy(t, pools[1], 1, "export") // the third has never seen the name
	eventually(t, "a frame with the name", func() bool { return strings.Contains(run(t, "tasks orders").out.String(), "export") })
	run(t, "limit orders Export 2").exits(0).prints("applied to 3 of 3")
	run(t, "pause orders").exits(0).prints("pause off → on", "applied to 3 of 3")
	for _, p := range pools {
		if wantLimits(t, p, map[string]int{"export": 2}); !p.Paused() {
			t.Error("a pool is not paused")
		}
	}
	run(t, "cancel orders --name export --older-than 1h").exits(0).prints(`cancelled 0 "export" tasks older than 1 h on 3 of 3`)
	run(t, "cancel orders --name export --dry-run").exits(0).prints(`would cancel 3 "export" tasks on 3 of 3`)
	run(t, "cancel orders --name export").exits(0).prints(`cancelled 3 "export" tasks on 3 of 3`)
	if run(t, "resume orders").exits(0); pools[2].Paused() {
		t.Error("the pool is still paused")
	}
}

func TestAFleetsKeysAndPrioritiesAddUp(t *testing.T) {
	_, pools := fleet(t)
	for i, p := range pools {
		p.Pause()
		check(t, p.Execute(context.Background(), waitForCancel, pool.Key("acme\x1b[2J"), pool.AtPriority(pool.Priority(i-1))))
	}
	check(t, pools[0].Execute(context.Background(), waitForCancel))
	eventually(t, "the keys", func() bool { return strings.Contains(run(t, "stats orders").out.String(), "4 queued") })
	run(t, "tasks orders").exits(0).prints("acme�[2J 0% 0 3 (no key) 0% 0 1", "P99 high 1 ", " normal 2 ", " low 1 ")
}

func TestAnOldAgentIsNotSentWhatItCannotDo(t *testing.T) {
	isolate(t)
	old := agenttest.Pool("orders", 4, 4, 10)
	old.Revision = 0
	a := agenttest.Start(t, old)
	for _, line := range []string{"pause orders", "resume orders --dry-run", "limit orders export 1 --yes", "cancel orders --name export"} {
		run(t, line, "--token", agenttest.Token, "--addr", a.Addr()).exits(1).says("its agent is too old")
	}
	if sent := a.Commands(); len(sent) > 0 {
		t.Errorf("the agent got %+v", sent)
	}
}

func TestAPausedPoolIsDiagnosedBeforeHealthyOnes(t *testing.T) {
	isolate(t)
	mail := newPool(t, "mail", pool.Fixed(1, 1))
	mail.Pause()
	serve(t, agent.Config{}, newPool(t, "billing", pool.Fixed(1, 1)), mail)
	if out := run(t, "diagnose").exits(0).out.String(); !strings.HasPrefix(out, "paused (mail)") {
		t.Errorf("got:\n%s", out)
	}
}
