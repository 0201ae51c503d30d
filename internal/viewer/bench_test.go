package viewer

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// alike gives all pools the same busy load, since making a load takes longer
// than reading it.
func alike(pools int) func(*protocol.Frame) {
	f, load := &protocol.Frame{Pools: agenttest.Pools(1)}, agenttest.Busy(1, 500)
	return func(next *protocol.Frame) {
		f = agenttest.Next(f)
		load(f)
		for i := range pools {
			name := next.Pools[i].Name
			next.Pools[i] = f.Pools[0]
			next.Pools[i].Name = name
		}
	}
}

func BenchmarkViews(b *testing.B) {
	for _, size := range []struct{ agents, pools, minutes int }{{1, 50, 60}, {1, 500, 15}, {100, 7, 5}} {
		b.Run(fmt.Sprintf("%d agents of %d pools", size.agents, size.pools), func(b *testing.B) {
			before, m := heapInUse(), New(Options{})
			var feeds []*feed
			for i := range size.agents {
				feeds = append(feeds, newFeed(m, fmt.Sprint(i), start, agenttest.Pools(size.pools)...))
			}
			load := alike(size.pools)
			step := func() {
				feeds[0].steps(1, load)
				for _, f := range feeds[1:] {
					f.steps(1, func(next *protocol.Frame) { next.Pools = feeds[0].frame.Pools })
				}
			}
			for range size.minutes * 240 {
				step()
			}
			heap := float64(heapInUse()-before) / 1e6
			for _, read := range []struct {
				name string
				run  func()
			}{
				{"next frames", step},
				{"pools", func() { m.Pools() }},
				{"sparkline", func() { m.Sparkline("pool-001", 60) }},
				{"series", func() { m.Series("pool-001", Range{From: m.Now().Add(-15 * time.Minute), Points: 600}) }},
			} {
				b.Run(read.name, func(b *testing.B) {
					for b.Loop() {
						read.run()
					}
					b.ReportMetric(heap, "MB-held")
				})
			}
		})
	}
}

// BenchmarkDay is for -benchtime 1x.
func BenchmarkDay(b *testing.B) {
	for b.Loop() {
		before := heapInUse()
		f, load, done := newFeed(New(Options{}), "a", start, agenttest.Pools(50)...), alike(50), 0
		for _, minutes := range []int{15, 45, 120, 24 * 60} {
			f.steps((minutes-done)*240, load)
			done = minutes
			b.ReportMetric(float64(heapInUse()-before)/1e6, fmt.Sprintf("MB-at-%dmin", minutes))
		}
		allDrawable(b, f.m)
	}
}

func BenchmarkFirstView(b *testing.B) {
	for _, pools := range []int{50, 500} {
		a := agenttest.Start(b, agenttest.Pools(pools)...)
		a.Backfill(40, alike(pools))
		b.Run(fmt.Sprintf("%d pools", pools), func(b *testing.B) {
			for b.Loop() {
				m := New(Options{History: -1})
				if follow(b, m, a.Target()); len(m.Pools()) != pools {
					b.Fatal("pools are missing")
				}
				m.Close()
			}
		})
	}
}

func BenchmarkReplayOf20Pools(b *testing.B) {
	for _, hours := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dh", hours), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "long"+record.Extension)
			w := must(record.Create(path))
			s, f, load := w.Stream(), &protocol.Frame{Time: start, Pools: agenttest.Pools(20)}, alike(20)
			_ = s.Write(protocol.Message{Hello: &protocol.Hello{Interval: agenttest.Interval}})
			for range hours * 14_400 {
				f = agenttest.Next(f)
				load(f)
				_ = s.Write(protocol.Message{Frame: f})
			}
			if err := w.Close(); err != nil {
				b.Fatal(err)
			}
			before := heapInUse()
			p := openReplay(b, path)
			heap := float64(heapInUse()-before) / 1e6
			b.Run("open", func(b *testing.B) {
				for b.Loop() {
					must(OpenReplay(path)).Close()
				}
				b.ReportMetric(float64(w.Progress().Bytes)/1e6, "MB-file")
				b.ReportMetric(heap, "MB-held")
			})
			b.Run("scrub", func(b *testing.B) {
				for b.Loop() {
					if err := p.move(at(rand.Float64()*3600*float64(hours)), true); err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
