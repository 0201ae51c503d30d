package pool_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Workers step aside in a flood of tiny tasks. These tasks can only finish if
// every one of them comes back.
func TestTasksThatBlockInAFloodAllGetAWorker(t *testing.T) {
	const workers = 16
	for _, shutDownFirst := range []bool{false, true} {
		p, _ := newPool(t, pool.Fixed(workers, pool.Unbounded))
		var rounds [3]sync.WaitGroup
		for round := range rounds {
			together := &rounds[round]
			together.Add(workers)
			for i := range workers * 2000 {
				task := nothing
				if i%2000 == 1999 {
					task = func(context.Context) error { together.Done(); together.Wait(); return nil }
				}
				if err := p.Execute(background, task); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !shutDownFirst {
			rounds[len(rounds)-1].Wait()
		}
		must(t, p.Shutdown(background))
		equal(t, "succeeded", p.Stats().Succeeded, uint64(len(rounds)*workers*2000))
	}
}

func TestExecuteDoesNotAllocateForEachTask(t *testing.T) {
	p, _ := newPool(t, pool.Fixed(4, pool.Unbounded))
	var err error
	perThousand := testing.AllocsPerRun(20, func() {
		for range 1000 {
			if e := p.Execute(background, nothing, pool.Named("tiny")); e != nil {
				err = errors.Join(err, e)
			}
		}
	})
	must(t, err)
	if perThousand > 30 {
		t.Errorf("%v allocations for 1,000 tasks", perThousand)
	}
}

func TestFloodSurvivesLiveChanges(t *testing.T) {
	const submitters, each = 4, 20_000
	for seed := range uint64(6) {
		p, reports := newPool(t, with(sized(2, 6, 2000), pool.Block))
		var (
			runs counter
			wg   sync.WaitGroup
		)
		for submitter := range uint64(submitters) {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(seed, submitter))
				for i := range each {
					task := runs.task
					if i%1000 == 999 {
						task = func(context.Context) error { runs.Add(1); runtime.Goexit(); return nil }
						s := randomSettings(random)
						s.Rejection, s.MaxQueueWait, s.QueueCapacity = pool.Block, 0, s.QueueCapacity*500
						_, updateErr := p.Update(func(old *pool.Settings) error { *old = s; return nil })
						if _, err := p.ContextStopping(); err != nil || updateErr != nil {
							t.Error(err, updateErr)
						}
					}
					if err := p.Execute(background, task); err != nil {
						t.Error(err)
					}
				}
			})
		}
		wg.Wait()
		must(t, p.Shutdown(background))
		equal(t, "runs", runs.Load(), submitters*each)
		equal(t, "reports", reports.count(pool.ErrGoexit), submitters*each/1000)
	}
}

// In a flood, a worker takes tasks as they come and tells the fair order nothing.
func TestOrderAndLimitsHoldInAFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys, tasks = 3, 30_000
		p, _ := newPool(t, pool.Fixed(4, pool.Unbounded))
		must(t, p.LimitName("limited", 1))
		var (
			next    [keys]int
			limited crowd
		)
		for i := range tasks {
			name := pool.Named([]string{"limited", "free"}[min(1, i%500)])
			must(t, p.Execute(background, func(context.Context) error {
				if i%500 == 0 {
					limited.work(time.Microsecond)
				} else if i%700 == 0 {
					time.Sleep(time.Microsecond)
				}
				equal(t, "turn", next[i%keys], i/keys)
				next[i%keys]++
				return nil
			}, pool.InOrder(strconv.Itoa(i%keys)), name))
			if i%100 == 0 {
				pass(time.Microsecond)
			}
		}
		must(t, p.Shutdown(background))
		equal(t, "succeeded", p.Stats().Succeeded, tasks)
		equal(t, "limited tasks at once", limited.most.Load(), 1)
	})
}

func TestPauseStopsAWorkerInAFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
		for round := range 200 {
			for range 100 {
				must(t, p.Execute(background, nothing))
			}
			p.Pause()
			queued := p.Stats().Queued
			synctest.Wait()
			if left := p.Stats().Queued; left != queued {
				t.Fatalf("round %d: %d queued tasks started in a paused pool", round, queued-left)
			}
			p.Resume()
			synctest.Wait()
		}
	})
}
