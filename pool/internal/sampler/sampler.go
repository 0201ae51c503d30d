// Package sampler chooses the tasks to time, since reading the clock costs as
// much as all the rest of running an empty one.
package sampler

import (
	"math/rand/v2"
	"time"
)

const (
	// In each window the first exactSamples tasks are all timed. From then on
	// the chance of being timed halves whenever stepSamples are taken within
	// stepTime, which is 100,000 a second, down to one in 1<<maxShift.
	window       = 50 * time.Millisecond
	exactSamples = 1024
	stepSamples  = 128
	stepTime     = stepSamples * 10 * time.Microsecond
	maxShift     = 6

	// windowStart is how long a flood may take to get through a window's exact samples.
	windowStart = window / 10
)

// A Sampler makes each choice independently of the task, and gives a sample the
// weight of the tasks that it stands for.
type Sampler struct {
	Now time.Duration // the clock's latest reading

	seed   uint64
	shift  uint8
	taken  int // samples in this window
	stepAt time.Duration
	until  time.Duration // the end of the window

	floodUntil time.Duration
}

// New returns a Sampler that times every task until they come too fast.
func New() Sampler { return Sampler{seed: rand.Uint64()} }

// Pick reports whether to time the nth task. If so, the caller calls Take. Steps of the golden
// ratio fall in with no period of the load, and leave nothing to write for a skipped task.
func (s *Sampler) Pick(n uint64) bool {
	const golden = 0x9e3779b97f4a7c15
	return (s.seed+n*golden)>>(64-maxShift)>>((maxShift-s.shift)&63) == 0
}

// Take notes a sample at now, and returns its weight.
func (s *Sampler) Take(now time.Duration) (weight uint8) {
	weight = 1 << s.shift
	s.Tick(now)
	if s.taken++; s.taken%stepSamples == 0 {
		if s.taken >= exactSamples && now-s.stepAt < stepTime && s.shift < maxShift {
			s.shift++
		}
		s.stepAt = now
	}
	return weight
}

// Tick tells s the time.
func (s *Sampler) Tick(now time.Duration) {
	s.Now = now
	if now >= s.until {
		if s.shift > 0 && now < s.until+window {
			s.floodUntil = now + windowStart
		}
		s.until, s.taken, s.shift = now+window, 0, 0
	}
}

// Skipping reports whether s skips tasks, and so needs ticks to keep Now fresh.
func (s *Sampler) Skipping() bool { return s.shift > 0 }

// Flooded reports whether s skips tasks, or has only stopped to begin a new window.
func (s *Sampler) Flooded() bool { return s.shift > 0 || s.Now < s.floodUntil }

// Saturated reports whether s skips all that it can, as it does above 3 million tasks a second.
func (s *Sampler) Saturated() bool { return s.shift == maxShift }
