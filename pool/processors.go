package pool

import (
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	// processorCheck is how often an adaptive pool asks whether its tasks wait for processors.
	processorCheck = 100 * time.Millisecond

	// Up to twice the processors and spareSeats, too few tasks wait to tell them from other goroutines.
	spareSeats = 4
)

// A processorWatch tells when nearly all tasks at work are ready to run, but have no processor.
// That must hold at more ends in a row than there are tasks, since tasks that sleep in step are
// all ready at once too.
type processorWatch struct {
	nextAt     time.Duration
	inARow     int
	processors int // 0 unless the latest check found the tasks waiting
}

// noteEnd returns the number of processors if the tasks wait for them, and otherwise 0.
func (c *processorWatch) noteEnd(now time.Duration, atWork int) int {
	if now < c.nextAt {
		return c.processors
	}
	processors := runtime.GOMAXPROCS(0)
	if atWork < 2*processors+spareSeats || 4*runnableGoroutines() < 3*(atWork-processors) {
		*c = processorWatch{nextAt: now + processorCheck}
	} else if c.inARow++; c.inARow > atWork {
		*c = processorWatch{nextAt: now + processorCheck, processors: processors}
	}
	return c.processors
}

func runnableGoroutines() int {
	sample := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
