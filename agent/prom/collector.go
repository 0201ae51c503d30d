package prom

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An Agent has the samples of a changing set of pools. *agent.Agent is one.
type Agent interface {
	Samples() []protocol.Pool
}

// A Collector is a [prometheus.Collector] of pools. A registry takes one.
type Collector struct {
	agent Agent

	// mu is held for a whole scrape, so that two at once cannot hand their
	// samples to a histogram out of order.
	mu    sync.Mutex
	pools map[identity]*histograms
}

// An identity tells a pool from one that had its name before.
type identity struct {
	name  string
	epoch uint64
}

// NewCollector returns a collector of these pools. It needs no agent, and
// exports no verdicts. If two pools share a name, the second is labelled
// "name (2)".
func NewCollector(pools ...pool.Service) *Collector {
	return ForAgent(fixedPools(slices.Clone(pools)))
}

// ForAgent returns a collector of whatever pools and sources a has at each
// scrape, and of their verdicts.
func ForAgent(a Agent) *Collector { return &Collector{agent: a} }

type fixedPools []pool.Service

func (f fixedPools) Samples() (samples []protocol.Pool) {
	for i, p := range f {
		if !slices.Contains(f[:i], p) {
			s := snapshot.Figures(p.Name(), new(p.Stats()))
			s.Epoch = uint64(i)
			samples = append(samples, s)
		}
	}
	return samples
}

// Describe implements [prometheus.Collector].
func (*Collector) Describe(ch chan<- *prometheus.Desc) {
	for _, m := range figureMetrics {
		ch <- m.desc
	}
	for _, m := range settingMetrics {
		ch <- m.desc
	}
	for _, desc := range otherDescs {
		ch <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c *Collector) Collect(ch chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	samples := c.agent.Samples()
	pools := make(map[identity]*histograms, len(samples))
	taken := make(map[string]bool, len(samples))
	for i := range samples {
		p := &samples[i]
		id := identity{p.Name, p.Epoch}
		if pools[id] = c.pools[id]; pools[id] == nil {
			pools[id] = new(histograms)
		}

		// One repeated series would fail the application's whole scrape.
		name := strings.ToValidUTF8(p.Name, "\uFFFD")
		label := name
		for n := 2; taken[label]; n++ {
			label = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[label] = true

		out := series{ch, label}
		out.health(p)
		if p.Age == 0 { // Prometheus would take old figures for current ones
			out.figures(p)
			pools[id].export(out, p)
		}
	}
	c.pools = pools
}
