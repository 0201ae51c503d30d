package gui

import (
	"slices"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// BenchmarkRedraw times what the window does for a sample at which every figure
// changes: reading the monitor, setting and laying out the widgets, and drawing
// the charts' pixels. Putting them on the screen is the GPU's work.
func BenchmarkRedraw(b *testing.B) {
	fleet := func(agents, pools, frames int) func(*testing.B) []*agenttest.Agent {
		return func(b *testing.B) (all []*agenttest.Agent) {
			for range agents {
				all = append(all, agenttest.BusyAgent(b, pools, frames))
			}
			return all
		}
	}
	for _, size := range []struct {
		name  string
		start func(*testing.B) []*agenttest.Agent
	}{
		{"50 pools", fleet(1, 50, agenttest.FullHistory)},
		{"500 pools", fleet(1, 500, 240)},
		{"100 agents", fleet(100, 7, 240)},
	} {
		b.Run(size.name, func(b *testing.B) {
			agents := size.start(b)
			f := open(b, Options{}, agents...)
			f.pages.charted.Length = 15 * time.Minute
			for _, page := range []struct {
				name string
				at   intent.Section
				tab  intent.Tab
			}{{name: "overview", at: intent.Overview}, {name: "pool", at: intent.Pool}, {"heat maps", intent.Pool, intent.Times}, {name: "process", at: intent.Process}} {
				b.Run(page.name, func(b *testing.B) {
					f.navigator.GoTo(scene.Location{All: true, Section: page.at, Tab: page.tab, Pool: viewer.PoolKey{App: "shop", Name: "pool-001"}})
					var times []time.Duration
					for b.Loop() {
						b.StopTimer()
						sample(f, agents)
						b.StartTimer()
						start := time.Now()
						f.refresh()
						f.paint()
						times = append(times, time.Since(start))
					}
					slices.Sort(times)
					b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms") // which a busy machine upsets less
				})
			}
		})
	}
}

// sample has each agent send a frame, and waits for them without redrawing.
func sample(f *fixture, agents []*agenttest.Agent) {
	for _, a := range agents {
		a.Step(agenttest.Load)
	}
	for i, a := range agents {
		for sent := a.Frame().Seq; f.live.Instances()[i].Frame.Seq < sent; {
			time.Sleep(100 * time.Microsecond)
		}
	}
}
