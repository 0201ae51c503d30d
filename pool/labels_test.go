package pool_test

import (
	"context"
	"runtime/pprof"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// labelsOf returns the labels that a profile shows for the goroutine that waits at a gate.
func labelsOf(t *testing.T) string {
	t.Helper()
	synctest.Wait()
	var profile strings.Builder
	must(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	for goroutine := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(goroutine, "(*gate).task") {
			_, labels, _ := strings.Cut(goroutine, "# labels: ")
			labels, _, _ = strings.Cut(labels, "\n")
			return labels
		}
	}
	t.Fatal("no goroutine waits at a gate")
	return ""
}

func named(name string) func(string, pool.Config) (*pool.Pool, error) {
	return func(_ string, c pool.Config) (*pool.Pool, error) { return pool.New(name, c) }
}

func TestTaskHasItsSubmittersLabelsAndItsOwnWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		front, _ := open(t, named("front"), pool.Fixed(1, 1))
		db, _ := open(t, named("db"), pool.Fixed(1, 1))
		g := newGate(t)
		must(t, front.Execute(pprof.WithLabels(background, pprof.Labels("tenant", "a")), func(ctx context.Context) error {
			return db.Execute(ctx, func(ctx context.Context) (err error) {
				pprof.Do(ctx, pprof.Labels("query", "orders"), func(ctx context.Context) { err = g.task(ctx) })
				return err
			})
		}))
		equal(t, "labels", labelsOf(t), `{"pool":"db", "query":"orders", "tenant":"a", "worker":"db-1", "worker_id":"`+db.Workers()[0].ID+`"}`)
	})
}

func TestTaskLeavesNoLabelsOnItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := newPool(t, pool.Fixed(1, pool.Unbounded))
		for range 5000 { // so many that most are not timed
			must(t, p.Execute(background, func(context.Context) error {
				pprof.Do(background, pprof.Labels("a", "b"), func(context.Context) {})
				return nil
			}))
		}
		hold(t, p, 1)
		equal(t, "labels", labelsOf(t), `{"pool":"test", "worker":"test-1", "worker_id":"`+p.Workers()[0].ID+`"}`)
	})
}

func TestCallInsideATaskIsLabelledForBothWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		front, _ := open(t, named("front"), pool.Fixed(1, 1))
		db, _ := open(t, named("db"), pool.Fixed(1, 1))
		g := newGate(t)
		must(t, front.Execute(background, func(ctx context.Context) error { return db.Do(ctx, g.task) }))
		equal(t, "labels", labelsOf(t), `{"pool":"db", "worker":"db-1", "worker_id":"`+front.Workers()[0].ID+","+db.Workers()[0].ID+`"}`)
	})
}
