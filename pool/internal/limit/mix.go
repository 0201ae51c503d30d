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
)

// A mix knows how long the tasks of each name take. A success is worth its name's usual run
// time over that of all names, so that a run of slow names does not pass for a slow dependency.
type mix struct {
	names []usual
	all   usual
}

type usual struct {
	seconds, tasks float64 // over a long time, the same for all names
	lately         float64 // seconds
}

func (u *usual) add(seconds, weight float64) {
	u.seconds += seconds * weight
	u.tasks += weight
	u.lately += (seconds - u.lately) * min(1, max(weight/u.tasks, 1.0/paceMemory))
}

// add takes in a success, and returns its worth.
func (m *mix) add(s *Sample) (worth float64) {
	for int(s.Name) >= len(m.names) {
		m.names = append(m.names, usual{})
	}
	name, seconds, weight := &m.names[s.Name], max(s.Run, time.Nanosecond).Seconds(), float64(s.Weight)
	if m.all.tasks > 2*mixMemory*weight {
		m.all.seconds, m.all.tasks = m.all.seconds/2, m.all.tasks/2
		for i := range m.names {
			if u := &m.names[i]; u.tasks > math.SmallestNonzeroFloat32 {
				u.seconds, u.tasks = u.seconds/2, u.tasks/2
			}
		}
	}
	name.add(seconds, weight)
	m.all.add(seconds, weight)
	return name.seconds * m.all.tasks / (name.tasks * m.all.seconds)
}

// runOf is how long a name's successes have lately taken, or 0 if it has had none.
func (m *mix) runOf(name uint8) time.Duration {
	if int(name) >= len(m.names) {
		return 0
	}
	return duration(m.names[name].lately)
}
