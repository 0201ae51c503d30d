package gui

import (
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestTheTasksTabHasPercentilesErrorsAndThePanic(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	a.Backfill(40, func(f *protocol.Frame) {
		p, quick, slow := &f.Pools[0], protocol.BucketOf(5*time.Millisecond), protocol.BucketOf(800*time.Millisecond)
		agenttest.NamedWork(p, "pay", 9, time.Millisecond, 5*time.Millisecond)
		p.Failed, p.Panicked = p.Failed+2, 1
		p.Tasks[0].Failed, p.Tasks[0].Recent.Run = p.Failed, protocol.Ranks{P50: quick, P95: slow, P99: slow}
		p.Errors = []protocol.ErrorCount{{ID: 1, Task: "pay", Text: "order … <b>lost</b>", Count: p.Failed, Last: f.Time}}
		p.Panic = &protocol.Panic{Time: f.Time, Task: "pay", Text: "panic: oops", Calls: []protocol.Call{{Func: "shop/main.pay", File: "/src/pay.go", Line: 12}}}
	})
	f := openOrders(t, a)
	f.tap("Tasks")
	f.tap("Times")
	f.reads("5.2 ms", "793 ms", "793 ms")
	f.shows("up to 36/s")

	f.tap("Errors")
	f.reads("order … <b>lost</b>", "80", "100%", "8")
	f.shows("A panic: pay on shop", "panic: oops", "pay.go:12")
	f.tap("Copy stack")
	if copied := f.app.Clipboard().Content(); !strings.Contains(copied, "panic: oops\n\nshop/main.pay\n\t/src/pay.go:12\n") {
		t.Errorf("the clipboard has %q", copied)
	}
}
