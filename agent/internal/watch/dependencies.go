package watch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/agent/internal/waits"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// While a pool shows trouble, its workers are counted in their stacks every
	// shortestCountGap. That doubles, up to longestCountGap, while none are in line.
	shortestCountGap, longestCountGap = 500 * time.Millisecond, 2 * time.Second

	// maxDependencies is how many of a pool's a frame lists.
	maxDependencies = 16
)

// linkLocked tells each pool's doctor whom it waits for and who waits for it, and
// asks for stacks if they are needed.
func (w *Watch) linkLocked(at time.Time, pools []*watched) {
	find := func(name string) *watched {
		if i, ok := search(pools, name); ok && pools[i].hasAnswered() {
			return pools[i]
		}
		return nil
	}
	on, callers := map[*watched][]diagnose.Dependency{}, map[*watched][]*diagnose.Doctor{}
	link := func(from, to *watched, d diagnose.Dependency) {
		if to != nil {
			d.Doctor, callers[to] = to.doctor, append(callers[to], from.doctor)
		}
		on[from] = append(on[from], d)
	}

	var needsStacks bool
	var all []*diagnose.Doctor
	for _, p := range pools {
		if !p.hasAnswered() {
			continue
		}
		all = append(all, p.doctor)
		for _, c := range p.callers.Latest {
			if from := find(c.Pool); from != nil && from.service != nil {
				// One task can wait in several goroutines.
				workers := min(c.Workers, float64(from.sample.Workers))
				link(from, p, diagnose.Dependency{Wait: waits.Wait{Place: waits.Place{Source: p.name}, Workers: workers, Each: c.Each}, Rate: c.Rate})
			}
		}
		for _, wait := range p.census.Waits(at) {
			if to := find(wait.Source); to != nil || wait.Workers > 0 {
				link(p, to, diagnose.Dependency{Wait: wait, Sampled: true})
			}
		}
		needsStacks = needsStacks || p.service != nil && p.doctor.NeedsStacks() || len(p.frames) > 0 && p.doctor.KeepsCallersWaiting()
	}

	for _, p := range pools {
		if !p.hasAnswered() {
			continue
		}
		slices.SortFunc(on[p], func(a, b diagnose.Dependency) int {
			return cmp.Or(cmp.Compare(b.Workers, a.Workers), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Call, b.Call))
		})
		p.doctor.SeeDependencies(on[p], callers[p], all)
		p.waitsFor = forViewers(on[p])
		if !needsStacks {
			p.census.Forget(at)
		}
	}
	if needsStacks {
		select {
		case w.troubled <- struct{}{}:
		default:
		}
	}
}

func forViewers(all []diagnose.Dependency) (shown []protocol.Dependency) {
	// A figure that fades has to reach 0, or an idle pool would never look the same twice.
	round := func(x float64) float64 { return math.Round(x*100) / 100 }
	for _, d := range all[:min(len(all), maxDependencies)] {
		s := protocol.Dependency{Pool: d.Source, Workers: round(d.Workers), Sampled: d.Sampled}
		if d.Doctor == nil {
			s.Pool, s.Call = "", d.Call
		}
		if !d.Sampled {
			s.Rate, s.Each = new(round(d.Rate)), d.Each
		}
		shown = append(shown, s)
	}
	return shown
}

func (w *Watch) countUntilClosed() {
	profiler, gap := stacks.NewFrugalProfiler(), time.Duration(0)
	for {
		rested := time.Now()
		select {
		case <-w.ctx.Done():
			return
		case <-w.troubled:
		}
		if time.Since(rested) > longestCountGap {
			gap = 0 // this trouble is a new one
		}
		var inLine bool
		w.guarded(func() { inLine = w.countWorkers(profiler) })
		if gap = min(max(2*gap, shortestCountGap), longestCountGap); inLine {
			gap = shortestCountGap
		}
		select {
		case <-w.ctx.Done():
		case <-time.After(gap):
		}
	}
}

// countWorkers takes one profile, and reports whether any workers were in line for something.
func (w *Watch) countWorkers(profiler *stacks.Profiler) (inLine bool) {
	profile, err := profiler.Since(w.ctx, time.Now().Add(-time.Nanosecond), math.MaxInt64)
	if err != nil {
		return false
	}
	var atWork, awaited []*watched
	w.locked(func() {
		for _, p := range w.pools {
			if p.service != nil && (p.sample.Active > 0 || !p.census.IsEmpty()) {
				atWork = append(atWork, p)
			} else if len(p.frames) > 0 && p.hasAnswered() {
				awaited = append(awaited, p)
			}
		}
	})
	busy := map[*waits.Census][]stacks.Busy{}
	for _, p := range atWork {
		busy[&p.census] = profile.Busy(p.service)
	}
	w.refresh(awaited, framePatience) // their waiters have to be those of the same moment

	w.mu.Lock()
	defer w.mu.Unlock()
	sources := make([]waits.Source, len(awaited))
	for i, p := range awaited {
		sources[i] = waits.Source{Name: p.name, Frames: p.frames, Waiters: p.doctor.Waiters(&p.sample)}
	}
	return waits.Count(w.now(), busy, sources)
}
