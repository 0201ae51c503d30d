package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// oddFactor is how many times the others' median a figure must be to stand out.
const oddFactor = 3

// A yardstick is a figure by which instances are compared.
type yardstick struct {
	name   string
	value  func(*Member) (v float64, known bool)
	margin float64 // a smaller difference is noise
	both   bool    // being low stands out too
	format func(float64) string
}

// yardsticks are in order of importance.
var yardsticks = []yardstick{
	{name: "failed or turned away:", margin: 0.1, format: protocol.FormatPercent, value: func(m *Member) (float64, bool) {
		lost := m.Current.Failed + m.Current.Rejected + m.Current.Dropped()
		all := lost + m.Current.Succeeded
		return lost / all, enough(m, all)
	}},
	{name: "median run time", margin: float64(5 * time.Millisecond), format: formatNanos, value: func(m *Member) (float64, bool) {
		return float64(m.Current.Run.P50), enough(m, m.Current.Completed())
	}},
	{name: "p99 wait", margin: float64(100 * time.Millisecond), format: formatNanos, value: func(m *Member) (float64, bool) {
		return float64(m.Current.Wait.P99), enough(m, m.Current.Completed()+m.Current.Expired)
	}},
	{name: "arrivals", margin: 10, both: true, format: protocol.FormatRate, value: func(m *Member) (float64, bool) {
		return m.Current.Arrived, m.seconds >= 1
	}},
}

// enough reports whether a rate stands for enough tasks to judge by.
func enough(m *Member, rate float64) bool { return rate*m.seconds >= 20 }

func formatNanos(ns float64) string { return protocol.FormatDuration(time.Duration(ns)) }

// markOdd says of each member that stands out why it does.
func markOdd(members []*Member) {
	usual, count := commonest(members, func(m *Member) protocol.Verdict { return m.Diagnosis.Verdict })
	if len(members) == 2 && count == 1 {
		usual = protocol.Healthy
	}
	for _, m := range members {
		if v := m.Diagnosis.Verdict; Severity(v) > Severity(usual) && slices.ContainsFunc(members, func(o *Member) bool { return o.Diagnosis.Verdict == usual }) {
			m.Odd = protocol.OneLine(fmt.Sprintf("%s, against %s elsewhere", v, usual))
		}
	}
	for _, y := range yardsticks {
		y.mark(members)
	}
}

func (y yardstick) mark(members []*Member) {
	values := make([]float64, 0, len(members))
	for _, m := range members {
		if v, known := y.value(m); known {
			values = append(values, v)
		}
	}
	if len(values) < 2 {
		return
	}
	slices.Sort(values)
	for _, m := range members {
		v, known := y.value(m)
		if !known || m.Odd != "" {
			continue
		}
		// For a value above or below the middle, these are the others' median.
		usual := values[(len(values)-1)/2]
		odd := v > oddFactor*usual && v-usual > y.margin
		if !odd && y.both && len(values) > 2 {
			usual = values[len(values)/2]
			odd = usual > oddFactor*v && usual-v > y.margin
		}
		if odd {
			m.Odd = fmt.Sprintf("%s %s, against %s elsewhere", y.name, y.format(v), y.format(usual))
		}
	}
}
