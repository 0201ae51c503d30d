package prom

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An Agent knows a changing set of pools and their verdicts. *agent.Agent is one.
type Agent interface {
	Pools() []pool.Service
	Diagnosis(name string) (protocol.Diagnosis, bool)
}

// A Collector is a [prometheus.Collector] of pools. A registry takes one.
type Collector struct {
	agent Agent

	// mu is held for a whole scrape, so that two at once cannot hand their
	// snapshots to a histogram out of order.
	mu    sync.Mutex
	pools map[pool.Service]*histograms
}

// NewCollector returns a collector of these pools. It needs no agent, and
// exports no verdicts. If two pools share a name, the second is labelled
// "name (2)".
func NewCollector(pools ...pool.Service) *Collector {
	return ForAgent(fixedPools(slices.Clone(pools)))
}

// ForAgent returns a collector of whatever pools are registered with a at each
// scrape, and of their verdicts.
func ForAgent(a Agent) *Collector { return &Collector{agent: a} }

type fixedPools []pool.Service

func (f fixedPools) Pools() []pool.Service                     { return f }
func (fixedPools) Diagnosis(string) (protocol.Diagnosis, bool) { return protocol.Diagnosis{}, false }

// Describe implements [prometheus.Collector].
func (*Collector) Describe(ch chan<- *prometheus.Desc) {
	for _, m := range plainMetrics {
		ch <- m.desc
	}
	for _, desc := range []*prometheus.Desc{stateDesc, verdictDesc, tasksDesc, waitDesc, runDesc, namedTasksDesc, namedRunDesc} {
		ch <- desc
	}
}

// Collect implements [prometheus.Collector].
func (c *Collector) Collect(ch chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	services := c.agent.Pools()
	pools := make(map[pool.Service]*histograms, len(services))
	taken := make(map[string]bool, len(services))
	for _, p := range services {
		if pools[p] != nil {
			continue
		}
		h := c.pools[p]
		if h == nil {
			h = new(histograms)
		}
		pools[p] = h

		// One repeated series would fail the application's whole scrape.
		name := labelValue(p.Name())
		label := name
		for n := 2; taken[label]; n++ {
			label = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[label] = true

		stats := p.Stats()
		out := series{ch, label}
		out.stats(&stats)
		h.export(out, &stats)
		if d, ok := c.agent.Diagnosis(p.Name()); ok {
			oneOf(out, verdictDesc, verdicts, d.Verdict)
		}
	}
	c.pools = pools
}

// labelValue makes any text a valid label value. The encoder escapes the rest.
func labelValue(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
