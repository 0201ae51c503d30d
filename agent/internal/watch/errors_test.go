package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// failAtOnce has a task of a name fail with each error, between two frames.
func (r *rig) failAtOnce(name string, n int, err func(i int) error) {
	pass(time.Millisecond)
	for i := range n {
		_ = r.pool.Do(r.Context(), func(context.Context) error { return err(i) }, pool.Named(name))
	}
	pass(time.Second - time.Millisecond)
}

func (r *rig) wantCounts(want ...string) {
	r.Helper()
	var got []string
	for _, e := range r.shown("orders").Errors {
		got = append(got, fmt.Sprintf("%s: %d %s %v", e.Task, e.Count, e.Text, e.Estimated))
	}
	if !slices.Equal(got, want) {
		r.Errorf("errors = %q, want %q", got, want)
	}
}

func TestErrorsAreCountedByNameAndLikeness(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		mixed := func(i int) error {
			if i%4 == 3 {
				return errors.New("card declined")
			}
			return fmt.Errorf("order %d not found", i)
		}
		r.failAtOnce("pay", 200, mixed)
		r.failAtOnce("pay", 4, mixed)
		r.failAtOnce("ship", 1, mixed)
		r.wantCounts("pay: 153 order … not found false", "pay: 51 card declined false", "ship: 1 order 0 not found false")

		r.failAtOnce("ship", 1000, func(int) error { return errors.New("no van") })
		r.wantCounts("pay: 153 order … not found false", "pay: 51 card declined false", "ship: 1 order 0 not found false", "ship: 1000 no van true")
	})
}

func TestTheVerdictNamesTheCommonestErrorAndNotTheLast(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		for range 10 {
			r.failAtOnce("pay", 10, func(i int) error {
				if i == 9 {
					return errors.New("card declined")
				}
				return fmt.Errorf("order %d not found", i)
			})
		}
		if d := r.shown("orders").Diagnosis; !strings.Contains(d.Advice, `The commonest error is "order … not found"`) {
			t.Errorf("diagnosis = %+v", d)
		}
	})
}

func TestNewAndCommonErrorsOutlastAFloodOfDifferentOnes(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		distinct := func(i int) error { return errors.New("no " + strings.Repeat("x", i+1)) }
		r.failAtOnce("pay", 240, func(i int) error { return distinct(i % 40) })
		pass(4 * time.Minute)
		r.failAtOnce("pay", 2, func(int) error { return errors.New("refused") })
		r.failAtOnce("pay", 100, func(i int) error { return distinct(100 + i) })
		listed := r.shown("orders").Errors
		if len(listed) != 32 || !slices.ContainsFunc(listed, func(e protocol.ErrorCount) bool { return e.Text == "refused" && e.Count == 2 }) {
			t.Errorf("errors = %+v", listed)
		}
	})
}

func TestErrorsThatAreSlowToWordAreCountedLater(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		r.failAtOnce("pay", 3, func(int) error { return wordedBy(func() string { time.Sleep(410 * time.Millisecond); return "slow" }) })
		r.failAtOnce("pay", 2, func(int) error { return errors.New("quick") })
		pass(2 * time.Second)
		r.wantCounts("pay: 3 slow false", "pay: 2 quick false")
	})
}

func explode(context.Context) error {
	var prices map[string]int
	prices["ann@example.com"]++ //nolint:staticcheck // it is meant to panic
	return nil
}

func TestTheLatestPanicComesWithItsOwnCalls(t *testing.T) {
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		r.must(r.pool.Execute(r.Context(), func(context.Context) error { panic("earlier") }, pool.Named("old")))
		pass(time.Second)
		r.must(r.pool.Execute(r.Context(), explode, pool.Named("price")))
		pass(time.Second)
		p := r.shown("orders").Panic
		if p == nil || p.Task != "price" || p.Text != "panic: assignment to entry in nil map" || time.Since(p.Time) != time.Second {
			t.Fatalf("panic = %+v", p)
		}
		if last := p.Calls[len(p.Calls)-1]; !strings.HasSuffix(last.Func, "/watch.explode") || !strings.HasSuffix(last.File, "/errors_test.go") || last.Line == 0 ||
			slices.ContainsFunc(p.Calls, func(c protocol.Call) bool { return strings.Contains(c.Func, "/pool.") }) {
			t.Errorf("calls = %+v", p.Calls)
		}
	})
}

func TestTheApplicationHasItsSayInCountedErrorsAndPanics(t *testing.T) {
	reword := func(c *Config) {
		c.ErrorText = func(_, task, text string) string {
			if task == "hidden" {
				return ""
			}
			return strings.ReplaceAll(text, "Ann", "someone")
		}
	}
	withRig(t, pool.Fixed(4, 10), func(r *rig) {
		r.failAtOnce("mail", 2, func(int) error { return errors.New("Ann is away") })
		r.must(r.pool.Execute(r.Context(), func(context.Context) error { panic("Ann") }, pool.Named("hidden")))
		pass(time.Second)
		r.wantCounts("mail: 2 someone is away false")
		if p := r.shown("orders").Panic; p == nil || p.Text != "" || len(p.Calls) == 0 {
			t.Errorf("panic = %+v", p)
		}
	}, reword)
}
