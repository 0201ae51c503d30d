package notify

import (
	"testing"
	"testing/synctest"
)

func TestAQueueDropsAndCountsWhatItCannotHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var delivered, missed int
		q, gate := &queue{missed: func(n int) { missed += n }}, make(chan struct{})
		q.send(func() { <-gate })
		synctest.Wait()
		for range maxWaiting + 7 {
			q.send(func() { delivered++ })
		}
		close(gate)
		if q.flush(t.Context()); delivered != maxWaiting || missed != 7 {
			t.Errorf("%d delivered and %d missed", delivered, missed)
		}
	})
}
