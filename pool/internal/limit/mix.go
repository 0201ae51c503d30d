package limit

import (
	"math"
	"time"
)

const (
	// mixMemory is the number of successes after which older ones count half.
	mixMemory = 1000

	// paceMemory is about how many of the latest successes a run time is the mean of.
	paceMemory = 32

	// An index that is chained drifts, so in each mixMemory the unit goes unitPull of the way back to the mean.
	unitPull = 0.005
)

// A mix knows how long the tasks of each name take. A success is worth its name's usual run
// time in units, so that a run of slow names does not pass for a slow dependency.
type mix struct {
	names []usual
	all   usual

	// unit is in seconds. Like a price index, it follows the names' usual run times and not their
	// shares, so a slowdown leaves each name's worth as it was, and so does a change in the mix.
	unit float64
}

type usual struct {
	seconds, tasks float64 // over a long time, the same for all names
	lately         float64 // seconds
	samples        int

	succeededAt time.Duration
	failures    int // since then
}

func (u *usual) mean() float64 { return u.seconds / u.tasks }

func (u *usual) add(seconds, weight float64) {
	u.seconds += seconds * weight
	u.tasks += weight
	u.samples++
	u.lately += (seconds - u.lately) * min(1, max(weight/u.tasks, 1.0/paceMemory))
}

func (m *mix) of(name uint8) *usual {
	for int(name) >= len(m.names) {
		m.names = append(m.names, usual{})
	}
	return &m.names[name]
}

// add takes in a success, and returns its worth.
func (m *mix) add(s *Sample) (worth float64) {
	name, seconds, weight := m.of(s.Name), max(s.Run, time.Nanosecond).Seconds(), float64(s.Weight)
	if m.all.tasks > 2*mixMemory*weight {
		m.unit *= math.Pow(m.meanWorth(), unitPull)
		m.all.seconds, m.all.tasks = m.all.seconds/2, m.all.tasks/2
		for i := range m.names {
			if u := &m.names[i]; u.tasks > math.SmallestNonzeroFloat32 {
				u.seconds, u.tasks = u.seconds/2, u.tasks/2
			}
		}
	}
	before := name.mean()
	name.add(seconds, weight)
	m.all.add(seconds, weight)
	switch {
	case name.samples == m.all.samples:
		m.unit = name.mean()
	case name.samples > paceMemory: // until then its mean moves by luck, and because the quick ones end first
		m.unit *= m.all.seconds / (max(0, m.all.seconds-name.seconds) + name.tasks*before)
	}
	return name.mean() / m.unit
}

// meanWorth is that of a success of any name.
func (m *mix) meanWorth() float64 {
	if m.unit == 0 {
		return 1
	}
	return m.all.mean() / m.unit
}

// runOf is how long a name's successes have lately taken, or 0 if it has had none.
func (m *mix) runOf(name uint8) time.Duration { return duration(m.of(name).lately) }
