package ctl_test

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestErrorsComeWithTheirCountsAndTheLatestPanic(t *testing.T) {
	a := steady(t)
	run(t, "errors orders").exits(0).prints("No task has failed.")
	a.Step(func(f *protocol.Frame) {
		p := &f.Pools[0]
		p.Failed, p.Panicked = 10, 2
		p.Tasks = []protocol.Task{{Name: "pay", Outcomes: protocol.Outcomes{Failed: 10, Panicked: 2}}}
		p.Errors = []protocol.ErrorCount{{ID: 1, Task: "pay", Text: "order … not found", Count: 7, Estimated: true, Last: f.Time}}
		p.Panic = &protocol.Panic{Time: f.Time, Task: "pay", Text: "panic: oops", Calls: []protocol.Call{{Func: "main.pay", File: "pay.go", Line: 12}}, Omitted: 3}
	})
	run(t, "errors orders").exits(0).prints(
		"pay ~7 70% ", "order … not found", "pay 3 30% ", "(rare errors", "The latest of 2 panics: pay on ", "panic: oops", "main.pay pay.go:12", "and 3 outer calls")
}

func TestTimesShowAMixAsTwoBands(t *testing.T) {
	isolate(t)
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	for range 8 {
		a.Step(func(f *protocol.Frame) {
			p := &f.Pools[0]
			agenttest.NamedWork(p, "read", 9, time.Millisecond, 5*time.Millisecond)
			agenttest.NamedWork(p, "read", 1, time.Millisecond, 800*time.Millisecond)
			quick, slow := protocol.BucketOf(5*time.Millisecond), protocol.BucketOf(800*time.Millisecond)
			p.Tasks[0].Recent.Run = protocol.Ranks{P50: quick, P95: slow, P99: slow}
		})
	}
	t.Setenv("LIFEGUARD_ADDR", a.Addr())
	t.Setenv("LIFEGUARD_TOKEN", agenttest.Token)
	times := run(t, "times orders").exits(0)
	times.prints("█ 90%", "▒ 10%", "read – – – 5.2 ms 793 ms 793 ms")
	_, runs, _ := strings.Cut(times.out.String(), "Run time")
	if bands := strings.Count(runs, "%\n"); bands != 2 {
		t.Errorf("%d bands in %s", bands, runs)
	}
}
