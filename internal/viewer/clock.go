package viewer

import (
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// skewNoticed is above the time that a frame spends on a slow link.
const skewNoticed = 5 * time.Second

// A clock moves the times of an agent whose clock is off to this machine's, so
// that it lines up with the rest of a fleet. The correction is fixed for a run.
type clock struct {
	mu       sync.Mutex // a recording's link shares the clock
	run      string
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
		c.run, c.measured, c.skew = m.Hello.Run, false, 0
	case m.Frame != nil && !c.measured && timed(m.Frame):
		c.measured = true
		if skew := time.Until(m.Frame.Time); skew.Abs() > skewNoticed {
			c.skew = skew.Round(time.Millisecond)
		}
	}
	return c.skew
}

// correct returns m with its times put right, and leaves m's own as they are.
func (c *clock) correct(m protocol.Message) protocol.Message {
	if by := shift(-c.measure(m)); by != 0 {
		m.Frame, m.Past, m.Event = by.frame(m.Frame), by.frame(m.Past), by.event(m.Event)
	}
	return m
}

type shift time.Duration

func (s shift) move(t *time.Time) {
	if !t.IsZero() {
		*t = t.Add(time.Duration(s))
	}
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
		p.Jobs = slices.Clone(p.Jobs)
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
	}
	return &e
}
