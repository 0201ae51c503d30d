package overload

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"
)

type attempt struct {
	size    float64 // in mean service times
	fails   bool
	backoff time.Duration // before it
}

type request struct {
	at       time.Duration
	attempts []attempt
}

func (r request) scored() bool { return r.at >= Warmup && r.at < Length }

func (s Scenario) requests() (all []request) {
	h := fnv.New64()
	h.Write([]byte(s.Name))
	rng := rand.New(rand.NewPCG(s.Seed, h.Sum64()))
	const slot = 8 * sec
	// The load goes on past Length, or a queue would get its backlog served for nothing.
	end := Length + time.Duration(1+s.Retries)*s.Deadline
	bursts := make([]time.Duration, end/slot+1)
	for i := range bursts {
		bursts[i] = time.Duration(i)*slot + times(slot-sec, rng.Float64())
	}
	var peak float64
	for _, ph := range s.Phases {
		peak = max(peak, ph.Rate*max(1, s.Burst))
	}
	for at := time.Duration(0); ; { // Poisson at the peak rate, thinned
		if at += 1 + times(sec, rng.ExpFloat64()/peak); at >= end {
			return all
		}
		rate := s.at(at).Rate
		if b := bursts[at/slot]; s.Burst > 0 && at >= b && at < b+sec {
			rate *= s.Burst
		}
		if rng.Float64()*peak >= rate {
			continue
		}
		r := request{at, make([]attempt, 1+s.Retries)}
		for i := range r.attempts {
			r.attempts[i] = attempt{
				size:    math.Exp(s.Sigma*rng.NormFloat64() - s.Sigma*s.Sigma/2),
				fails:   rng.Float64() < s.Errors,
				backoff: times(s.Backoff<<i/2, .5+rng.Float64()),
			}
		}
		all = append(all, r)
	}
}
