package limit_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/limit"
)

const epoch = 946_684_800 * time.Second

// A world ends tasks at the pace of Little's law, with every seat taken.
type world struct {
	*limit.Controller
	random *rand.Rand
	now    time.Duration
}

func newWorld(seed uint64, most int) *world {
	return &world{limit.New(limit.First, most, epoch), rand.New(rand.NewPCG(seed, 0)), epoch}
}

// A curve gives the mean run time with so many tasks at work.
type curve func(atWork float64) time.Duration

func kneeAt(knee, slope float64, run time.Duration) curve {
	return func(atWork float64) time.Duration {
		return time.Duration(float64(run) * math.Pow(max(1, atWork/knee), slope))
	}
}

func (w *world) run(d time.Duration, mean curve, failing float64) {
	for end := w.now + d; w.now < end; {
		n := w.Limit()
		run := time.Duration(float64(mean(float64(n))) * (0.5 + w.random.Float64()))
		w.now += run / time.Duration(n)
		s := limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: n}
		if w.random.Float64() < failing {
			s.Outcome = limit.Failed
		}
		w.Observe(s)
	}
}

func (w *world) expectNear(t *testing.T, knee float64) {
	t.Helper()
	if home := float64(w.LastMove().To); home < 0.7*knee || home > 1.6*knee+1 {
		t.Errorf("the limit is %v, and the knee at %v", home, knee)
	}
}

func TestFindsTheKnee(t *testing.T) {
	for name, tt := range map[string]struct{ knee, slope, failing float64 }{
		"two cores":        {2, 1, 0},
		"a queue":          {150, 1, 0},
		"thrashing":        {8, 1.5, 0},
		"unrelated errors": {60, 1, 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(5) {
				w := newWorld(seed, 1000)
				w.run(time.Minute, kneeAt(tt.knee, tt.slope, 50*time.Millisecond), tt.failing)
				w.expectNear(t, tt.knee)
			}
		})
	}
}

func TestTriesFarFewerWhenTasksWaitForProcessors(t *testing.T) {
	w := newWorld(1, 1000)
	w.SetProcessors(4)
	for w.Limit() == limit.First {
		w.now += time.Millisecond
		w.Observe(limit.Sample{Now: w.now, Run: 20 * time.Millisecond, Weight: 1, AtWork: limit.First})
	}
	if w.Limit() != 5 {
		t.Fatalf("the first trial is of %d, want 5", w.Limit())
	}
	w.SetProcessors(0)
	w.run(time.Second, kneeAt(1000, 1, 20*time.Millisecond), 0) // the processors were busy with other work
	if move := w.LastMove(); move.To < limit.First {
		t.Errorf("it moved %+v, though fewer workers got less done", move)
	}
}

func TestTellsASlowerDependencyFromASmallerOne(t *testing.T) {
	w := newWorld(1, 1000)
	w.run(30*time.Second, kneeAt(40, 1, 50*time.Millisecond), 0)
	w.run(15*time.Second, kneeAt(10, 1, 50*time.Millisecond), 0)
	w.expectNear(t, 10)
	w.run(15*time.Second, kneeAt(200, 1, 200*time.Millisecond), 0)
	w.expectNear(t, 200)
}

func TestUsesAHigherMostAtOnce(t *testing.T) {
	w, roomy := newWorld(1, 6), kneeAt(1000, 1, 100*time.Millisecond)
	w.run(time.Minute, roomy, 0)
	w.SetMost(15, w.now)
	w.run(2*time.Second, roomy, 0)
	if w.Limit() != 15 {
		t.Errorf("the limit is %d, want 15", w.Limit())
	}
}

func TestLongPollsAmongSoundTasksDoNotCutTheLimit(t *testing.T) {
	w := newWorld(1, 1000)
	for range 100 {
		w.now += 10 * time.Second
		w.Observe(limit.Sample{Now: w.now, Run: 50 * time.Millisecond, Weight: 1, AtWork: w.Limit()})
		for range 20 {
			w.Observe(limit.Sample{Now: w.now, Run: 10 * time.Second, Weight: 1, AtWork: w.Limit(), Outcome: limit.TimedOut})
		}
	}
	if move := w.LastMove(); move.To < limit.First {
		t.Errorf("it moved %+v", move)
	}
}

func TestLimitStaysInBoundsWhateverItIsTold(t *testing.T) {
	runs := []time.Duration{0, 1, time.Microsecond, time.Millisecond, time.Second, time.Hour}
	for seed := range uint64(40) {
		most := 1000
		w := newWorld(seed, most)
		r := w.random
		for range 50 {
			run, outcomes := runs[r.IntN(len(runs))], 1+r.IntN(3)
			switch r.IntN(8) {
			case 0:
				most = []int{1, 2, 50, math.MaxInt32}[r.IntN(4)]
				w.SetMost(most, w.now)
			case 1:
				w.Stall(w.now)
			}
			for range r.IntN(300) {
				w.now += run / 4
				w.Observe(limit.Sample{
					Now: w.now, Run: run, Weight: 1 << r.IntN(7), AtWork: max(1, w.Limit()-r.IntN(2)),
					Name: uint8(r.IntN(3) * 100), Outcome: limit.Outcome(3 - outcomes + r.IntN(outcomes)), Proven: seed%2 == 0,
				})
				if n, home := w.Limit(), w.LastMove().To; min(n, home) < 1 || max(n, home) > most {
					t.Fatalf("seed %d: the limit is %d and home %d, with a most of %d", seed, n, home, most)
				}
			}
		}
	}
}

func TestShortQueueGoesBackToOrderOfArrival(t *testing.T) {
	w := newWorld(1, 10)
	w.run(time.Second, kneeAt(10, 1, 50*time.Millisecond), 0)
	old := limit.Waiter{Waited: 2 * time.Second, Patience: 3 * time.Second}
	for queued, want := range map[int]bool{100: true, 1000: false} {
		retried := false
		for range 200 {
			w.now += 100 * time.Millisecond
			retried = !w.Overdue(old, queued, w.now) || retried
		}
		if retried != want {
			t.Errorf("with %d queued, order of arrival was tried again: %t", queued, retried)
		}
	}
}

// serve runs tasks of one length, of which so many want to be at work, and returns the extremes of the limit.
func (w *world) serve(d, run time.Duration, wanted int) (least, most int) {
	least, most = w.Limit(), w.Limit()
	for end := w.now + d; w.now < end; {
		n := min(wanted, w.Limit())
		w.now += run / time.Duration(n)
		w.Observe(limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: n})
		least, most = min(least, w.Limit()), max(most, w.Limit())
	}
	return least, most
}

func TestGoesDownFirstWhenTheLoadHasRaisedTheCost(t *testing.T) {
	w := newWorld(1, 1000)
	w.serve(5*time.Second, 100*time.Millisecond, 5)
	if least, most := w.serve(2*time.Second, 450*time.Millisecond, 1000); least >= limit.First || most > limit.First {
		t.Errorf("it tried from %d to %d", least, most)
	}
}

func TestSettlesAboveALowerLimitThatMayBeUnderTheKnee(t *testing.T) {
	w, crowded := newWorld(1, 1000), kneeAt(10, 1, 100*time.Millisecond)
	w.serve(5*time.Second, crowded(5), 5)
	var tried int
	for i := 0; i < 10_000 && w.LastMove().Reason == limit.Started; i++ {
		tried = w.Limit()
		w.serve(1, crowded(float64(tried)), tried)
	}
	if move := w.LastMove(); move.To <= tried || move.To >= limit.First {
		t.Errorf("after a trial of %d it moved %+v", tried, move)
	}
}

func TestTasksThatWaitedTooLongToFinishDoNotCallForFewerWorkers(t *testing.T) {
	w := newWorld(1, 1000)
	for w.Limit() == limit.First {
		w.end(30*time.Millisecond, 600*time.Millisecond, database, limit.Succeeded)
		w.end(20*time.Millisecond, 400*time.Millisecond, database, limit.TimedOut)
	}
	if w.Limit() < limit.First {
		t.Errorf("the first trial is of %d", w.Limit())
	}
}

func TestOneSeatTooManyDoesNotPassForUnrelatedErrors(t *testing.T) {
	const admitted, run = 5, 100 * time.Millisecond
	w := newWorld(1, 1000)
	w.serve(5*time.Second, run, 3)
	for range 1000 {
		w.now += run / admitted
		w.Observe(limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: w.Limit()})
		for i := 0; i < 6 && w.Limit() > admitted; i++ {
			w.Observe(limit.Sample{Now: w.now, Run: run / 30, Weight: 1, AtWork: min(w.Limit(), admitted+2), Outcome: limit.Failed})
		}
	}
	w.expectNear(t, admitted)
}

func TestDoesNotRetreatFromACostThatItHasFoundFlat(t *testing.T) {
	w := newWorld(1, 1000)
	w.serve(5*time.Second, 100*time.Millisecond, 6)
	w.serve(10*time.Second, 500*time.Millisecond, 24)
	if least, _ := w.serve(5*time.Second, 500*time.Millisecond, 50); least < limit.First {
		t.Errorf("it tried %d", least)
	}
}
