package stacks

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func descend(ctx context.Context, depth int) error {
	if depth > 0 {
		return descend(ctx, depth-1)
	}
	<-ctx.Done()
	return nil
}

func TestADeepStackInAnOddlyNamedPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const name = "a \"b\":\"c\\\n\n# labels: 東"
		p, err := pool.New(name, pool.Fixed(2, 0))
		if err != nil {
			t.Fatal(err)
		}
		defer p.ShutdownNow()
		for _, depth := range []int{500, 600} {
			if err := p.Execute(t.Context(), func(ctx context.Context) error { return descend(ctx, depth) }); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
		profile, err := NewProfiler().Since(t.Context(), time.Now())
		got := profile.Group(name, snapshot.Workers(p), 1<<20).Stacks
		if err != nil || len(got) != 1 || got[0].Count != 2 || len(got[0].Calls) != MaxCalls || !strings.HasSuffix(got[0].Calls[0].Func, ".descend") {
			t.Errorf("stacks = %+v, %v", got, err)
		}
	})
}

func TestProfilesAreSpacedOutAndShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, start := NewProfiler(), time.Now()
		for range 11 {
			if _, err := p.Since(t.Context(), time.Now()); err != nil {
				t.Fatal(err)
			}
		}
		for range 100 {
			if _, err := p.Since(t.Context(), start); err != nil {
				t.Fatal(err)
			}
		}
		if took := time.Since(start); took != 10*shortestRest {
			t.Errorf("11 new profiles and 100 shared ones took %v", took)
		}
	})
}

func TestAHugePoolIsCutToSize(t *testing.T) {
	profile, workers := Profile{}, make([]protocol.Worker, 3000)
	for i := range workers {
		workers[i] = protocol.Worker{Name: fmt.Sprint(strings.Repeat("<", 200), i), TaskID: 1}
		profile[workerID{"p", workers[i].Name}] = []protocol.Call{{Func: strings.Repeat("f", 300), Line: i}}
	}
	const size = 64 << 10
	got := profile.Group("p", workers, size)
	if n := encodedSize(got); n > size || len(got.Stacks) == 0 || len(got.Workers) == 0 || len(got.Workers)+got.Omitted != len(workers) {
		t.Errorf("%d bytes, %d stacks, %d workers and %d omitted", n, len(got.Stacks), len(got.Workers), got.Omitted)
	}
}
