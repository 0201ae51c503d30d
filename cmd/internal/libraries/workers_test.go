package libraries

import (
	"errors"
	"math"
	"sync"
	"testing"

	"github.com/alitto/pond/v2"
	"github.com/panjf2000/ants/v2"

	"github.com/lifeguard-pools/lifeguard/agent/source"
	"github.com/lifeguard-pools/lifeguard/cmd/internal/cli"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Every pool of both libraries fits.
var (
	_ = []source.AntsPool{&ants.Pool{}, &ants.PoolWithFunc{}, &ants.PoolWithFuncGeneric[int]{}, &ants.MultiPool{}, &ants.MultiPoolWithFunc{}}
	_ = []source.PondPool{pond.Pool(nil), pond.ResultPool[int](nil)}
)

// crowd calls f on n goroutines, with a task that lasts as long as the test.
func crowd(t *testing.T, n int, f func(task func())) {
	var callers sync.WaitGroup
	t.Cleanup(callers.Wait)
	for range n {
		callers.Go(func() { f(func() { <-t.Context().Done() }) })
	}
}

func newAnts(t *testing.T, size int, opts ...ants.Option) *ants.Pool {
	t.Helper()
	p, err := ants.NewPool(size, opts...)
	must(t, err)
	t.Cleanup(p.Release)
	return p
}

func TestAntsIsWatchedAndResized(t *testing.T) {
	p := newAnts(t, 2)
	r := watch(t, source.Ants("it", p))
	crowd(t, 5, func(task func()) { _ = p.Submit(task) })
	r.waitersShow()
	r.resizes(p.Cap)
	r.metrics(map[string]float64{"tasks_total": absent})
}

func TestAnIdleAntsWorkerIsNotCalledBusy(t *testing.T) {
	p := newAnts(t, 2, ants.WithDisablePurge(true))
	r := watch(t, source.Ants("it", p))
	must(t, p.Submit(func() {}))
	r.charts("the worker", func(p *viewer.Point) bool { return p.Workers == 1 && !p.Reports(protocol.FigureActive) })
	r.metrics(map[string]float64{"workers": 1, "active_tasks": absent})
}

func TestAResizeThatAntsWouldIgnoreIsRefused(t *testing.T) {
	r := watch(t, source.Ants("it", newAnts(t, 2, ants.WithPreAlloc(true))))
	if r.ctl("resize it --max 4", cli.ExitFailed, "PreAlloc"); len(r.agent.Samples()[0].Locked) == 0 {
		t.Error("its size is still offered for change")
	}
	watch(t, source.Ants("it", newAnts(t, 0))).ctl("resize it --max 4", cli.ExitFailed, "max")
}

func TestAnAntsMultiPoolIsResizedAsAWhole(t *testing.T) {
	p, err := ants.NewMultiPool(3, 2, ants.RoundRobin)
	must(t, err)
	t.Cleanup(func() { _ = p.ReleaseTimeout(0) })
	r := watch(t, source.Ants("it", p))
	r.ctl("resize it --max 10", cli.ExitOK, "max 6 → 12")
	if r.ctl("undo it", cli.ExitOK); p.Cap() != 6 {
		t.Errorf("the undo left %d", p.Cap())
	}
}

func TestPondIsWatchedAndResized(t *testing.T) {
	p := pond.NewPool(2)
	t.Cleanup(p.StopAndWait)
	r := watch(t, source.Pond("it", p))
	_ = p.Submit(func() {}).Wait()
	_ = p.SubmitErr(func() error { return errors.New("no") }).Wait()
	crowd(t, 5, func(task func()) { _ = p.Submit(task).Wait() })
	r.waitersShow()
	r.resizes(p.MaxConcurrency)
	if s := r.agent.Samples()[0]; s.Succeeded != 1 || s.Failed != 1 || s.Accepted != 7 {
		t.Errorf("counters = %+v", s.Counters)
	}
	r.metrics(map[string]float64{"tasks_total": 2, "queue_wait_seconds": absent})
}

func TestPondsBlockedAndRefusedSubmittersShow(t *testing.T) {
	p := pond.NewPool(1, pond.WithQueueSize(1))
	r := watch(t, source.Pond("it", p))
	crowd(t, 3, func(task func()) { _ = p.Go(task) })
	r.eventually("the pool to be full", func() bool { return p.RunningWorkers() == 1 && p.WaitingTasks() == 1 })
	r.waitersShow()
	p.TrySubmit(func() {})
	r.eventually("each to be in its place", func() bool {
		s := r.agent.Samples()[0]
		return s.Active == 1 && s.Queued == 1 && s.Blocked == 1 && s.Accepted == 2 && s.Rejected == 1
	})
	r.ctl("resize-queue it 5", cli.ExitFailed, "cannot be changed")
}

func TestAPondWithNoLimitGetsItBackAfterATrial(t *testing.T) {
	p := pond.NewPool(0)
	unlimited := p.MaxConcurrency()
	r := watch(t, source.Pond("it", p))
	r.ctl("stats it", cli.ExitOK, "∞", "max unbounded")
	r.metrics(map[string]float64{"max_workers": math.Inf(1)})
	r.ctl("resize it --max 4 --for 1h", cli.ExitOK, "unbounded → 4")
	if r.ctl("undo it", cli.ExitOK); p.MaxConcurrency() != unlimited {
		t.Errorf("the undo left %d", p.MaxConcurrency())
	}
	r.ctl("resize it --max 4", cli.ExitOK)
	r.ctl("resize it --max Unlimited", cli.ExitOK, "4 → unbounded")
}

func TestAChannelIsWatchedButNotResized(t *testing.T) {
	ch := make(chan int, 8)
	ch <- 1
	r := watch(t, source.Queue("it", ch))
	holdsOne := func(p *viewer.Point) bool {
		return p.Queued == 1 && p.Capacity == 8 && !p.Reports(protocol.FigureActive)
	}
	r.charts("its length", holdsOne)
	r.metrics(map[string]float64{"queued_tasks": 1, "queue_capacity_tasks": 8, "max_workers": absent, "workers": absent})
	r.ctl("resize-queue it 16", cli.ExitFailed)
	r.recorded()
	r.replays(holdsOne)
}
