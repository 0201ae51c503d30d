package pool

import (
	"context"
	"testing"
	"time"
	"unsafe"
)

// A test cannot set the machine's clock. To the pool, though, a wall clock that
// has jumped looks like an epoch whose wall reading moved the other way while
// its monotonic reading stayed, and that can be made.
func TestWallClockJumpsChangeNothing(t *testing.T) {
	s, err := NewScheduler("test", Scheduled(1, 2))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { s.ShutdownNow(); <-s.Done() }()
	ran := make(chan struct{}, 2)
	task := func(context.Context) error { ran <- struct{}{}; return nil }
	once, err := s.Schedule(t.Context(), 2*time.Hour, task)
	if err != nil {
		t.Fatal(err)
	}
	periodic, err := s.ScheduleAtFixedRate(t.Context(), time.Hour, time.Hour, task)
	if err != nil {
		t.Fatal(err)
	}

	for _, jump := range []time.Duration{-3 * time.Hour, 6 * time.Hour} {
		old := s.epoch
		s.epoch = withWallOf(old, old.Add(-jump))
		if moved := old.Round(0).Sub(s.epoch.Round(0)); moved != jump || s.epoch.Sub(old) != 0 {
			t.Fatalf("time.Time's layout has changed: the wall clock moved by %v", moved)
		}
		s.keepHouse()
		for f, want := range map[*ScheduledFuture]time.Duration{once: 2 * time.Hour, periodic: time.Hour} {
			if got := time.Until(f.Next().Round(0)).Round(time.Hour); got != want {
				t.Errorf("after a jump of %v the next run is in %v, want %v", jump, got, want)
			}
		}
		if st := s.Stats(); st.Accepted != 2 || st.Scheduled != 2 || st.Skipped != 0 {
			t.Errorf("after a jump of %v, %d are pending and %d skipped", jump, st.Scheduled, st.Skipped)
		}
	}

	s.epoch = withWallOf(s.epoch.Add(-2*time.Hour), s.epoch) // two hours pass, and the wall clock stands still
	s.keepHouse()
	<-ran
	<-ran
}

// withWallOf returns t with the wall reading of other, which is a Time's first word.
func withWallOf(t, other time.Time) time.Time {
	*(*uint64)(unsafe.Pointer(&t)) = *(*uint64)(unsafe.Pointer(&other))
	return t
}
