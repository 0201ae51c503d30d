package viewer

import (
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// skewNoticed is above the time that a frame spends on a slow link, as a rule.
const skewNoticed = 5 * time.Second

// A clock moves the times of an agent whose clock is off to this machine's, so
// that it lines up with the rest of a fleet. The correction is fixed for a run.
type clock struct {
	timeout time.Duration // of the link; a user who allows a longer one expects frames that are as late

	mu       sync.Mutex // a recording's link shares the clock
	run      string
	interval time.Duration // between the run's frames
	measured bool
	skew     time.Duration
}

func (c *clock) ahead() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.skew
}

func (c *clock) measure(m protocol.Message) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case m.Hello != nil && m.Hello.Run != c.run:
		c.run, c.interval, c.measured, c.skew = m.Hello.Run, max(m.Hello.Interval, 0), false, 0
	case m.Frame != nil && !c.measured && timed(m.Frame):
		c.measured = true
		// The first frame is the newest that the agent had, so it may be an interval old.
		if skew := time.Until(m.Frame.Time); skew > skewNoticed || -skew-c.interval > max(skewNoticed, c.timeout) {
			c.skew = skew.Round(time.Millisecond)
		}
	}
	return c.skew
}

// correcting returns a receiver for one link that passes its messages on to
// next with their times put right. The originals stay as they are.
func (c *clock) correcting(next func(protocol.Message)) func(protocol.Message) {
	var hello *protocol.Hello
	var greetedBy shift
	return func(m protocol.Message) {
		by := shift(-c.measure(m))
		if m.Hello != nil {
			hello, greetedBy = m.Hello, by
		} else if hello != nil && by != greetedBy {
			// The skew is measured on the first frame, which comes after the hello.
			greetedBy = by
			next(protocol.Message{Version: m.Version, Hello: by.hello(hello)})
		}
		if by != 0 {
			m.Hello, m.Frame, m.Past, m.Event = by.hello(m.Hello), by.frame(m.Frame), by.frame(m.Past), by.event(m.Event)
		}
		next(m)
	}
}

// A shift moves every time in a copy of a message's part.
type shift time.Duration

func (s shift) move(t *time.Time) {
	if !t.IsZero() {
		*t = t.Add(time.Duration(s))
	}
}

func (s shift) hello(original *protocol.Hello) *protocol.Hello {
	if original == nil {
		return nil
	}
	h := *original
	s.move(&h.Started)
	return &h
}

func (s shift) workers(original *protocol.Workers) *protocol.Workers {
	if original == nil {
		return nil
	}
	w := *original
	s.move(&w.Taken)
	w.Workers = slices.Clone(w.Workers)
	for i := range w.Workers {
		s.move(&w.Workers[i].Born)
	}
	return &w
}

func (s shift) frame(original *protocol.Frame) *protocol.Frame {
	if original == nil {
		return nil
	}
	f := *original
	s.move(&f.Time)
	f.Pools = slices.Clone(f.Pools)
	for i := range f.Pools {
		p := &f.Pools[i]
		s.move(&p.Diagnosis.Since)
		s.move(&p.MutedUntil)
		p.Jobs, p.Errors = slices.Clone(p.Jobs), slices.Clone(p.Errors)
		for j := range p.Errors {
			s.move(&p.Errors[j].Last)
		}
		if p.Panic != nil {
			p.Panic = new(*p.Panic)
			s.move(&p.Panic.Time)
		}
		for j := range p.Jobs {
			s.move(&p.Jobs[j].Next)
		}
	}
	return &f
}

func (s shift) event(original *protocol.Event) *protocol.Event {
	if original == nil {
		return nil
	}
	e := *original
	s.move(&e.Time)
	if e.Change != nil {
		e.Change = new(*e.Change)
		s.move(&e.Change.Until)
		e.Change.Earlier = slices.Clone(e.Change.Earlier)
		for i := range e.Change.Earlier {
			s.move(&e.Change.Earlier[i].Until)
			s.move(&e.Change.Earlier[i].Ended)
		}
	}
	e.Stacks = s.workers(e.Stacks)
	return &e
}
