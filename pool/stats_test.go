package pool_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func expectNear(t *testing.T, what string, got, want time.Duration) {
	t.Helper()
	if math.Abs(float64(got-want)) > 0.05*float64(want) {
		t.Errorf("%s = %v, want within 5%% of %v", what, got, want)
	}
}

func TestEveryTaskIsTimedAtOrdinaryRates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Single(100))
		for range 100 {
			must(t, p.Execute(background, sleeper(10*time.Millisecond), pool.Named("read")))
		}
		must(t, p.Execute(background, func(context.Context) error { time.Sleep(time.Second); return errBoom }, pool.Named("write")))
		must(t, p.Shutdown(background))
		s := p.Stats()
		equal(t, "waits", s.Wait.Count, 101)
		equal(t, "largest queue", s.LargestQueued, 100)
		expectNear(t, "p50 wait", s.Wait.Quantile(0.5), 500*time.Millisecond)
		expectNear(t, "p99 run", s.Run.Succeeded.Quantile(0.99), 10*time.Millisecond)
		expectNear(t, "failed run", s.Run.Failed.Mean(), time.Second)
		equal(t, "names", len(s.Tasks), 2)
		equal(t, "reads", s.Tasks[0].Run.Succeeded.Count, 100)
		expectNear(t, "p50 of writes", s.Tasks[1].Overall.Run.P50, time.Second)
		equal(t, "writes", s.Tasks[1], pool.TaskStats{
			Name: "write", Outcomes: pool.Outcomes{Failed: 1}, Wait: pool.Timing{Count: 1, Seconds: 1},
			Run: pool.RunTimes[pool.Timing]{Failed: pool.Timing{Count: 1, Seconds: 1}}, BusySeconds: 1, LastError: errBoom, Limit: -1,
			Recent: s.Tasks[1].Overall, Overall: s.Tasks[1].Overall,
		})
	})
}

func TestSampledPercentilesAreNearTheExactOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 150_000 // at some 500,000 a second
		p, _ := newPool(t, with(pool.Fixed(32, 2000), pool.Block))
		random := rand.New(rand.NewPCG(3, 4))
		runs, waits := make([]time.Duration, tasks), make([]time.Duration, tasks)
		for i := range tasks {
			runs[i] = 10*time.Microsecond + time.Duration(random.IntN(2000))
			if i%16 == 0 { // in step with any sampler that takes every 2^nth
				runs[i] *= 80
			}
			started := make(chan time.Time, 1)
			if err := p.Execute(background, func(context.Context) error {
				waits[i] = time.Since(<-started)
				time.Sleep(runs[i])
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			started <- time.Now()
		}
		must(t, p.Shutdown(background))
		s := p.Stats()
		slices.Sort(runs)
		slices.Sort(waits)
		for _, q := range []float64{0.5, 0.9, 0.99} {
			expectNear(t, fmt.Sprint("run at ", q), s.Run.Succeeded.Quantile(q), runs[int(q*tasks)])
			expectNear(t, fmt.Sprint("wait at ", q), s.Wait.Quantile(q), waits[int(q*tasks)])
		}
		if n := s.Run.Succeeded.Count; n < tasks*0.9 || n > tasks*1.1 {
			t.Errorf("the sample stands for %d tasks, want about %d", n, tasks)
		}
	})
}

func TestRareSlowTaskIsNeverMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, pool.Unbounded))
		for range 100_000 {
			if err := p.Execute(background, nothing); err != nil {
				t.Fatal(err)
			}
		}
		must(t, p.Execute(background, func(context.Context) error { time.Sleep(time.Second); return errBoom }))
		must(t, p.Shutdown(background))
		equal(t, "timing", p.Stats().Run.Failed.Timing, pool.Timing{Count: 1, Seconds: 1})
	})
}

func TestTaskNamesAreCapped(t *testing.T) {
	p, _ := newPool(t, pool.Single(1000))
	long := strings.Repeat("é", 1000)
	must(t, errors.Join(p.Execute(background, nothing, pool.Named("x"+long)), p.Execute(background, nothing, pool.Named("x"+long+"y"))))
	for i := range 200 {
		must(t, p.Execute(background, nothing, pool.Named(fmt.Sprint("task ", i))))
	}
	must(t, p.Shutdown(background))
	rows := p.Stats().Tasks
	equal(t, "rows", len(rows), pool.MaxTaskNames+1)
	equal(t, "cut name", rows[0].Name, "x"+strings.Repeat("é", (pool.MaxNameLength-1)/2))
	equal(t, "its tasks", rows[0].Succeeded, 2)
	other := rows[len(rows)-1]
	equal(t, "other", other.Other, true)
	equal(t, "other's tasks", other.Succeeded, 200-(pool.MaxTaskNames-1))
}
