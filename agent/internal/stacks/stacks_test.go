package stacks

import (
	"bytes"
	"context"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func inQuery(ctx context.Context) error { <-ctx.Done(); return nil }
func inMail(ctx context.Context) error  { <-ctx.Done(); return nil }
func inChild(ctx context.Context) error { <-ctx.Done(); return nil }

func deep(depth int, task pool.Task) pool.Task {
	return func(ctx context.Context) error {
		if depth > 0 {
			return deep(depth-1, task)(ctx)
		}
		return task(ctx)
	}
}

// withChild starts a goroutine that has the worker's labels, and then runs task.
func withChild(child, task pool.Task) pool.Task {
	return func(ctx context.Context) error {
		go func() { _ = child(ctx) }()
		return task(ctx)
	}
}

func calling(p *pool.Pool, task pool.Task) pool.Task {
	return func(ctx context.Context) error { return p.Do(ctx, task) }
}

func newPool(t *testing.T, name string) *pool.Pool {
	t.Helper()
	c := pool.Fixed(1, 10)
	c.OnError = func(error) {}
	p, err := pool.New(name, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.ShutdownNow() })
	return p
}

func start(t *testing.T, p *pool.Pool, task pool.Task) {
	t.Helper()
	if err := p.Execute(t.Context(), task, pool.TiedToContext()); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
}

func take(t *testing.T, p *Profiler) Profile {
	t.Helper()
	profile, err := p.Since(t.Context(), time.Now(), 2*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// places words each stack as its innermost function, or "idle", and the workers that it names.
func places(w *protocol.Workers) string {
	var list []string
	for _, s := range w.Stacks {
		place := s.Calls[0].Func[strings.LastIndex(s.Calls[0].Func, ".")+1:]
		if s.Idle {
			place = "idle"
		}
		list = append(list, fmt.Sprint(place, len(s.Workers)))
	}
	return strings.Join(list, " ")
}

func TestAStackBelongsToItsWorker(t *testing.T) {
	for name, tt := range map[string]struct {
		front, db func(db *pool.Pool) pool.Task
		want      [2]string
	}{
		"pools of one name":  {is(inMail), is(inQuery), [2]string{"inMail1", "inQuery1"}},
		"a task's goroutine": {is(withChild(inChild, inMail)), nil, [2]string{"inMail1", ""}},
		"a deep goroutine":   {is(withChild(deep(500, inChild), inMail)), nil, [2]string{"inMail1", ""}},
		"a deep task":        {is(withChild(inChild, deep(500, inMail))), nil, [2]string{"inMail1", ""}},
		"both are deep":      {is(withChild(deep(500, inChild), deep(500, inMail))), nil, [2]string{"", ""}},
		"a goroutine outlives its task": {is(func(context.Context) error {
			return withChild(deep(500, func(context.Context) error { time.Sleep(time.Hour); return nil }), nothing)(context.Background())
		}), nil, [2]string{"idle1", ""}},
		"a call on the task's goroutine": {func(db *pool.Pool) pool.Task { return calling(db, inQuery) }, nil, [2]string{"inQuery1", "inQuery1"}},
		"a deep call":                    {func(db *pool.Pool) pool.Task { return calling(db, deep(500, inQuery)) }, nil, [2]string{"inQuery1", "inQuery1"}},
		"a call from a task's goroutine": {func(db *pool.Pool) pool.Task { return withChild(calling(db, inQuery), inMail) }, nil, [2]string{"inMail1", "inQuery1"}},
		"a submitted task sets labels": {func(db *pool.Pool) pool.Task {
			return func(ctx context.Context) error {
				_ = db.Execute(ctx, func(ctx context.Context) error {
					pprof.Do(ctx, pprof.Labels("query", "orders"), func(ctx context.Context) { _ = inQuery(ctx) })
					return nil
				})
				return inMail(ctx)
			}
		}, nil, [2]string{"inMail1", "inQuery1"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const odd = "a \"b\",\n# labels: 東"
				front, db := newPool(t, odd), newPool(t, odd)
				start(t, front, tt.front(db))
				if tt.db != nil {
					start(t, db, tt.db(db))
				}
				profile := take(t, NewProfiler())
				if got := [2]string{places(profile.Group(front, 1<<20)), places(profile.Group(db, 1<<20))}; got != tt.want {
					t.Errorf("stacks = %q, want %q", got, tt.want)
				}
				time.Sleep(time.Hour)
			})
		})
	}
}

func is(task pool.Task) func(*pool.Pool) pool.Task { return func(*pool.Pool) pool.Task { return task } }

func nothing(context.Context) error { return nil }

func TestACallersStackIsItsWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, "api")
		for range 2 { // the second waits in the queue
			go func() { _ = p.Do(t.Context(), withChild(inChild, inQuery)) }()
		}
		synctest.Wait()
		if got := take(t, NewProfiler()).Group(p, 1<<20); places(got) != "inQuery1" || !got.Taken.Equal(time.Now()) {
			t.Errorf("stacks = %q, taken at %v", places(got), got.Taken)
		}
	})
}

// slowProfiler is one in a process with very many goroutines.
func slowProfiler() *Profiler {
	p := NewProfiler()
	write := p.write
	p.write = func(to *bytes.Buffer) error {
		defer time.Sleep(time.Second)
		return write(to)
	}
	return p
}

func TestAStackIsNeverThatOfAnEarlierTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		moving, hung, profiler := newPool(t, "moving"), newPool(t, "hung"), slowProfiler()
		moveOn := func(task pool.Task) {
			moving.CancelTask(moving.Workers()[0].TaskID)
			start(t, moving, task)
		}
		want := func(profile Profile, of *pool.Pool, want string) {
			t.Helper()
			if got := places(profile.Group(of, 1<<20)); got != want {
				t.Errorf("%s: stacks = %q, want %q", of.Name(), got, want)
			}
		}
		start(t, hung, inChild)
		start(t, moving, inMail)
		first := take(t, profiler)
		moveOn(inQuery)
		want(first, moving, "inMail0")
		want(take(t, profiler), moving, "inQuery1") // however costly, the next is new

		for asked := 0; !take(t, profiler).old; asked++ {
			if asked > 10 {
				t.Fatal("costly profiles are taken without end")
			}
		}
		moveOn(inMail)
		old := take(t, profiler)
		want(old, moving, "")
		want(old, hung, "inChild1")

		patient, err := profiler.Since(t.Context(), time.Now(), time.Hour)
		if want(patient, moving, "inMail1"); err != nil {
			t.Error(err)
		}
	})
}

func TestProfilesAreSpacedOutAndShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := NewProfiler(), time.Now()
		for range 11 {
			take(t, p)
		}
		for range 100 {
			if _, err := p.Since(t.Context(), start, time.Second); err != nil {
				t.Fatal(err)
			}
		}
		if took := time.Since(start); took != 10*shortestRest {
			t.Errorf("11 new profiles and 100 shared ones took %v", took)
		}
	})
}

func TestAHugePoolIsCutToSize(t *testing.T) {
	profile, workers := Profile{taken: time.Now(), workers: map[string]candidates{}}, make([]pool.WorkerInfo, 3000)
	for i := range workers {
		workers[i] = pool.WorkerInfo{Name: fmt.Sprint(strings.Repeat("<", 200), i), ID: fmt.Sprint(i), TaskID: 1}
		calls := slices.Repeat([]protocol.Call{{Func: strings.Repeat("f", 3000), Line: i}}, 1+i%2*maxCalls)
		profile.workers[workers[i].ID] = candidates{own: &stack{calls: innermost(calls)}}
	}
	const size = 64 << 10
	got := profile.group(0, workers, size)
	if n := encodedSize(got); n > size || len(got.Stacks) == 0 || len(got.Workers) == 0 || len(got.Workers)+got.Omitted != len(workers) {
		t.Errorf("%d bytes, %d stacks, %d workers and %d omitted", n, len(got.Stacks), len(got.Workers), got.Omitted)
	}
}
