package stacks

import (
	"bytes"
	"context"
	"runtime/pprof"
	"time"
)

const (
	// A profile costs in step with the host's goroutines. Each is paid for with
	// restFactor times as long without one. An incident needs several in a row,
	// so the rest for onCredit of them may be put off.
	restFactor = 20
	onCredit   = 5

	// Profiles that nobody asked for go on for as long as a pool is in trouble.
	restFactorUnasked = 50

	shortestRest = 250 * time.Millisecond
)

// A Profiler takes profiles at a rate that does not hurt the host. It is safe
// for concurrent use.
type Profiler struct {
	write      func(*bytes.Buffer) error
	restFactor time.Duration

	// turn guards the fields below. It is a channel so that a wait for it can be given up.
	turn   chan struct{}
	latest *Profile
	rested time.Time // when the profiles so far are paid for
	next   time.Time
}

// NewProfiler returns a profiler that is ready for its first profile.
func NewProfiler() *Profiler {
	return &Profiler{
		write:      func(to *bytes.Buffer) error { return pprof.Lookup("goroutine").WriteTo(to, 0) },
		turn:       make(chan struct{}, 1),
		restFactor: restFactor,
	}
}

// NewFrugalProfiler returns one that rests longer, for a caller that keeps asking.
func NewFrugalProfiler() *Profiler {
	p := NewProfiler()
	p.restFactor = restFactorUnasked
	return p
}

// Since returns a profile that was taken after t. If that would mean resting
// for longer than patience, it returns the last one, marked as old. Those who
// ask at the same time share one.
func (p *Profiler) Since(ctx context.Context, t time.Time, patience time.Duration) (Profile, error) {
	for {
		select {
		case p.turn <- struct{}{}:
		case <-ctx.Done():
			return Profile{}, ctx.Err()
		}
		profile, rest, err := p.tryInTurn(t)
		if profile.old = rest > 0; rest <= 0 || rest > patience {
			return profile, err
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return Profile{}, ctx.Err()
		}
	}
}

// tryInTurn returns the latest profile and, if that is not from after t, how
// long it is until another can be taken. It gives the turn back.
func (p *Profiler) tryInTurn(t time.Time) (Profile, time.Duration, error) {
	defer func() { <-p.turn }()
	if p.latest != nil {
		if p.latest.taken.After(t) {
			return *p.latest, 0, nil
		}
		if rest := time.Until(p.next); rest > 0 {
			return *p.latest, rest, nil
		}
	}

	var data bytes.Buffer
	start := time.Now()
	if err := p.write(&data); err != nil {
		return Profile{}, 0, err
	}
	profile, err := parse(&data, start)
	if err != nil {
		return Profile{}, 0, err
	}
	now := time.Now()
	price := p.restFactor * now.Sub(start)
	owed := max(0, p.rested.Sub(now)) + price
	p.latest, p.rested, p.next = &profile, now.Add(owed), now.Add(max(shortestRest, owed-onCredit*price))
	return profile, 0, nil
}
