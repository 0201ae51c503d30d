package viewer

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Totals are the sums over several pools. Its Load has no percentiles, and
// holds what the pools that report each figure have.
type Totals struct {
	Load
	Pools   int
	Ailing  int // of the pools, those in trouble
	Paused  int
	Unknown int              // of the pools, those that are stale or have no verdict
	Worst   protocol.Verdict // of those in trouble
	Oldest  time.Duration    // the age of the oldest queued task
}

// Sum adds up pools. Stale ones are left out, unless all are stale.
func Sum(pools []Pool) Totals {
	t := Totals{Pools: len(pools)}
	if len(pools) > 0 {
		t.Stale, t.unreported = !slices.ContainsFunc(pools, func(p Pool) bool { return !p.Stale }), ^figureSet(0)
	}
	for i := range pools {
		p := &pools[i]
		switch verdict := p.Diagnosis.Verdict; {
		case p.Stale || verdict == "" || p.Age > 0 && !verdict.Unhealthy():
			t.Unknown++
		case verdict == protocol.Paused:
			t.Paused++
		case p.InTrouble():
			if t.Ailing++; verdict.Rank() > t.Worst.Rank() {
				t.Worst = verdict
			}
		}
		if p.Stale && !t.Stale {
			continue
		}
		t.Workers, t.Active, t.Waiting, t.Queued = t.Workers+p.Workers, t.Active+p.Active, t.Waiting+p.Waiting, t.Queued+p.Queued
		t.Sizes, t.Oldest = t.add(p.Total), max(t.Oldest, p.OldestQueued)
		t.Known, t.unreported = t.Known || p.Current.Known, t.unreported&p.Current.unreported
		t.addRates(&p.Current.Rates)
	}
	return t
}

// CoresInUse returns the cores that some instances use, and the cores that they
// can use. Those on one host share its cores. Stale instances are left out,
// unless none is live.
func CoresInUse(instances []Instance) (used, of float64, known bool) {
	type host struct {
		name  string
		cores int
	}
	anyLive := slices.ContainsFunc(instances, func(in Instance) bool { return in.Status == Live })
	limits, counted := map[host]float64{}, map[string]bool{}
	for i := range instances {
		in := &instances[i]
		if in.Frame == nil || in.Frame.Process.CPU == nil || anyLive && in.Status != Live || counted[in.Frame.Run] {
			continue
		}
		p := &in.Frame.Process
		counted[in.Frame.Run] = true // an agent may be reached at two addresses
		used += max(*p.CPU, 0)
		limits[host{in.Hello.Host, p.HostCores}] += max(p.CPULimit, 0)
	}
	for h, limit := range limits {
		if h.cores > 0 {
			limit = min(limit, float64(h.cores))
		}
		of += limit
	}
	return used, of, of > 0
}

// Workforce adds up those of a process's pools whose workers are goroutines.
func Workforce(pools []Pool) Totals {
	return Sum(slices.DeleteFunc(slices.Clone(pools), func(p Pool) bool { return lends(p.Kind) }))
}
