package pool_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

type scenario struct {
	ID, Engine, Reject string
	Core, Max, Queue   int
	Prestart           bool
	Steps              []step
}

type step struct {
	Op, Outcome            string
	Task, Evicted          int
	Core, Max              int
	Running, Queued, Unrun []int
	Workers                int
	Completed              uint64
	Terminated             bool
}

func TestConformance(t *testing.T) {
	f, err := os.Open("testdata/executor.jsonl")
	must(t, err)
	defer func() { must(t, f.Close()) }()
	n := 0
	for dec := json.NewDecoder(f); dec.More(); n++ {
		var s scenario
		must(t, dec.Decode(&s))
		t.Run(s.ID, func(t *testing.T) { synctest.Test(t, s.replay) })
	}
	equal(t, "scenarios", n, 300)
}

// A stage holds a scenario's tasks until its steps end them.
type stage struct {
	mu      sync.Mutex
	running map[int]chan bool // send true to panic
	ran     []int
	over    bool
}

func (s *stage) task(id int) pool.Task {
	return func(ctx context.Context) error {
		s.mu.Lock()
		s.ran = append(s.ran, id)
		if _, onWorker := workerOf(ctx); s.over || !onWorker {
			s.mu.Unlock()
			return nil
		}
		end := make(chan bool)
		s.running[id] = end
		s.mu.Unlock()
		if <-end {
			panic("staged")
		}
		return nil
	}
}

func (s scenario) replay(t *testing.T) {
	c := pool.Config{CoreWorkers: s.Core, MaxWorkers: s.Max, QueueCapacity: s.Queue, Prestart: s.Prestart, KeepAlive: time.Hour}
	if s.Queue < 0 {
		c.QueueCapacity = pool.Unbounded
	}
	if s.Engine == "jdk" {
		c.Growth = pool.QueueFirst
	}
	var err error
	c.Rejection, err = pool.ParseRejection(s.Reject)
	must(t, err)
	p, reports := newPool(t, c)
	st := &stage{running: map[int]chan bool{}}
	defer func() {
		st.mu.Lock()
		defer st.mu.Unlock()
		st.over = true
		for _, end := range st.running {
			close(end)
		}
	}()

	var dropped []int
	for i, step := range s.Steps {
		before := len(st.ran)
		switch step.Op {
		case "submit":
			err := p.Execute(t.Context(), st.task(step.Task))
			synctest.Wait()
			refused := errors.Is(err, pool.ErrRejected) || errors.Is(err, pool.ErrShutdown)
			equal(t, "refused", refused, step.Outcome == "rejected")
			equal(t, "ran at once", slices.Contains(st.ran[before:], step.Task), step.Outcome == "started" || step.Outcome == "caller-ran")
			if step.Outcome == "discarded" {
				dropped = append(dropped, step.Task)
			}
			if step.Evicted != 0 {
				dropped = append(dropped, step.Evicted)
			}
		case "finish", "panic":
			end := st.running[step.Task]
			delete(st.running, step.Task)
			end <- step.Op == "panic"
		case "resize":
			must(t, p.ResizePool(step.Core, step.Max))
		case "shutdown":
			_ = p.Shutdown(endedContext()) // it returns at once, drained or not
		case "shutdown-now":
			unrun := p.ShutdownNow()
			synctest.Wait()
			for _, task := range unrun {
				must(t, task(t.Context()))
			}
			equalSlices(t, "unrun", st.ran[before:], step.Unrun)
		default:
			t.Fatalf("unknown op %q", step.Op)
		}
		synctest.Wait()

		stats := checkedStats(t, p)
		var running []int
		for id := range st.running {
			running = append(running, id)
		}
		slices.Sort(running)
		equalSlices(t, "running", running, step.Running)
		equal(t, "active", stats.Active, len(step.Running))
		equal(t, "queued", stats.Queued, len(step.Queued))
		equal(t, "workers", stats.Workers, step.Workers)
		equal(t, "completed", stats.Completed, step.Completed)
		equal(t, "terminated", isClosed(p.Done()), step.Terminated)
		equal(t, "discards reported", reports.count(pool.ErrDiscarded), len(dropped))
		if t.Failed() {
			t.Fatalf("at step %d: %+v", i, step)
		}
	}
	for _, id := range dropped {
		if slices.Contains(st.ran, id) {
			t.Errorf("task %d ran after it was dropped", id)
		}
	}
}
