package watch

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// maxChanges is how many of a pool's changes are remembered for undoing. Each
// task name may have a limit in force.
const maxChanges = 64 + pool.MaxTaskNames

// maxStages is how many of its earlier statuses a change keeps. It gains two for
// each trial that covers it.
const maxStages = 32

// A change is one layer over a pool's settings. Each setting belongs to the
// latest change that holds it, and only that change can put it back. A change
// that goes while it is covered leaves its way back to the one above it, so
// that a trial never becomes permanent by being covered for a while.
type change struct {
	pool    *watched
	event   protocol.Event // as last published
	restore protocol.Patch // the settings that it holds, as they were; none for an undo, which only takes a layer away

	// Set while it is a trial.
	judge  *trial.Judge
	timer  *time.Timer
	ending string // why it has to be undone, once it has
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

// exposed returns the way back for the settings that still belong to c.
func (p *watched) exposed(c *change) protocol.Patch {
	own := c.restore
	for _, later := range p.above(c) {
		if own = own.Without(later.restore); own.IsZero() {
			break
		}
	}
	return own
}

// onTrial returns the way back for the settings that belong to a trial.
func (p *watched) onTrial() (restore protocol.Patch) {
	for _, c := range p.changes {
		if c.judge != nil {
			restore = restore.With(p.exposed(c))
		}
	}
	return restore
}

// afterTrials returns what s may become as p's trials end: one of them, or all
// from the latest back to one of them.
func (p *watched) afterTrials(s protocol.Settings) (futures []protocol.Settings) {
	var settled protocol.Patch
	allEnded := s
	for _, c := range slices.Backward(p.changes) {
		if c.judge == nil {
			settled = settled.With(c.restore)
			continue
		}
		back := c.restore.Without(settled)
		allEnded = back.Apply(allEnded)
		futures = append(futures, back.Apply(s), allEnded)
	}
	return futures
}

func overlap(a, b *change) bool { return !a.restore.Within(b.restore).IsZero() }

// liftLocked takes c out as if it had never been made.
func (w *Watch) liftLocked(c *change) {
	left := c.restore
	for _, later := range c.pool.above(c) {
		later.restore, left = later.restore.With(left.Within(later.restore)), left.Without(later.restore)
	}
	w.forgetLocked(c)
}

func (w *Watch) forgetLocked(c *change) {
	w.settleLocked(c)
	c.pool.changes = slices.DeleteFunc(c.pool.changes, func(other *change) bool { return other == c })
}

// trimLocked forgets the oldest covered change of a pool that has too many.
func (w *Watch) trimLocked(p *watched) {
	if len(p.changes) <= maxChanges {
		return
	}
	// There are fewer settings and names than that, so some change is covered.
	oldest := p.changes[slices.IndexFunc(p.changes, func(c *change) bool { return p.exposed(c).IsZero() })]
	if oldest.judge != nil {
		w.retireLocked(oldest, protocol.Superseded, "")
	} else {
		w.forgetLocked(oldest)
	}
}

// retireLocked lifts c for good.
func (w *Watch) retireLocked(c *change, status protocol.ChangeStatus, note string) {
	w.liftLocked(c)
	w.setStatusLocked(c, status, note)
	w.restateLocked(c.pool)
}

// restateLocked brings the status of each of p's changes up to date. A trial
// that only other trials cover is still on trial, since it may come back.
func (w *Watch) restateLocked(p *watched) {
	var covered, coveredForGood protocol.Patch
	for _, c := range slices.Backward(p.changes) {
		status := protocol.Superseded
		switch {
		case c.judge != nil && !c.restore.Without(coveredForGood).IsZero():
			status = protocol.OnTrial
		case !c.restore.Without(covered).IsZero() || c.restore.IsZero():
			status = protocol.Applied
		}
		w.setStatusLocked(c, status, c.event.Change.Note)
		if covered = covered.With(c.restore); c.judge == nil {
			coveredForGood = coveredForGood.With(c.restore)
		}
	}
}

func (w *Watch) setStatusLocked(c *change, status protocol.ChangeStatus, note string) {
	if old := c.event.Change; old.Status != status || old.Note != note {
		w.reviseLocked(c, func(entry *protocol.Change) {
			entry.SetStatus(status, note, w.now())
			entry.Earlier = entry.Earlier[max(0, len(entry.Earlier)-maxStages):]
		})
	}
}

// reviseLocked publishes a new version of c's event.
func (w *Watch) reviseLocked(c *change, edit func(*protocol.Change)) {
	entry := *c.event.Change
	edit(&entry)
	c.event.Change = &entry
	w.report(w.feed.Event(c.event))
}
