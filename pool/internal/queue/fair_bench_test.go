package queue

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// BenchmarkSortedTask keeps a backlog of tasks, each with one of so many keys at random.
func BenchmarkSortedTask(b *testing.B) {
	for _, backlog := range []int{1000, 50_000} {
		for _, keys := range []int{16, 1000, 50_000, 1_000_000} {
			b.Run(fmt.Sprintf("%d queued of %d keys", backlog, keys), func(b *testing.B) {
				var (
					h Head
					t Tail
				)
				Open(&h, &t)
				h.Reorder(NewFair())
				random, names := rand.New(rand.NewPCG(1, 2)), make([]string, 1<<20)
				for i := range names {
					names[i] = strconv.Itoa(random.IntN(keys))
				}
				push := func() {
					t.Push(&Entry{Slot: Slot{Task: func(context.Context) error { return nil }, Marks: Marks{Flags: Shared}}, Share: Share{Key: names[int(t.Pushed())%len(names)]}})
					h.See(&t)
				}
				for range backlog {
					push()
				}
				for b.Loop() {
					push()
					h.Fair()
					h.Take(new(Entry)).End(time.Duration(1000+random.IntN(1000)), true)
				}
			})
		}
	}
}
