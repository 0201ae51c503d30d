package pool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

func TestExcusedErrorIsReturnedButCountsAsASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Scheduled(1, 10)
		c.IsFailure = func(err error) bool { return !errors.Is(err, fs.ErrNotExist) }
		s, reports := newScheduler(t, c)
		missing := func(context.Context) error { return fs.ErrNotExist }
		expectError(t, s.Do(background, missing), fs.ErrNotExist)
		expectError(t, result(submit(t, s, missing)), fs.ErrNotExist)
		must(t, s.Execute(background, missing))
		must(t, s.Execute(background, func(context.Context) error { panic(fs.ErrNotExist) }))
		_, err := s.ScheduleAtFixedRate(background, 0, time.Hour, missing)
		must(t, err)
		pass(time.Second)
		equal(t, "outcomes", s.Stats().Outcomes, pool.Outcomes{Succeeded: 4, Failed: 1, Panicked: 1})
		equal(t, "reports and the job's failures", fmt.Sprint(reports.count(nil), s.Jobs(1)[0].Failures), "1 0")
	})
}

func TestCancellationOnPurposeIsToldFromGivingUp(t *testing.T) {
	for name, tt := range map[string]struct {
		after     time.Duration
		cause     error
		onPurpose uint64
	}{
		"at once":                  {time.Millisecond, nil, 1},
		"with a cause":             {time.Second, errBoom, 1},
		"after a long wait":        {time.Second, nil, 0},
		"for a sibling's deadline": {time.Millisecond, context.DeadlineExceeded, 0},
		"after its deadline":       {time.Minute, errBoom, 0},
	} {
		bubble(t, name, func(t *testing.T) {
			p, _ := newPool(t, pool.Fixed(1, 1))
			ctx, stop := context.WithTimeout(background, 10*time.Second)
			defer stop()
			ctx, cancel := context.WithCancelCause(ctx)
			for range 2 {
				must(t, p.Execute(ctx, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, pool.TiedToContext()))
			}
			pass(tt.after)
			cancel(tt.cause)
			pass(time.Second)
			equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{Failed: 1, Interrupted: 1, Expired: 1, CalledOff: tt.onPurpose, Withdrawn: tt.onPurpose})
		})
	}
}

func TestTaskThatCancelsItsSiblingsHasStillFailed(t *testing.T) {
	for _, cause := range []error{nil, fmt.Errorf("fetch: %w", errBoom)} {
		p, _ := newPool(t, pool.Fixed(1, 1))
		ctx, cancel := context.WithCancelCause(background)
		expectError(t, p.Do(ctx, func(context.Context) error { cancel(cause); return errBoom }), errBoom)
		equal(t, "called off", p.Stats().CalledOff, 0)
		expectError(t, p.Stats().Tasks[0].LastError, errBoom)
	}
}

func TestRunningTasksCountAsTimePasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(4, 0))
		for range 2 {
			must(t, p.Execute(background, sleeper(time.Minute), pool.Named("hung")))
			pass(10 * time.Second)
		}
		row := p.Stats().Tasks[0]
		equal(t, "running, longest and busy", fmt.Sprint(row.Running, row.LongestRunning, row.BusySeconds), "2 20s 30")
		equal(t, "cancelled", p.CancelTasks("hung", 15*time.Second), 1)
		workers := p.Workers()
		equal(t, "cancel requested", fmt.Sprint(workers[0].CancelRequested, workers[1].CancelRequested), "true false")
		pass(time.Minute)
		equal(t, "busy", p.Stats().BusySeconds, 120)
	})
}

func TestHungJobMissesItsTicksAsTheyPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := newScheduler(t, pool.Scheduled(2, 10))
		job, err := s.ScheduleAtFixedRate(background, 0, time.Second, untilCancelled)
		must(t, err)
		pass(10500 * time.Millisecond)
		info := s.Jobs(1)[0]
		equal(t, "skipped, late and running", fmt.Sprint(s.Stats().Skipped, info.Skipped, info.Lateness, info.RunningFor), "10 10 9.5s 10.5s")
		job.Cancel()
		synctest.Wait()
		equal(t, "skipped once it has stopped", s.Stats().Skipped, 10)
	})
}

func TestConfigGoesToAFileAndBack(t *testing.T) {
	want := pool.Config{MaxWorkers: 8, Growth: pool.QueueFirst, Rejection: pool.DiscardOldest, KeepAlive: time.Second}
	text, err := json.Marshal(want)
	must(t, err)
	for _, text := range []string{string(text), `{"maxWorkers": 8, "Growth": "Queue First", "Rejection": " discard_oldest", "KeepAlive": 1000000000}`} {
		var got pool.Config
		must(t, json.Unmarshal([]byte(text), &got))
		equal(t, "read back from "+text, reflect.DeepEqual(got, want), true)
	}
	expectError(t, json.Unmarshal([]byte(`{"Rejection": "drop"}`), &want), pool.ErrInvalidConfig, `"drop"`, "discard-oldest")
}

func TestTaskDiscardsItsBrokenResource(t *testing.T) {
	p, _ := newPool(t, pool.Fixed(1, 1))
	opened, closed := 0, []int(nil)
	local := pool.NewLocal(func(context.Context) (int, error) { opened++; return opened, nil }, func(n int) { closed = append(closed, n) })
	for want := 1; want <= 3; want++ {
		inTask(t, p, func(ctx context.Context) error {
			must(t, errors.Join(local.Discard(ctx), local.Discard(ctx)))
			got, err := local.Get(ctx)
			equal(t, "resource", got, want)
			return err
		})
	}
	expectError(t, local.Discard(background), pool.ErrNotInTask)
	must(t, p.Shutdown(background))
	equalSlices(t, "closed", closed, []int{1, 2, 3})
}

func TestCallerThatLeavesAfterALongWaitHasNotCalledItsTaskOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, 1))
		must(t, p.Execute(background, sleeper(5*time.Second)))
		ctx, cancel := context.WithCancel(background)
		time.AfterFunc(5*time.Second+time.Millisecond, cancel)
		expectError(t, p.Do(ctx, untilCancelled), context.Canceled)
		equal(t, "outcomes", p.Stats().Outcomes, pool.Outcomes{Succeeded: 1, Failed: 1, Interrupted: 1})
	})
}
