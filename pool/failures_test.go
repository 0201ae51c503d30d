package pool_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func failWith(t *testing.T, p *pool.Pool, err error, times int) {
	t.Helper()
	for range times {
		expectError(t, p.Do(background, func(context.Context) error { return err }, pool.Named("mail")), err)
	}
}

func TestErrorsAreTakenOnceByName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 1))
		failWith(t, p, errBoom, 3)
		must(t, p.Do(background, sleeper(time.Second), pool.Named("sound")))
		must(t, p.Execute(background, func(context.Context) error { panic("oops") }, pool.Named("parse")))
		synctest.Wait()

		taken := p.TakeErrors()
		if len(taken) != 2 || taken[0].Name != "mail" || !slices.Equal(taken[0].Errors, []error{errBoom, errBoom, errBoom}) || taken[0].Panic != nil {
			t.Fatalf("errors = %+v", taken)
		}
		again := p.TakeErrors()
		equal(t, "errors that are left", len(again[0].Errors)+len(again[1].Errors), 0)
		equal(t, "panic", again[1].Panic.Value, "oops")
		equal(t, "age of the panic", time.Since(again[1].PanickedAt), 0)
	})
}

func TestTooManyErrorsLeaveAFairSample(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 1))
		failWith(t, p, errBoom, 100)
		equal(t, "errors kept with no reader", len(p.TakeErrors()[0].Errors), 16)

		late := errors.New("late")
		failWith(t, p, errBoom, 1000)
		failWith(t, p, late, 1000)
		sample := p.TakeErrors()[0].Errors
		equal(t, "errors kept", len(sample), 256)
		// 128 are expected, and the bounds are eight standard deviations away.
		if early := len(slices.DeleteFunc(sample, func(err error) bool { return errors.Is(err, late) })); early < 64 || early > 192 {
			t.Errorf("%d of 256 are of the first half", early)
		}
	})
}

func TestEachNameHasItsRecentAndOverallPercentiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 1))
		run := func(name string, d time.Duration, times int) {
			for range times {
				must(t, p.Do(background, sleeper(d), pool.Named(name)))
			}
		}
		run("read", 5*time.Millisecond, 96)
		run("read", 800*time.Millisecond, 4)
		run("write", 100*time.Millisecond, 1)
		tasks := p.Stats().Tasks
		expectNear(t, "p95 of reads", tasks[0].Recent.Run.P95, 5*time.Millisecond)
		expectNear(t, "p99 of reads", tasks[0].Recent.Run.P99, 800*time.Millisecond)
		expectNear(t, "p50 of writes", tasks[1].Recent.Run.P50, 100*time.Millisecond)

		time.Sleep(6 * time.Second)
		equal(t, "recent percentiles of an idle name", p.Stats().Tasks[0].Recent, pool.Spread{})
		equal(t, "its overall ones", p.Stats().Tasks[0].Overall, tasks[0].Recent)

		run("read", 50*time.Millisecond, 10)
		read := p.Stats().Tasks[0]
		expectNear(t, "recent p99", read.Recent.Run.P99, 50*time.Millisecond)
		expectNear(t, "overall p50", read.Overall.Run.P50, 5*time.Millisecond)
		expectNear(t, "overall p95", read.Overall.Run.P95, 50*time.Millisecond)
	})
}
