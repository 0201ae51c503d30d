package watch

import (
	"reflect"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// maxChanges is how many of a pool's changes are remembered for undoing.
const maxChanges = 64

// A change is one layer over a pool's settings. Each setting belongs to the
// latest change that holds it, and only that change can put it back. A change
// that goes while it is covered leaves its way back to the one above it, so
// that a trial never becomes permanent by being covered for a while.
type change struct {
	event   protocol.Event // as last published
	held    fields         // none for an undo, which only takes a layer away
	restore protocol.Settings

	// Set while it is a trial.
	judge *trial.Judge
	timer *time.Timer
}

func (p *watched) change(id uint64) *change {
	for _, c := range p.changes {
		if c.event.ID == id {
			return c
		}
	}
	return nil
}

// above returns the changes that came after c.
func (p *watched) above(c *change) []*change { return p.changes[slices.Index(p.changes, c)+1:] }

// exposed returns the settings that still belong to c.
func (p *watched) exposed(c *change) fields {
	held := c.held
	for _, later := range p.above(c) {
		held &^= later.held
	}
	return held
}

// onTrial returns the settings that belong to a trial.
func (p *watched) onTrial() (f fields) {
	for _, c := range p.changes {
		if c.judge != nil {
			f |= p.exposed(c)
		}
	}
	return f
}

// lift takes c out as if it had never been made.
func (p *watched) lift(c *change) {
	held := c.held
	for _, later := range p.above(c) {
		later.restore = (held & later.held).copied(later.restore, c.restore)
		held &^= later.held
	}
	p.forget(c)
}

func (p *watched) forget(c *change) {
	c.settle()
	p.changes = slices.DeleteFunc(p.changes, func(other *change) bool { return other == c })
}

// settle ends c's time as a trial.
func (c *change) settle() {
	if c.judge != nil {
		c.timer.Stop()
		c.judge, c.timer = nil, nil
	}
}

// currentLocked samples p for a command.
func (w *Watch) currentLocked(p *watched) *protocol.Pool {
	s := p.sample()
	w.noticeLocked(p, &s)
	return &s
}

// noticeLocked logs what the application has done to p since it was last seen.
func (w *Watch) noticeLocked(p *watched, s *protocol.Pool) {
	if old := p.settings; s.Settings != old {
		set := protocol.Diff(old, s.Settings)
		if set.CoreWorkers != nil || set.MaxWorkers != nil {
			// ResizePool sets both, though only one may differ from what a trial had set.
			set.CoreWorkers, set.MaxWorkers = &s.Settings.CoreWorkers, &s.Settings.MaxWorkers
		}
		c := &change{held: fieldsOf(set), restore: old}
		w.recordLocked(p, c, protocol.Change{Op: protocol.OpSet, From: protocol.FromApplication, Old: old, New: s.Settings, Status: protocol.Applied}, s)
	}
	if renewals(s) > p.renewals {
		w.actedLocked(p, protocol.OpRenew, protocol.FromApplication, "")
	}
	p.renewals = renewals(s)
}

// recordLocked logs a change that has just been made to the pool sampled in s.
func (w *Watch) recordLocked(p *watched, c *change, entry protocol.Change, s *protocol.Pool) {
	var after *protocol.Effect
	entry.Before, after = p.meter.Changed(w.now(), s)
	w.measuredLocked(p, after)
	c.event = w.announceLocked(p, protocol.Event{Change: &entry})
	p.settings, p.latest, p.changes = entry.New, c, append(p.changes, c)

	if len(p.changes) > maxChanges {
		// There are far fewer settings than that, so some change is covered.
		oldest := p.changes[slices.IndexFunc(p.changes, func(c *change) bool { return p.exposed(c) == 0 })]
		if oldest.judge != nil {
			w.retireLocked(p, oldest, protocol.Superseded, "")
		} else {
			p.forget(oldest)
		}
	}
	w.restateLocked(p)
	w.nudgeLocked()
}

func (w *Watch) measuredLocked(p *watched, after *protocol.Effect) {
	if after != nil {
		w.reviseLocked(p.latest, func(c *protocol.Change) { c.After = after })
	}
}

// retireLocked lifts c for good.
func (w *Watch) retireLocked(p *watched, c *change, status protocol.ChangeStatus, note string) {
	p.lift(c)
	w.reviseLocked(c, func(c *protocol.Change) { c.Status, c.Note = status, note })
	w.restateLocked(p)
}

// restateLocked brings the status of each of p's changes up to date. A trial
// that only other trials cover is still on trial, since it may come back.
func (w *Watch) restateLocked(p *watched) {
	var covered, coveredForGood fields
	for _, c := range slices.Backward(p.changes) {
		status := protocol.Superseded
		switch {
		case c.judge != nil && c.held&^coveredForGood != 0:
			status = protocol.OnTrial
		case c.held&^covered != 0 || c.held == 0:
			status = protocol.Applied
		}
		w.reviseLocked(c, func(c *protocol.Change) { c.Status = status })
		if covered |= c.held; c.judge == nil {
			coveredForGood |= c.held
		}
	}
}

// reviseLocked publishes a new version of c's event, if edit changes it.
func (w *Watch) reviseLocked(c *change, edit func(*protocol.Change)) {
	entry := *c.event.Change
	if edit(&entry); !reflect.DeepEqual(entry, *c.event.Change) {
		c.event.Change = &entry
		w.report(w.feed.Event(c.event))
	}
}
