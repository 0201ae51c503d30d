package pool

import (
	"runtime"
	"runtime/metrics"
	"time"
)

const (
	// processorCheck is how often a busy adaptive pool asks whether its tasks wait for processors.
	processorCheck = 100 * time.Millisecond

	// They do if, processorLooks times in a row, waitingShare of those that cannot have a processor
	// are ready to run, and strayGoroutines more. Tasks that sleep in step are all ready too, but only once.
	processorLooks, waitingShare, strayGoroutines = 3, 0.75, 2
)

// awaitedProcessors returns the number of processors if so many tasks at work wait for them, and
// otherwise 0. It takes turns with the tasks, so it must be called with no lock.
func awaitedProcessors(atWork int) int {
	processors := runtime.GOMAXPROCS(0)
	if atWork <= processors {
		return 0
	}
	for range processorLooks {
		// A fake clock stands still during the turn. On such a clock a wait for a processor costs
		// nothing, so how busy the machine is must not count.
		began := time.Now()
		if runtime.Gosched(); time.Since(began) == 0 {
			return 0
		}
		runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
		metrics.Read(runnable)
		if float64(runnable[0].Value.Uint64()) < waitingShare*float64(atWork-processors)+strayGoroutines {
			return 0
		}
	}
	return processors
}
