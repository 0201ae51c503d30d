package overload

import (
	"math"
	"testing"
	"time"
)

// small keeps the tests quick. The table has the figures; these margins are wide.
var small = Params{Seed: 1, Scale: .3}

// The oracle must come close to the integral of min(arrival rate, N / service time).
func TestCeilingAgreesWithArithmetic(t *testing.T) {
	for _, s := range Scenarios(small)[2:5] {
		var bound float64
		for at := Warmup; at < Length; at += time.Second {
			ph := s.at(at)
			bound += min(ph.Rate, float64(ph.N)/ph.Service.Seconds())
		}
		if got := Ceiling(t, s).Good; math.Abs(float64(got)/bound-1) > .05 {
			t.Errorf("%s: the oracle has %d, and arithmetic %.0f", s.Name, got, bound)
		}
	}
}

func TestAdaptiveComesNearTheCeiling(t *testing.T) {
	var shares []float64
	for _, s := range Scenarios(small) {
		shares = append(shares, float64(Run(t, s, adaptive).Good)/float64(Ceiling(t, s).Good))
	}
	if mean, worst := Summary(shares); mean < .85 || worst < .6 {
		t.Errorf("the shares of the ceiling are %.2f", shares)
	}
}
