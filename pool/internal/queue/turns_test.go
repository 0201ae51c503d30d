package queue

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"
)

func TestTheNextTaskIsThatOfTheFirstClaim(t *testing.T) {
	for _, keys := range []int{3, 40, 100_000} {
		var (
			h       Head
			tail    Tail
			started []Ticket
		)
		Open(&h, &tail)
		h.Reorder(NewFair())
		random := rand.New(rand.NewPCG(uint64(keys), 1))
		for step := range 5000 {
			switch action := random.IntN(8); {
			case action < 3 || h.Len() == 0:
				e := Entry{Share: Share{Key: strconv.Itoa(random.IntN(keys))}}
				e.Task, e.Flags = func(context.Context) error { return nil }, Shared
				tail.Push(&e)
				h.See(&tail)
			case action == 3:
				h.RemoveOldest()
			case action < 6 && len(started) > 0:
				i := random.IntN(len(started))
				started[i].End(time.Duration(random.IntN(1000)), true)
				started = slices.Delete(started, i, i+1)
			default:
				f := h.Fair()
				chosen := f.firstOf(Priority(0).Index()).line
				for n := range f.arrivals.All {
					if n.line.claim().Before(chosen.claim()) {
						t.Fatalf("%d keys, step %d: %v goes before %v", keys, step, chosen.claim(), n.line.claim())
					}
				}
				started = append(started, h.Take(new(Entry)))
			}
		}
	}
}
