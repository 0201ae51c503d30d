package snapshot

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestASampleKeepsCountsTimingsAndDistinctNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Scheduled(1, 200)
		c.OnError = func(error) {}
		s, err := pool.NewScheduler("jobs", c)
		if err != nil {
			t.Fatal(err)
		}
		defer s.ShutdownNow()
		long := strings.Repeat("東", 1000)
		names := []string{"a" + long, "b" + long, "\xfe", "\xff"}
		for i := range 100 {
			err = errors.Join(err, s.Execute(t.Context(), func(context.Context) error { time.Sleep(10 * time.Millisecond); return nil }, pool.Named(names[i%4])))
		}
		_, jobErr := s.ScheduleAtFixedRate(t.Context(), 2*time.Second, time.Hour, func(context.Context) error { return errors.New(long) }, pool.Named(names[0]))
		if err = errors.Join(err, jobErr); err != nil {
			t.Fatal(err)
		}
		time.Sleep(3 * time.Second)

		p := Pool(s)
		near := func(got, want time.Duration) bool { return math.Abs(float64(got-want)) < 0.05*float64(want) }
		if p.State != protocol.Running || p.Succeeded != 100 || p.Failed != 1 || p.Wait.Count() != 101 ||
			!near(p.Run.Succeeded.Quantile(0.5), 10*time.Millisecond) || !near(p.Wait.Quantile(0.9), 890*time.Millisecond) {
			t.Errorf("sample = %+v", p)
		}
		distinct := map[string]bool{}
		for _, task := range p.Tasks {
			if len(task.Name) <= protocol.MaxNameLength && utf8.ValidString(task.Name) && task.Succeeded == 25 {
				distinct[task.Name] = true
			}
		}
		if len(distinct) != 4 {
			t.Errorf("tasks = %+v", p.Tasks)
		}
		if j := p.Jobs[0]; !p.Scheduler || j.Kind != "fixed-rate" || !distinct[j.Name] || j.LastError == "" {
			t.Errorf("job = %+v", j)
		}
	})
}

func TestDefaultLimits(t *testing.T) {
	for _, tt := range [][4]int{
		{1, 0, 64, 10_000},
		{20, 5000, 200, 50_000},
		{500, 1 << 30, 2000, protocol.Unbounded - 1},
		{3000, protocol.Unbounded, 3000, protocol.Unbounded},
	} {
		want := protocol.Limits{MaxWorkers: tt[2], QueueCapacity: tt[3]}
		if got := DefaultLimits(protocol.Settings{MaxWorkers: tt[0], QueueCapacity: tt[1]}); got != want {
			t.Errorf("limits for %d workers and a queue of %d = %+v, want %+v", tt[0], tt[1], got, want)
		}
	}
}

func TestTasksBehindAnAdaptiveLimitAreABacklogAndNotHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := pool.Adaptive(1000, 500)
		c.OnError = func(error) {}
		p, err := pool.New("api", c)
		if err != nil {
			t.Fatal(err)
		}
		defer p.ShutdownNow()
		for range 500 {
			if err := p.Execute(t.Context(), func(ctx context.Context) error { <-ctx.Done(); return nil }, pool.AtPriority(pool.Low)); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		if s := Pool(p); s.Held != 0 || s.Queued == 0 || s.Seats() != s.Active {
			t.Errorf("%d of %d queued tasks are held back, with %d at work in %d seats", s.Held, s.Queued, s.Active, s.Seats())
		}
	})
}
