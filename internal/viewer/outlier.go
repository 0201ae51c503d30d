package viewer

import (
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// outlierFactor is how many times the others' median a figure must be to stand out.
	outlierFactor = 3
	// Among fewer tasks than this, chance alone makes such a difference.
	fewestTasks = 20
)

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
	{name: "failed or turned away:", margin: 0.1, format: human.Percent, value: func(m *Member) (float64, bool) {
		all := m.Current.NotDone() + m.Current.Succeeded
		return m.Current.NotDone() / all, enough(m, all)
	}},
	{name: "median run time", margin: float64(5 * time.Millisecond), format: formatNanos, value: func(m *Member) (float64, bool) {
		return float64(m.Current.Run.P50), m.Current.Run.Known && enough(m, m.Current.Completed())
	}},
	{name: "p99 wait", margin: float64(100 * time.Millisecond), format: formatNanos, value: func(m *Member) (float64, bool) {
		return float64(m.Current.Wait.P99), m.Current.Wait.Known && enough(m, m.Current.Completed()+m.Current.Of("expired"))
	}},
	{name: "arrivals", margin: 10, both: true, format: human.Rate, value: func(m *Member) (float64, bool) {
		return m.Current.Arrived, m.seconds >= 1 && m.Current.Reports(protocol.FigureAccepted)
	}},
}

// enough reports whether a rate stands for enough tasks to judge by.
func enough(m *Member, rate float64) bool { return rate*m.seconds >= fewestTasks }

func formatNanos(ns float64) string { return human.Duration(time.Duration(ns)) }

// markOutliers says of each member that stands out why it does.
func markOutliers(members []*Member) {
	// Of verdicts that are equally common, the best is the usual one.
	bestFirst := slices.SortedFunc(slices.Values(members), byVerdict)
	usual := commonest(bestFirst, func(m *Member) protocol.Verdict { return m.Diagnosis.Verdict })
	for _, m := range members {
		if v := m.Diagnosis.Verdict; v.Unhealthy() && v.Rank() > usual.Rank() && usual != "" {
			m.Outlier = protocol.OneLine(fmt.Sprintf("%s, against %s elsewhere", v, usual))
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
		if !known || m.Outlier != "" {
			continue
		}
		// For a value above or below the middle, these are the others' median.
		usual := values[(len(values)-1)/2]
		standsOut := v > outlierFactor*usual && v-usual > y.margin
		if !standsOut && y.both && len(values) > 2 {
			usual = values[len(values)/2]
			standsOut = usual > outlierFactor*v && usual-v > y.margin
		}
		if standsOut {
			m.Outlier = fmt.Sprintf("%s %s, against %s elsewhere", y.name, y.format(v), y.format(usual))
		}
	}
}
