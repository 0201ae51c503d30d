package limit_test

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool/internal/limit"
)

const database, cache = 1, 2 // names

// end lets some time pass, and ends a task in a full pool.
func (w *world) end(after, run time.Duration, name uint8, how limit.Outcome) {
	w.now += after
	w.Observe(limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: w.Limit(), Name: name, Outcome: how, Proven: true})
}

func (w *world) timeOut(times int) {
	for range times {
		w.end(time.Second, time.Second, database, limit.TimedOut)
	}
}

func (w *world) expectHome(t *testing.T, want int) {
	t.Helper()
	if move := w.LastMove(); move.To != want {
		t.Fatalf("it moved %+v, want it at %d", move, want)
	}
}

func collapsed(t *testing.T) *world {
	t.Helper()
	w := newWorld(1, 1000)
	w.timeOut(25)
	w.expectHome(t, 1)
	return w
}

// timeOutAwaited ends tasks for whose seats others wait.
func (w *world) timeOutAwaited(times int, run time.Duration) {
	for range times {
		w.now += time.Second
		w.Observe(limit.Sample{Now: w.now, Run: run, Weight: 1, AtWork: w.Limit(), Name: database, Outcome: limit.TimedOut, Proven: true, Awaited: true})
	}
}

func TestTimeOutsInARowLeaveTheirSeatsEmptyUntilAnAnswerComesOrNoneWaits(t *testing.T) {
	for _, last := range []limit.Outcome{limit.Succeeded, limit.Failed, limit.TimedOut} {
		w := newWorld(1, 1000)
		w.end(time.Second, 600*time.Millisecond, database, limit.Succeeded)
		w.timeOutAwaited(5, time.Second)
		w.timeOutAwaited(1, 100*time.Millisecond) // its caller left early, which says nothing
		if w.Limit() != limit.First-3 {
			t.Fatalf("the limit is %d, want %d", w.Limit(), limit.First-3)
		}
		if w.end(time.Second, time.Second, database, last); w.Limit() != limit.First {
			t.Errorf("after outcome %d the limit is %d, want %d", last, w.Limit(), limit.First)
		}
		w.expectHome(t, limit.First)
	}
}

func TestSecondCutNeedsFewerTimeOutsOnceTheyComeOneAtATime(t *testing.T) {
	w := newWorld(1, 1000)
	w.end(time.Second, 600*time.Millisecond, database, limit.Succeeded)
	w.timeOutAwaited(10, time.Second)
	w.expectHome(t, 5)
	w.timeOutAwaited(6, 8*time.Second) // the rest of those that began before the cut
	w.timeOutAwaited(3, time.Second)
	w.expectHome(t, 1)
}

func TestCutIsTakenBackAfterAnIdleOrQuietSpell(t *testing.T) {
	for _, gap := range []time.Duration{time.Hour, time.Second} {
		w := collapsed(t)
		for end := w.now + time.Minute; w.now < end; {
			w.now += gap
			w.Observe(limit.Sample{Now: w.now, Run: 100 * time.Millisecond, Weight: 1, AtWork: 1, Name: database})
		}
		w.expectHome(t, limit.First)
	}
}

func TestCutStandsWhileTheSeatsAreInUse(t *testing.T) {
	w := collapsed(t)
	for range 120 {
		w.run(time.Second, kneeAt(1, 1, 500*time.Millisecond), 0)
		if move := w.LastMove(); move.To >= limit.First {
			t.Fatalf("it moved %+v", move)
		}
	}
}

func TestCutStandsThroughAGapBetweenArrivals(t *testing.T) {
	w := collapsed(t)
	w.run(time.Minute, kneeAt(1, 1, 500*time.Millisecond), 0)
	w.now += 1500 * time.Millisecond
	w.Observe(limit.Sample{Now: w.now, Run: 500 * time.Millisecond, Weight: 1, AtWork: 1})
	if move := w.LastMove(); move.To >= limit.First {
		t.Errorf("it moved %+v", move)
	}
}

// expectBack has tasks time out until the cuts are taken back, which is to be between two times.
func (w *world) expectBack(t *testing.T, to int, soonest, latest time.Duration) {
	t.Helper()
	began := w.now
	for w.Limit() == 1 && w.now-began <= latest {
		w.timeOut(1)
	}
	if w.expectHome(t, to); w.now-began < soonest {
		t.Errorf("the cuts were taken back after %v, want at least %v", w.now-began, soonest)
	}
}

func TestDeadDependencyDoesNotHoldOtherTasksToOneWorker(t *testing.T) {
	for _, other := range []uint8{cache, database} {
		w := collapsed(t)
		w.end(time.Millisecond, time.Millisecond, other, limit.Succeeded)
		w.expectBack(t, limit.First, 0, 3*time.Second)
	}
}

func TestCutThatGainsNothingInAnOutageIsTakenBackAndNoMore(t *testing.T) {
	w := collapsed(t)
	w.expectBack(t, limit.First, 10*time.Second, 30*time.Second)
	w.timeOut(25)
	w.expectHome(t, limit.First)
}

func TestDependencyThatSlowedDownGetsTimeToClearItsBacklog(t *testing.T) {
	w := newWorld(1, 1000)
	w.end(time.Second, 900*time.Millisecond, database, limit.Succeeded)
	w.timeOut(50)
	w.expectBack(t, limit.First, time.Minute, 2*time.Minute)
}

func TestOverloadIsFoundThoughAnotherNameSucceeds(t *testing.T) {
	w := newWorld(1, limit.First)
	for end := w.now + time.Minute; w.now < end && w.LastMove().Reason != limit.TimingOut; {
		w.end(10*time.Millisecond, time.Millisecond, cache, limit.Succeeded)
		for range 4 {
			w.end(10*time.Millisecond, time.Second, database, limit.TimedOut)
		}
	}
	w.expectHome(t, 1)

	for range 8 { // so it is not down, and the cut has gained
		w.end(100*time.Millisecond, 100*time.Millisecond, database, limit.Succeeded)
	}
	w.timeOut(5)
	w.expectHome(t, 1)
}

func TestCallersThatLeaveTooSoonDoNotCutTheLimit(t *testing.T) {
	w := newWorld(1, limit.First)
	w.now += time.Second
	gap := func() time.Duration { return 330 * time.Millisecond / time.Duration(w.Limit()) }
	for range 100 {
		w.end(gap(), 600*time.Millisecond, database, limit.Succeeded)
		for range 9 {
			w.end(gap(), 300*time.Millisecond, database, limit.TimedOut)
			if move := w.LastMove(); move.Reason == limit.TimingOut {
				t.Fatalf("it moved %+v", move)
			}
		}
	}
	for range 200 { // until none succeeds any more
		w.end(gap(), 300*time.Millisecond, database, limit.TimedOut)
	}
	if move := w.LastMove(); move.Reason != limit.TimingOut {
		t.Errorf("it moved %+v, want a cut", move)
	}
}

func TestCutForWhatLookedLikeLongPollsIsHalfRestored(t *testing.T) {
	w := newWorld(1, 1000)
	for w.Limit() > 1 {
		w.now += time.Second
		w.Observe(limit.Sample{Now: w.now, Run: time.Second, Weight: 1, AtWork: w.Limit(), Outcome: limit.TimedOut})
	}
	for range 3 {
		w.end(time.Second, time.Second/2, database, limit.Succeeded)
	}
	w.expectHome(t, limit.First/2)
}

func TestQuickErrorsOfADeadNameDoNotDisturbTheOthers(t *testing.T) {
	w, undisturbed, dependency := newWorld(1, 1000), newWorld(1, 1000), kneeAt(100, 1, time.Second)
	for range 3000 {
		undisturbed.run(1, dependency, 0)
		w.run(1, dependency, 0)
		for range 50 {
			w.end(0, time.Millisecond, cache, limit.Failed)
		}
		if w.Limit() < limit.First && undisturbed.Limit() >= limit.First {
			t.Fatalf("the limit is %d, and would be %d without the errors", w.Limit(), undisturbed.Limit())
		}
	}
	w.expectNear(t, 100)
}
