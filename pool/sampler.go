package pool

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	// In each window the first exactSamples tasks are all timed. From then on
	// the chance of being timed halves whenever stepSamples are taken within
	// stepTime, which is 100,000 a second, down to one in 1<<maxSampleShift.
	sampleWindow   = 50 * time.Millisecond
	exactSamples   = 1024
	stepSamples    = 128
	stepTime       = stepSamples * 10 * time.Microsecond
	maxSampleShift = 6

	// clockTick bounds the age of a sampler's clock while it skips tasks.
	clockTick = 10 * time.Millisecond

	// longRun is the run time from which a task is timed even if the sampler
	// skipped it, so that rare slow tasks are never missed among fast ones.
	longRun = 20 * clockTick

	never = time.Duration(math.MaxInt64)
)

// A sampler chooses the tasks to time, since reading the clock costs as much as
// all the rest of running an empty one. Each choice is independent of the task,
// and a sample weighs as much as the tasks that it stands for.
type sampler struct {
	random uint64
	shift  uint8
	now    time.Duration // the clock's latest reading
	taken  int           // samples in this window
	stepAt time.Duration
	until  time.Duration // the end of the window
}

func newSampler() sampler { return sampler{random: rand.Uint64()} }

// pick reports whether to time the next task. If so, the caller calls take.
func (s *sampler) pick() bool {
	s.random = s.random*6364136223846793005 + 1442695040888963407 // Knuth's MMIX generator
	return s.random>>(64-maxSampleShift)>>((maxSampleShift-s.shift)&63) == 0
}

// take notes a sample at now, and returns its weight.
func (s *sampler) take(now time.Duration) (weight uint8) {
	weight = 1 << s.shift
	s.tick(now)
	if s.taken++; s.taken%stepSamples == 0 {
		if s.taken >= exactSamples && now-s.stepAt < stepTime && s.shift < maxSampleShift {
			s.shift++
		}
		s.stepAt = now
	}
	return weight
}

func (s *sampler) tick(now time.Duration) {
	s.now = now
	if now >= s.until {
		s.until, s.taken, s.shift = now+sampleWindow, 0, 0
	}
}

// skipping reports whether s needs a tick every clockTick.
func (s *sampler) skipping() bool { return s.shift > 0 }

// later returns t+d, or never if that overflows.
func later(t, d time.Duration) time.Duration { return t + min(d, never-t) }
