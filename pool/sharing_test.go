package pool_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A caller makes calls at random times, whatever becomes of them.
type caller struct {
	perSecond  float64
	takes      time.Duration
	opts       []pool.Option
	made, done atomic.Int64
}

func (c *caller) through() float64 { return float64(c.done.Load()) / float64(c.made.Load()) }

// callFor runs the callers, whose calls have a deadline of a second.
func callFor(d time.Duration, p *pool.Pool, callers ...*caller) {
	var wg sync.WaitGroup
	end := time.Now().Add(d)
	for seed, c := range callers {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for ; time.Now().Before(end); time.Sleep(time.Duration(random.ExpFloat64() / c.perSecond * 1e9)) {
				c.made.Add(1)
				wg.Go(func() {
					ctx, cancel := context.WithTimeout(background, time.Second)
					defer cancel()
					if p.Do(ctx, sleeper(c.takes), c.opts...) == nil && ctx.Err() == nil {
						c.done.Add(1)
					}
				})
			}
		})
	}
	wg.Wait()
}

func TestFloodLeavesOthersTheirShare(t *testing.T) {
	for name, tt := range map[string]struct {
		flood pool.Option
		other func(i int) pool.Option
	}{
		"of a key":          {pool.Key("hog"), func(i int) pool.Option { return pool.Key(strconv.Itoa(i)) }},
		"of low priority":   {pool.AtPriority(pool.Low), func(int) pool.Option { return pool.AtPriority(pool.High) }},
		"of a limited name": {pool.Named("hog"), func(int) pool.Option { return pool.Named("other") }},
	} {
		for _, policy := range []pool.Rejection{pool.Abort, pool.DiscardOldest} {
			bubble(t, name+", "+policy.String(), func(t *testing.T) {
				p, _ := newPool(t, with(pool.Fixed(10, 50), policy))
				must(t, p.LimitName("hog", 5))
				hog := &caller{perSecond: 300, takes: 100 * time.Millisecond, opts: []pool.Option{tt.flood}}
				callers := []*caller{hog}
				for i := range 3 {
					callers = append(callers, &caller{perSecond: 50, takes: 20 * time.Millisecond, opts: []pool.Option{tt.other(i)}})
				}
				callFor(10*time.Second, p, callers...)
				for _, c := range callers[1:] {
					if c.through() < 0.99 {
						t.Errorf("%.3f of a modest caller's calls got through", c.through())
					}
				}
				if hog.through() < 0.15 || hog.through() > 0.3 {
					t.Errorf("%.3f of the flood got through, where a sixth to a quarter fits", hog.through())
				}
			})
		}
	}
}

func TestFloodInOrderLeavesOthersTheirShare(t *testing.T) {
	for name, tt := range map[string]struct {
		flood func(order string) pool.Option
		other pool.Option
	}{
		"of a key":        {func(string) pool.Option { return pool.Key("hog") }, pool.Key("other")},
		"of low priority": {func(string) pool.Option { return pool.AtPriority(pool.Low) }, pool.AtPriority(pool.High)},
	} {
		for _, orders := range []int{1, 200} {
			bubble(t, fmt.Sprint(name, " in ", orders, " orders"), func(t *testing.T) {
				p, _ := newPool(t, pool.Fixed(10, 50))
				var callers []*caller
				for i := range 3 {
					callers = append(callers, &caller{perSecond: 20, takes: 20 * time.Millisecond, opts: []pool.Option{tt.other, pool.InOrder(fmt.Sprint("modest", i))}})
				}
				for i := range orders {
					order := strconv.Itoa(i)
					callers = append(callers, &caller{perSecond: 300 / float64(orders), takes: 100 * time.Millisecond, opts: []pool.Option{tt.flood(order), pool.InOrder(order)}})
				}
				callFor(time.Minute, p, callers...) // a few calls are lost when the queue first fills
				for _, c := range callers[:3] {
					if c.through() < 0.99 {
						t.Errorf("%.3f of a modest caller's calls got through", c.through())
					}
				}
				equal(t, "discarded", p.Stats().Discarded, 0)
			})
		}
	}
}

func TestKeyInOrderHasTheWholeQueueUnlessAnotherNeedsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 10))
		fill := func(key string) (accepted int, err error) {
			for ; ; accepted++ {
				if err = p.Execute(background, sleeper(time.Second), pool.InOrder(key)); err != nil {
					return accepted, err
				}
			}
		}
		for range 2 {
			n, _ := fill("hog")
			equal(t, "accepted alone", n, 11)
			pass(1500 * time.Millisecond)
			n, _ = fill("hog")
			equal(t, "accepted after its own refusal", n, 1)
			n, _ = fill("other")
			equal(t, "accepted of the other key", n, 0)
			pass(7 * time.Second)
			n, err := fill("hog")
			equal(t, "accepted beside the 3 that it holds", n, 2)
			expectError(t, err, pool.ErrRejected, "kept for others")
			pass(time.Minute)
		}
	})
}

// contestedPool has one task at work and ten queued, all InOrder, and has turned away a High one.
func contestedPool(t *testing.T) *pool.Pool {
	t.Helper()
	p, _ := newPool(t, pool.Fixed(1, 10))
	for range 11 {
		equal(t, "error", p.Execute(background, sleeper(time.Second), pool.InOrder("hog")), nil)
	}
	expectError(t, p.Execute(background, sleeper(time.Second), pool.AtPriority(pool.High)), pool.ErrRejected, "full")
	return p
}

func TestTasksInOrderLeaveNoRoomOnceTheirFloodIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := contestedPool(t)
		pass(500 * time.Millisecond)
		for i := range 200 { // the queue never empties
			pass(time.Second)
			equal(t, "error of a plain task", p.Execute(background, sleeper(time.Second), pool.Key(strconv.Itoa(i))), nil)
		}
		pass(2 * time.Second)
		for range 2 {
			equal(t, "error of a task in order", p.Execute(background, sleeper(time.Second), pool.InOrder("modest")), nil)
		}
		pass(time.Minute)
	})
}

func TestTasksInOrderLeaveNoRoomUnderAPolicyThatRefusesNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := contestedPool(t)
		_, err := p.Update(func(s *pool.Settings) error { s.Rejection = pool.Block; return nil })
		equal(t, "error of the change", err, nil)
		pass(1500 * time.Millisecond)
		began := time.Now()
		equal(t, "error", p.Execute(background, sleeper(time.Second), pool.InOrder("hog")), nil)
		equal(t, "wait for a free place", time.Since(began), 0)
		pass(time.Minute)
	})
}

func TestSlowTasksBuyAKeyNoLargerShare(t *testing.T) {
	for _, workers := range []int{1, 3, 8} {
		bubble(t, fmt.Sprint(workers, " workers"), func(t *testing.T) {
			p, _ := newPool(t, pool.Fixed(workers, pool.Unbounded))
			for key, takes := range map[string]time.Duration{"slow": time.Second, "quick": 50 * time.Millisecond} {
				for range time.Minute * time.Duration(workers) / takes {
					must(t, p.Execute(background, sleeper(takes), pool.Key(key), pool.Named(key)))
				}
			}
			pass(time.Minute)
			s := p.Stats()
			if share := s.Tasks[0].BusySeconds / s.BusySeconds; math.Abs(share-0.5) > 0.02 {
				t.Errorf("%s had %.2f of the workers' time", s.Tasks[0].Name, share)
			}
		})
	}
}

func TestStreamOfNewKeysDoesNotStarveAnOldOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
		var old counter
		for range 1000 {
			must(t, p.Execute(background, func(ctx context.Context) error { time.Sleep(time.Second); return old.task(ctx) }, pool.Key("old")))
		}
		var keys atomic.Int64
		var next pool.Task
		next = func(ctx context.Context) error {
			time.Sleep(time.Second)
			_ = p.Execute(ctx, next, pool.Key(fmt.Sprint(keys.Add(1)))) // until the pool is shut down
			return nil
		}
		for range 3 {
			must(t, p.Execute(background, next, pool.Key(fmt.Sprint(keys.Add(1)))))
		}
		pass(400 * time.Second)
		if n := old.Load(); n < 50 || n > 150 {
			t.Errorf("the old key had %d of 400 turns beside three new ones", n)
		}
	})
}

// started queues a task for each letter on a paused pool of one worker, and returns the order of their starts.
func started(t *testing.T, letters string, opts func(letter rune) []pool.Option) string {
	p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
	p.Pause()
	var order strings.Builder
	for _, letter := range letters {
		must(t, p.Execute(background, func(context.Context) error { order.WriteRune(letter); return nil }, opts(letter)...))
	}
	must(t, p.Shutdown(background))
	return order.String()
}

var priorities = map[rune]pool.Priority{'h': pool.High, 'n': pool.Normal, 'l': pool.Low}

func TestLowerPriorityGetsOneStartInTwenty(t *testing.T) {
	at := func(letter rune) []pool.Option { return []pool.Option{pool.AtPriority(priorities[letter])} }
	equal(t, "order", started(t, "lnhlnh", at), "hhnnll")
	nineteen := strings.Repeat("h", 19)
	equal(t, "order", started(t, "lll"+nineteen+nineteen+"h", at), nineteen+"l"+nineteen+"lhl")
}

func TestOrderOutranksPriority(t *testing.T) {
	equal(t, "order", started(t, "lnhlh", func(letter rune) []pool.Option {
		return []pool.Option{pool.AtPriority(priorities[letter]), pool.InOrder("a"), pool.Key(string(letter))}
	}), "lnhlh")
}

func TestKeysInOrderRunSideBySideAndHoldUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, 4))
		g := newGate(t)
		for _, key := range "aaabbb" {
			must(t, p.Execute(background, g.task, pool.InOrder(string(key))))
		}
		expectError(t, p.Execute(background, g.task, pool.InOrder("a")), pool.ErrRejected, "its turn")
		must(t, p.Do(background, nothing))
		expectLoad(t, p, 2, 4)
		equalSlices(t, "keys", p.Stats().Keys, []pool.KeyStats{{Key: "a", Running: 1, Queued: 2, Weight: 4}, {Key: "b", Running: 1, Queued: 2, Weight: 4}})
	})
}

func TestFullQueueMakesRoomOnlyWhereItMay(t *testing.T) {
	high := pool.AtPriority(pool.High)
	for name, tt := range map[string]struct {
		policy           pool.Rejection
		queued, newcomer pool.Option
		displaces        bool
	}{
		"a higher priority":  {pool.Abort, pool.Key("a"), high, true},
		"another key":        {pool.Discard, pool.Key("a"), pool.Key("b"), true},
		"the same key":       {pool.Abort, pool.Key("a"), pool.Key("a"), false},
		"a lower priority":   {pool.Abort, high, pool.Key("b"), false},
		"tasks in order":     {pool.Abort, pool.InOrder("a"), high, false},
		"under Block":        {pool.Block, pool.Key("a"), high, false},
		"under CallerRuns":   {pool.CallerRuns, pool.Key("a"), high, false},
		"tasks with no keys": {pool.Abort, pool.Named("a"), pool.Key("b"), true},
	} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, with(pool.Fixed(1, 3), tt.policy))
			hold(t, p, 1)
			var newest *pool.Future[struct{}]
			for range 3 {
				newest = submit(t, p, nothing, tt.queued)
			}
			_ = p.Execute(background, nothing, tt.newcomer, pool.WaitUpTo(time.Second)) // the counts below say what became of it
			expectLoad(t, p, 1, 3)
			if equal(t, "displaced", isClosed(newest.Done()), tt.displaces); tt.displaces {
				expectError(t, result(newest), pool.ErrDiscarded, "took its place")
			}
		})
	}
}

func TestLimitAppliesToTasksThatAreAlreadyThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, 8))
		for range 12 {
			must(t, p.Execute(background, sleeper(time.Second), pool.Named("hog")))
		}
		must(t, p.LimitName("hog", 1))
		expectError(t, p.Execute(background, nothing, pool.Named("hog")), pool.ErrRejected, `"hog" is limited to 1`)
		must(t, p.Do(background, nothing))
		synctest.Wait()
		expectLoad(t, p, 1, 6)
		equal(t, "limit", p.Stats().Tasks[1].Limit, 1)
		equal(t, "limits", fmt.Sprint(p.NameLimits()), "map[hog:1]")
		must(t, p.LimitName("hog", -1))
		equal(t, "limits", len(p.NameLimits()), 0)
		expectLoad(t, p, 4, 3)
		must(t, p.LimitName("hog", 0))
		pass(time.Minute)
		expectLoad(t, p, 0, 3)
		must(t, p.Shutdown(background))
		equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{Succeeded: 12, Rejected: 1, Discarded: 1})
	})
}

func TestSharingThatMakesNoSenseIsRefused(t *testing.T) {
	p, _ := newPool(t, pool.Fixed(1, 1))
	if err := p.Execute(background, nothing, pool.AtPriority(7)); err == nil || !strings.Contains(err.Error(), "High, Normal or Low") {
		t.Errorf("an unknown priority: %v", err)
	}
	for i := range pool.MaxTaskNames {
		must(t, p.LimitName(strconv.Itoa(i), 1))
	}
	expectError(t, p.LimitName("one more", 1), pool.ErrInvalidConfig, "64 names")
}

func TestPausedPoolAcceptsTasksAndStartsNone(t *testing.T) {
	for _, policy := range []pool.Rejection{pool.Block, pool.CallerRuns} {
		bubble(t, policy.String(), func(t *testing.T) {
			s, _ := newScheduler(t, with(pool.Scheduled(2, 2), policy))
			var runs counter
			s.Pause()
			_, err := s.Schedule(background, time.Second, runs.task)
			must(t, err)
			for range 3 {
				go func() { expectError(t, s.Do(background, runs.task), nil) }()
			}
			pass(time.Minute)
			stats := checkedStats(t, s)
			equal(t, "paused, runs, queued and blocked", fmt.Sprint(stats.Paused && s.Paused(), runs.Load(), stats.Queued, stats.Blocked), "true 0 2 2")
			s.Resume()
			synctest.Wait()
			equal(t, "runs", runs.Load(), 4)
		})
	}
}

func TestKeysLeaveNoMemoryBehind(t *testing.T) {
	const keys = 100_000
	p, _ := newPool(t, pool.Fixed(2, pool.Unbounded))
	stays := newGate(t)
	must(t, p.Execute(background, stays.task, pool.InOrder("stays")))
	before := liveHeap()
	p.Pause()
	var done sync.WaitGroup
	done.Add(keys)
	for i := range keys {
		must(t, p.Execute(background, func(context.Context) error { done.Done(); return nil }, pool.InOrder(strconv.Itoa(i))))
	}
	p.Resume()
	done.Wait()
	expectHeapGrowthBelow(t, before, 3*keys)
}

func TestOrderedPoolKeepsItsOrderOrRefusesTheOption(t *testing.T) {
	for name, opts := range map[string][3]pool.Option{
		"priorities": {pool.AtPriority(pool.Low), pool.AtPriority(pool.Normal), pool.AtPriority(pool.High)},
		"keys":       {pool.Key("a"), pool.Key("a"), pool.Key("b")},
		"InOrder":    {pool.InOrder("a"), pool.InOrder("a"), pool.InOrder("b")},
	} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Single(10))
			g := hold(t, p, 1)
			var accepted, ran []int
			for i, opt := range opts {
				if p.Execute(background, func(context.Context) error { ran = append(ran, i); time.Sleep(time.Second); return nil }, opt) == nil {
					accepted = append(accepted, i)
				}
			}
			g.open()
			must(t, p.Shutdown(background))
			equalSlices(t, "order", ran, accepted)
		})
	}
}

func TestQueueFirstGrowsBeforeItRefusesATaskInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Config{CoreWorkers: 1, MaxWorkers: 8, QueueCapacity: 4, Growth: pool.QueueFirst})
		g := newGate(t)
		for i := range 8 { // 4 can run and 4 can wait
			expectError(t, p.Execute(background, g.task, pool.InOrder(fmt.Sprint(i%4))), nil)
		}
	})
}

func TestKeyedTasksFindWorkersThatAreStarting(t *testing.T) {
	for _, opts := range [][]pool.Option{nil, {pool.Key("a")}} {
		bubble(t, fmt.Sprint("keys ", len(opts)), func(t *testing.T) {
			c := pool.Fixed(4, 0)
			c.Prestart, c.OnWorkerStart = true, func(pool.Service, pool.WorkerInfo) { time.Sleep(time.Millisecond) }
			p, _ := newPool(t, c)
			for range 4 {
				expectError(t, p.Execute(background, nothing, opts...), nil)
			}
		})
	}
}

func TestScheduledTasksKeepToTheirNamesShareOfTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(10, 10))
		must(t, s.LimitName("export", 0))
		for range 10 {
			_, _ = s.Schedule(background, time.Second, nothing, pool.Named("export"))
		}
		pass(time.Minute)
		_, err := s.Schedule(background, time.Second, nothing, pool.Named("mail"))
		expectError(t, err, nil)
	})
}

func TestStatsShowTheKeyThatHoldsTheWorkersAndNamesThatOnlyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, 200))
		g := newGate(t)
		for range 4 {
			must(t, p.Execute(background, g.task, pool.Key("hog")))
		}
		synctest.Wait()
		for i := range 200 {
			must(t, p.Execute(background, nothing, pool.Key(strconv.Itoa(i%20)), pool.Named("waits")))
		}
		s := checkedStats(t, p)
		equal(t, "the heaviest key", s.Keys[0], pool.KeyStats{Key: "hog", Running: 4, Weight: s.Queued / 4 * 4})
		equal(t, "the last name", s.Tasks[len(s.Tasks)-1].Name, "waits")
	})
}
