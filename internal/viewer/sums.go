package viewer

import (
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (in *instance) current() []protocol.Pool {
	if in.latest == nil {
		return nil
	}
	return in.latest.Pools
}

// member returns the pool at an index of the latest frame.
func (in *instance) member(i int, t *tally) Member {
	p := &in.latest.Pools[i]
	member := Member{
		Instance: in.id, Label: in.label, RunID: in.latest.Run, Time: in.latest.Time, Stale: in.status != Live, Ended: in.ended(), Pool: *p,
		uncontrollable: in.uncontrollable(), Offer: offerOf(in.latest, p), curedOn: in.curedOn[p.Name],
	}
	member.Gauges = addGauges(protocol.Gauges{}, p.Gauges)
	member.Current.unreported = unreportedBy(p)
	var old *protocol.Pool
	if old, member.gain, member.seconds = in.base(p, i); member.seconds > 0 {
		t.add(member.gain, 1)
		member.Current = t.figures(member.seconds, member.Current.unreported)
	}
	member.recentWaits = waitsSince(old, p)
	member.Renewal = Renewal{member.RenewalPending, member.RenewalPending}
	if h := in.pools[p.Name]; h != nil && member.RenewalPending > 0 {
		for _, s := range slices.Backward(h.intervals) {
			if s.data.renewing == 0 {
				break
			}
			member.Renewal.Total = max(member.Renewal.Total, int(s.data.renewing))
		}
	}
	return member
}

func byVerdict(a, b *Member) int { return a.Diagnosis.Verdict.Rank() - b.Diagnosis.Verdict.Rank() }

func combine(members []Member, t *tally) Pool {
	p := Pool{Members: members, Stale: !slices.ContainsFunc(members, func(m Member) bool { return !m.Stale })}
	counted := p.Counted()
	worst := slices.MaxFunc(counted, byVerdict)
	p.Pool, p.Current = worst.Pool, worst.Current
	for _, m := range counted {
		p.Total = p.Total.add(m.Load().Sizes)
		p.Renewal = Renewal{p.Renewal.Pending + m.Renewal.Pending, p.Renewal.Total + m.Renewal.Total}
	}
	if len(counted) > 1 {
		p.addUp(counted, t)
		markOutliers(counted)
	}
	for _, m := range counted {
		m.Differs = protocol.Diff(p.Settings, m.Settings)
	}
	return p
}

func (p *Pool) addUp(members []*Member, t *tally) {
	p.Gauges, p.Counters, p.Tasks, p.BusySeconds = protocol.Gauges{}, protocol.Counters{}, nil, 0
	p.Wait, p.Run, p.Current, p.Lacks.Figures = protocol.Histogram{}, protocol.RunTimes{}, Figures{}, nil
	p.Keys, p.Priorities = addKeys(members), nil
	p.Waits = protocol.Timing{}
	known := false
	for _, m := range members {
		p.Gauges, p.Counters = addGauges(p.Gauges, m.Gauges), p.Add(m.Counters)
		p.Wait, p.Run, p.BusySeconds = p.Wait.Add(m.Wait), p.Run.Add(m.Run), p.BusySeconds+m.BusySeconds
		p.Waits = p.Waits.Add(m.Waits)
		p.Limits = protocol.Limits{MaxWorkers: min(p.Limits.MaxWorkers, m.Limits.MaxWorkers), QueueCapacity: min(p.Limits.QueueCapacity, m.Limits.QueueCapacity)}
		// A sum is known only if each of its parts is.
		p.Revision, p.Lacks.Figures = min(p.Revision, m.Revision), append(p.Lacks.Figures, m.Lacks.Figures...)
		p.Priorities = addPriorities(p.Priorities, m.Priorities)
		p.Current.unreported |= m.Current.unreported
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
		p.Current = t.figures(perSecond, p.Current.unreported)
	}
	slices.Sort(p.Lacks.Figures)
	p.Lacks.Figures = slices.Compact(p.Lacks.Figures)
	p.Settings = commonest(members, func(m *Member) protocol.Settings { return m.Settings })
}

// Agreement counts the members in p's sum that have some settings as p gives
// them, and the others.
func (p *Pool) Agreement(settings ...protocol.Setting) (alike, other int) {
	for _, m := range p.Counted() {
		if slices.ContainsFunc(settings, func(s protocol.Setting) bool { return s.In(m.Differs) }) {
			other++
		} else {
			alike++
		}
	}
	return alike, other
}

// addGauges takes b's impossible values as the nearest possible ones.
func addGauges(a, b protocol.Gauges) protocol.Gauges {
	a.Workers += int(gauge(b.Workers))
	a.Active += int(gauge(b.Active))
	a.Waiting += int(gauge(b.Waiting))
	a.Queued += int(gauge(b.Queued))
	a.Blocked += int(gauge(b.Blocked))
	a.Held += int(gauge(b.Held))
	a.Scheduled += int(gauge(b.Scheduled))
	a.RenewalPending += int(gauge(b.RenewalPending))
	a.LargestWorkers += int(gauge(b.LargestWorkers))
	a.LargestQueued += int(gauge(b.LargestQueued))
	a.OldestQueued, a.LongestRunning = max(a.OldestQueued, b.OldestQueued), max(a.LongestRunning, b.LongestRunning)
	return a
}

// commonest returns the value that most members have. Of several, it is the first
// to reach that number.
func commonest[T comparable](members []*Member, value func(*Member) T) (best T) {
	uses, most := map[T]int{}, 0
	for _, m := range members {
		v := value(m)
		if uses[v]++; uses[v] > most {
			best, most = v, uses[v]
		}
	}
	return best
}
