package viewer

import (
	"maps"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Pool is the pools of one name on one or more instances.
//
// Gauges, counters, histograms and tasks are added up over the members that are
// live, or over all if none is. Settings are the commonest. The rest, such as the
// diagnosis and jobs, is from the member with the worst verdict.
type Pool struct {
	protocol.Pool
	Stale   bool    // no member is live, so these are the last figures known
	Total   Sizes   // the sizes added up
	Current Figures // over the last [Window]
	Renewal Renewal
	Members []Member
}

// A Member is a pool on one instance.
type Member struct {
	Instance ID
	Label    string
	Stale    bool
	protocol.Pool
	Current Figures
	Renewal Renewal
	Odd     string         // why it stands out from the others, if it does
	Differs protocol.Patch // its settings that are not the commonest

	gain    gain
	seconds float64
}

// Renewal is the progress of replacing a pool's workers. Both are 0 at rest.
type Renewal struct {
	Pending int `json:"pending"`
	Total   int `json:"total"`
}

// QueueFill is the share of the queue in use, from 0 to 1. It is 0 for an
// unbounded queue.
func (p Pool) QueueFill() float64 {
	if p.Queued <= 0 || p.Total.Capacity == protocol.Unbounded {
		return 0
	}
	return float64(p.Queued) / float64(max(p.Total.Capacity, p.Queued))
}

// Pools returns the pools by name.
func (m *Monitor) Pools(ids ...ID) []Pool {
	m.mu.Lock()
	defer m.mu.Unlock()
	scope := m.scopeLocked(ids)
	sizes := map[string]int{}
	for _, in := range scope {
		for i := range in.current() {
			sizes[in.latest.Pools[i].Name]++
		}
	}
	members := make(map[string][]Member, len(sizes))
	for _, in := range scope {
		for i := range in.current() {
			name := in.latest.Pools[i].Name
			members[name] = append(slices.Grow(members[name], sizes[name]-len(members[name])), in.member(i, &m.tally))
		}
	}
	pools := make([]Pool, 0, len(members))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		pools = append(pools, combine(members[name], &m.tally))
	}
	return pools
}

// Pool returns the pool of a name, if any instance has it.
func (m *Monitor) Pool(name string, ids ...ID) (Pool, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	scope := m.scopeLocked(ids)
	members := make([]Member, 0, len(scope))
	for _, in := range scope {
		if i := poolIndex(in.latest, name, 0); i >= 0 {
			members = append(members, in.member(i, &m.tally))
		}
	}
	if len(members) == 0 {
		return Pool{}, false
	}
	return combine(members, &m.tally), true
}

func (in *instance) current() []protocol.Pool {
	if in.latest == nil {
		return nil
	}
	return in.latest.Pools
}

func (in *instance) member(i int, t *tally) Member {
	p := &in.latest.Pools[i]
	member := Member{Instance: in.id, Label: in.label, Stale: in.status != Live, Pool: *p}
	member.Gauges = addGauges(protocol.Gauges{}, p.Gauges)
	if _, member.gain, member.seconds = in.base(p, i); member.seconds > 0 {
		t.add(member.gain, 1)
		member.Current = t.figures(member.seconds)
	}
	member.Renewal = Renewal{member.RenewalPending, member.RenewalPending}
	if h := in.pools[p.Name]; h != nil && member.RenewalPending > 0 {
		for _, s := range slices.Backward(h.spans) {
			if s.data.renewing == 0 {
				break
			}
			member.Renewal.Total = max(member.Renewal.Total, int(s.data.renewing))
		}
	}
	return member
}

func combine(members []Member, t *tally) Pool {
	counted := make([]*Member, 0, len(members))
	stale := !slices.ContainsFunc(members, func(m Member) bool { return !m.Stale })
	for i := range members {
		if stale || !members[i].Stale {
			counted = append(counted, &members[i])
		}
	}
	worst := slices.MaxFunc(counted, func(a, b *Member) int {
		return Severity(a.Diagnosis.Verdict) - Severity(b.Diagnosis.Verdict)
	})
	p := Pool{Pool: worst.Pool, Stale: stale, Current: worst.Current, Members: members}
	for _, m := range counted {
		p.Total = p.Total.add(gauge(m.Settings.CoreWorkers), gauge(m.Settings.MaxWorkers), gauge(m.Settings.QueueCapacity))
		p.Renewal = Renewal{p.Renewal.Pending + m.Renewal.Pending, p.Renewal.Total + m.Renewal.Total}
	}
	if len(counted) > 1 {
		p.addUp(counted, t)
		markOdd(counted)
	}
	for i := range members {
		members[i].Differs = protocol.Diff(p.Settings, members[i].Settings)
	}
	return p
}

func (p *Pool) addUp(members []*Member, t *tally) {
	p.Gauges, p.Counters, p.Tasks = protocol.Gauges{}, protocol.Counters{}, nil
	p.Wait, p.Run = protocol.Histogram{}, protocol.RunTimes{}
	known := false
	for _, m := range members {
		p.Gauges, p.Counters = addGauges(p.Gauges, m.Gauges), p.Add(m.Counters)
		p.Wait, p.Run = p.Wait.Add(m.Wait), p.Run.Add(m.Run)
		for i, task := range m.Tasks {
			if j := taskIndex(p.Tasks, task, i); j >= 0 {
				p.Tasks[j] = p.Tasks[j].Add(task)
			} else {
				p.Tasks = append(p.Tasks, task)
			}
		}
		if m.Current.Known {
			known = true
			t.add(m.gain, perSecond/m.seconds)
		}
	}
	if known {
		p.Current = t.figures(perSecond)
	}
	p.Settings, _ = commonest(members, func(m *Member) protocol.Settings { return m.Settings })
}

// addGauges takes b's impossible values as the nearest possible ones.
func addGauges(a, b protocol.Gauges) protocol.Gauges {
	a.Workers += int(gauge(b.Workers))
	a.Active += int(gauge(b.Active))
	a.Queued += int(gauge(b.Queued))
	a.Blocked += int(gauge(b.Blocked))
	a.Scheduled += int(gauge(b.Scheduled))
	a.RenewalPending += int(gauge(b.RenewalPending))
	a.LargestWorkers += int(gauge(b.LargestWorkers))
	a.LargestQueued += int(gauge(b.LargestQueued))
	a.OldestQueued, a.LongestRunning = max(a.OldestQueued, b.OldestQueued), max(a.LongestRunning, b.LongestRunning)
	return a
}

// commonest returns the value that most members have, and how many have it. Of
// several, it is the first to reach that number.
func commonest[T comparable](members []*Member, value func(*Member) T) (best T, count int) {
	uses := map[T]int{}
	for _, m := range members {
		v := value(m)
		if uses[v]++; uses[v] > count {
			best, count = v, uses[v]
		}
	}
	return best, count
}
