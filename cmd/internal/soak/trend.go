package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// How far a level may move and still be flat. Queues vary with the pools'
// settings, and the kept frames creep up as counters gain digits and histograms
// gain buckets.
const (
	heapSlack      = 512 << 10
	heapSlackShare = 0.03
	goroutineSlack = 3
)

// A trend is the readings of a run, evenly spaced.
type trend struct {
	heap       []float64 // live bytes
	goroutines []float64 // apart from workers, whose number is changed on purpose
}

// measure takes the readings, and ends early only with the cause of ctx.
func measure(ctx context.Context, out io.Writer, duration time.Duration, l *load, crowd *viewers) (trend, error) {
	var t trend
	began := time.Now()
	tick := time.NewTicker(duration / readings)
	defer tick.Stop()
	for i := range readings {
		select {
		case <-ctx.Done():
			return t, context.Cause(ctx)
		case <-tick.C:
		}
		var m runtime.MemStats
		var goroutines int
		crowd.whileAway(func() {
			runtime.GC()
			runtime.GC() // the first only moves what a sync.Pool holds aside
			runtime.ReadMemStats(&m)
			goroutines = runtime.NumGoroutine() - l.workers()
		})
		t.heap, t.goroutines = append(t.heap, float64(m.HeapAlloc)), append(t.goroutines, float64(goroutines))
		if i%2 == 1 {
			fmt.Fprintf(out, "%8v  heap %-9s goroutines besides workers %-3d tasks %d\n",
				time.Since(began).Round(time.Second), human.Bytes(m.HeapAlloc), goroutines, l.accepted())
		}
	}
	return t, nil
}

// quarters returns the medians of the third and the last quarter.
func quarters(readings []float64) (third, last float64) {
	n := len(readings)
	median := func(part []float64) float64 { return slices.Sorted(slices.Values(part))[len(part)/2] }
	return median(readings[n/2 : n*3/4]), median(readings[n*3/4:])
}

func (t trend) report(out io.Writer) error {
	var errs []error
	from, to := quarters(t.heap)
	allowed := max(heapSlack, heapSlackShare*from)
	fmt.Fprintf(out, "Heap:       %.0f KiB in the third quarter and %.0f KiB in the last (medians; it may rise by %.0f KiB)\n",
		from/1024, to/1024, allowed/1024)
	if to-from > allowed {
		errs = append(errs, errors.New("the heap is not flat"))
	}
	from, to = quarters(t.goroutines)
	fmt.Fprintf(out, "Goroutines: %.0f in the third quarter and %.0f in the last, besides workers\n", from, to)
	if to-from > goroutineSlack {
		errs = append(errs, errors.New("the number of goroutines is not flat"))
	}
	return errors.Join(errs...)
}

// goroutinesReturn waits for the goroutines that are on their way out.
func goroutinesReturn(out io.Writer, before int) error {
	for began := time.Now(); runtime.NumGoroutine() > before && time.Since(began) < stopTimeout; {
		time.Sleep(10 * time.Millisecond)
	}
	after := runtime.NumGoroutine()
	fmt.Fprintf(out, "Closed:     %d goroutines before the run and %d after\n", before, after)
	if after > before {
		return errors.New("goroutines outlived the pools and the agent")
	}
	return nil
}
