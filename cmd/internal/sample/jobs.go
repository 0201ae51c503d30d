package sample

import (
	"context"
	"errors"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
)

var errWarehouse = errors.New("the warehouse answered 503")

// scheduleJobs gives the scheduler one job of each kind, and one that fails now
// and then.
func scheduleJobs(ctx context.Context, s *pool.Scheduler) error {
	const second, ms = time.Second, time.Millisecond
	syncs := 0 // runs of one job never overlap
	syncInventory := func(ctx context.Context) error {
		if err := roundTrip(ctx, 400*ms); err != nil {
			return err
		}
		if syncs++; syncs%4 == 2 {
			return errWarehouse
		}
		return nil
	}
	check := func(_ *pool.ScheduledFuture, err error) error { return err }
	return errors.Join(
		check(s.ScheduleAtFixedRate(ctx, 0, second, call(30*ms), pool.Named("flush-metrics"))),
		check(s.ScheduleWithFixedDelay(ctx, second, 5*second, call(250*ms), pool.Named("expire-sessions"))),
		check(s.ScheduleAtFixedRate(ctx, 2*second, 10*second, syncInventory, pool.Named("sync-inventory"))),
		check(s.ScheduleAtFixedRate(ctx, time.Hour, time.Hour, call(3*second), pool.Named("sales-report"))),
		check(s.Schedule(ctx, 30*time.Minute, call(500*ms), pool.Named("warm-cache"))),
	)
}
