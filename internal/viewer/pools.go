package viewer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A PoolKey tells pools apart. Two applications' pools have nothing to do with
// each other, even if they share a name.
type PoolKey struct{ App, Name string }

// A Pool is one application's pools of one name, on one or more instances.
//
// Gauges, counters, histograms and tasks are added up over the members that are
// live, or over all if none is. Settings are the commonest, and limits the lowest.
// The rest, such as the diagnosis, is from the member with the worst verdict.
type Pool struct {
	protocol.Pool
	Key   PoolKey
	Label string // its name, with its application's if another has such a pool too
	Scope []ID   // the application's instances, for the methods that take ids

	Stale   bool    // no member is live, so these are the last figures known
	Total   Sizes   // the sizes added up
	Current Figures // over the last [Window]
	Renewal Renewal
	Members []Member
	Cause   *Cause     // nil unless it holds up other pools, or is held up
	Unheard []Instance // they have not answered yet, and may have the pool too
}

// A Member is a pool on one instance.
type Member struct {
	Instance ID
	Label    string
	RunID    string    // of the agent that took the sample
	Time     time.Time // of the sample
	Stale    bool
	Ended    bool // its process is known to be gone
	protocol.Pool
	Current Figures
	Renewal Renewal
	Offer   Offer
	Outlier string         // why it stands out from the others, if it does
	Differs protocol.Patch // its settings that are not the commonest

	uncontrollable error
	curedOn        string // see timeline
	gain           gain
	seconds        float64
	recentWaits    []protocol.Priority
}

// Renewal is the progress of replacing a pool's workers. Both are 0 at rest.
type Renewal struct {
	Pending int `json:"pending"`
	Total   int `json:"total"`
}

// Pools returns the pools by name, and then by application.
func (m *Monitor) Pools(ids ...ID) []Pool {
	m.mu.Lock()
	defer m.mu.Unlock()
	scopes, sizes := map[string][]ID{}, map[PoolKey]int{}
	var unheard []Instance
	scope := slices.SortedStableFunc(slices.Values(m.scopeLocked(ids)), func(a, b *instance) int { return compareAgents(&a.hello, &b.hello) })
	for _, in := range scope {
		scopes[m.appLocked(in)] = append(scopes[m.appLocked(in)], in.id)
		if in.latest == nil && !in.ended() {
			unheard = append(unheard, in.view())
		}
		for i := range in.current() {
			sizes[PoolKey{m.appLocked(in), in.latest.Pools[i].Name}]++
		}
	}
	members := make(map[PoolKey][]Member, len(sizes))
	for _, in := range scope {
		for i := range in.current() {
			key := PoolKey{m.appLocked(in), in.latest.Pools[i].Name}
			members[key] = append(slices.Grow(members[key], sizes[key]-len(members[key])), in.member(i, &m.tally))
		}
	}
	keys := slices.SortedFunc(maps.Keys(members), PoolKey.compare)
	pools := make([]Pool, len(keys))
	for i, key := range keys {
		p := &pools[i]
		*p = combine(members[key], &m.tally)
		p.Key, p.Label, p.Scope = key, protocol.OneLine(key.Name), scopes[key.App]
		if i > 0 && keys[i-1].Name == key.Name || i+1 < len(keys) && keys[i+1].Name == key.Name {
			p.Label = key.qualified()
		}
		p.Unheard = slices.DeleteFunc(slices.Clone(unheard), func(in Instance) bool { return in.App != key.App && in.App != "" && key.App != "" })
	}
	findCauses(pools)
	return pools
}

// AsOneApp takes all instances for one application, whatever their names.
func (m *Monitor) AsOneApp() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.oneApp = true
}

func (m *Monitor) appLocked(in *instance) string {
	if m.oneApp {
		return ""
	}
	return in.app()
}

// String is the form that [FindPool] takes for just this pool.
func (k PoolKey) String() string { return k.App + "/" + k.Name }

func (k PoolKey) qualified() string { return protocol.OneLine(fmt.Sprintf("%s (%s)", k.Name, k.App)) }

// FindPool returns those of pools that a person means by typed: all that have
// the name, or the one of an application for "app/name" or "name (app)".
func FindPool(typed string, pools []Pool) ([]Pool, error) {
	var names []string
	for i := range pools {
		names = append(names, pools[i].Name)
	}
	name, err := human.FindPool(typed, slices.Compact(names))
	if err == nil {
		return slices.DeleteFunc(slices.Clone(pools), func(p Pool) bool { return p.Name != name }), nil
	}
	typed = strings.TrimSpace(typed)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		for i := range pools {
			if key := pools[i].Key; same(typed, key.String()) || same(typed, key.qualified()) {
				return pools[i : i+1], nil
			}
		}
	}
	return nil, err
}

// Matches reports whether the pool's label has what a person has typed to find it, in any letter case.
func (p *Pool) Matches(filter string) bool {
	return strings.Contains(strings.ToLower(p.Label), strings.ToLower(strings.TrimSpace(filter)))
}

// Load returns the pool's present figures.
func (p *Pool) Load() Load {
	return Load{p.Workers, p.Active, p.Queued, p.Waiting, p.Total, p.Current, p.Stale || p.Age > 0}
}

// Load returns the member's present figures.
func (m *Member) Load() Load {
	return Load{m.Workers, m.Active, m.Queued, m.Waiting, sizesOf(&m.Settings).withLimit(m.Adaptive.Limit), m.Current, m.Stale || m.Age > 0}
}

// InTrouble reports whether the pool is known to be unhealthy now.
func (p *Pool) InTrouble() bool { return !p.Stale && p.Diagnosis.Verdict.Unhealthy() }

// Counted returns the members that the pool's figures are of: the live ones, or all if none is.
func (p *Pool) Counted() []*Member {
	return p.membersThat(func(m *Member) bool { return m.Stale == p.Stale })
}

// Afflicted returns the members that have the pool's verdict. There is always one.
func (p *Pool) Afflicted() []*Member {
	return slices.DeleteFunc(p.Counted(), func(m *Member) bool { return m.Diagnosis.Verdict != p.Diagnosis.Verdict })
}

// Telling returns the member whose workers say most about the pool's verdict.
func (p *Pool) Telling() *Member { return p.Afflicted()[0] }

// membersThat returns pointers, since members are too large to copy for a question.
func (p *Pool) membersThat(match func(*Member) bool) (members []*Member) {
	for m := range pointers(p.Members) {
		if match(m) {
			members = append(members, m)
		}
	}
	return members
}

// A Job is a scheduler's job, and where it runs.
type Job struct {
	Instance string `json:"instance"` // its label
	Pool     string `json:"pool"`
	protocol.Job
	Stale bool      `json:"stale,omitempty"`
	Time  time.Time `json:"-"` // of the sample
}

// AllJobs returns the jobs of every member.
func (p *Pool) AllJobs() (jobs []Job) {
	for i := range p.Members {
		m := &p.Members[i]
		for _, job := range m.Jobs {
			jobs = append(jobs, Job{m.Label, p.Name, job, m.Stale, m.Time})
		}
	}
	return jobs
}
