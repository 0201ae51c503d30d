package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An App is the instances of one application.
type App struct {
	Name      string     // empty for those that have yet to say
	Instances []Instance // the sickest first, and then by name
}

// Sick reports whether the instance is known to have a pool in trouble now.
func (i Instance) Sick() bool { return i.Status == Live && i.Verdict.Unhealthy() }

// Apps groups instances by application, in the order of their names.
func Apps(instances []Instance) (apps []App) {
	sorted := slices.SortedStableFunc(pointers(instances), func(a, b *Instance) int {
		if a.App != b.App {
			return cmp.Or(trueFirst(a.App != "", b.App != ""), CompareNames(a.App, b.App))
		}
		return cmp.Or(b.harm()-a.harm(), compareAgents(&a.Hello, &b.Hello))
	})
	for _, in := range sorted {
		if len(apps) == 0 || apps[len(apps)-1].Name != in.App {
			apps = append(apps, App{Name: in.App})
		}
		last := &apps[len(apps)-1]
		last.Instances = append(last.Instances, *in)
	}
	return apps
}

func compareAgents(a, b *protocol.Hello) int {
	return cmp.Or(CompareNames(a.Name, b.Name), CompareNames(a.Host, b.Host))
}

// harm ranks the sick by their verdicts, above all others.
func (i Instance) harm() int {
	if !i.Sick() {
		return 0
	}
	return 1 + i.Verdict.Rank()
}

// ByApp returns instances in the order of [Apps].
func ByApp(instances []Instance) (sorted []Instance) {
	for _, app := range Apps(instances) {
		sorted = append(sorted, app.Instances...)
	}
	return sorted
}

// SickOnes returns the instances that are sick, the sickest first.
func SickOnes(instances []Instance) []Instance {
	sick := slices.DeleteFunc(ByApp(instances), func(in Instance) bool { return !in.Sick() })
	slices.SortStableFunc(sick, func(a, b Instance) int { return b.harm() - a.harm() })
	return sick
}

// Sick reports whether the member is known to be in trouble now.
func (m *Member) Sick() bool { return !m.Stale && m.Diagnosis.Verdict.Unhealthy() }

// standsOut reports whether the member is one to look at before the others.
func (m *Member) standsOut() bool {
	return m.Stale || m.Diagnosis.Verdict.Unhealthy() || m.Outlier != "" || !m.Differs.IsZero()
}

// Ranked returns the pool's members: the sick, others that stand out, and the rest, each by name.
func (p *Pool) Ranked() []*Member {
	return slices.SortedStableFunc(pointers(p.Members), func(a, b *Member) int {
		return cmp.Or(trueFirst(a.Sick(), b.Sick()), trueFirst(a.standsOut(), b.standsOut()))
	})
}
