package plot

import (
	"math"
	"time"
)

// An Axis says how values are scaled and worded.
type Axis struct {
	Scale  Scale
	Format func(float64) string
	// A [Dashed] limit goes off the scale, where it would flatten the other series, if it is
	// more than Far times above both them and Small. With no Far it never does.
	Far, Small float32
}

// Scale is the spacing of an axis.
type Scale int

// The scales. All but Decades are linear and start at zero.
const (
	Decimal Scale = iota
	Whole         // ticks are whole numbers
	Binary        // ticks are powers of two, for bytes
	Decades       // logarithmic, for durations in seconds
)

// mostDecades bounds a logarithmic axis. What is smaller still lies on its
// floor, or it would take the room from the values that matter.
const mostDecades = 4

// A Ruler places values on an axis.
type Ruler struct {
	log    bool
	lo, hi float64 // exponents if log
	Ticks  []float64
}

// Ruler fits the axis to the values lo to hi with at most steps intervals.
func (a Axis) Ruler(lo, hi float64, steps int) Ruler {
	if a.Scale == Decades {
		return decadeRuler(lo, hi, steps)
	}
	if hi <= 0 {
		hi = 1
	}
	step := roundStep(hi / float64(steps))
	switch a.Scale {
	case Whole:
		step = max(step, 1)
	case Binary:
		step = math.Exp2(max(0, math.Ceil(math.Log2(hi/float64(steps)))))
	case Decimal, Decades:
	}
	n := max(1, int(math.Ceil(hi/step-1e-6)))
	r := Ruler{hi: float64(n) * step}
	for i := range n + 1 {
		r.Ticks = append(r.Ticks, float64(i)*step)
	}
	return r
}

// RulerUpTo is a linear one with no ticks.
func RulerUpTo(hi float64) Ruler { return Ruler{hi: hi} }

func decadeRuler(lo, hi float64, steps int) Ruler {
	if hi <= 0 {
		lo, hi = 1e-3, 1
	}
	top := max(math.Ceil(math.Log10(hi)), -6)
	return logRuler(min(max(math.Floor(math.Log10(lo)), top-mostDecades, -9), top-1), top, steps)
}

// logRuler spans the powers of ten from lo to hi.
func logRuler(lo, hi float64, steps int) Ruler {
	r := Ruler{log: true, lo: lo, hi: hi}
	stride := math.Ceil((r.hi - r.lo) / float64(steps))
	for e := r.hi; e >= r.lo; e -= stride {
		r.Ticks = append(r.Ticks, math.Pow(10, e))
	}
	return r
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches v.
func roundStep(v float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	for _, m := range []float64{1, 2, 5} {
		if v <= m*unit*(1+1e-9) {
			return m * unit
		}
	}
	return 10 * unit
}

// Top is the largest value that is on the axis.
func (r *Ruler) Top() float32 {
	if r.log {
		return float32(math.Pow(10, r.hi))
	}
	return float32(r.hi * (1 + 1e-6))
}

// Share returns how far up the axis v lies, from 0 to 1.
func (r *Ruler) Share(v float64) float64 {
	if r.log {
		v = math.Log10(v)
	}
	return min(max((v-r.lo)/(r.hi-r.lo), 0), 1)
}

var timeSteps = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// TimeTicks returns at most about n round moments in a range, and the layout
// that tells them apart.
func TimeTicks(from, to time.Time, n int) (ticks []time.Time, layout string) {
	least := to.Sub(from) / time.Duration(n)
	step, layout := least.Truncate(24*time.Hour)+24*time.Hour, "Jan 2"
	for _, s := range timeSteps {
		if s >= least {
			step, layout = s, "15:04"
			break
		}
	}
	if step < time.Minute {
		layout = time.TimeOnly
	}
	_, offset := from.Zone()
	zone := time.Duration(offset) * time.Second
	for t := from.Add(zone).Truncate(step).Add(step - zone); !t.After(to) && len(ticks) <= n; t = t.Add(step) {
		ticks = append(ticks, t)
	}
	return ticks, layout
}
