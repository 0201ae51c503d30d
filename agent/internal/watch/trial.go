package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (w *Watch) beginTrialLocked(c *change, to protocol.Settings, length time.Duration) {
	var meters []*trial.Meter
	for _, p := range w.pools {
		if p.blame = nil; p.hasAnswered() { // the new trial would spoil a recheck
			meters = append(meters, p.meter)
		}
	}
	w.resetJudgesLocked()
	c.judge, w.trials = trial.NewJudge(c.pool.meter, to, meters), append(w.trials, c)
	if c.pool.doctor.TakesBackRaise(to) {
		c.judge.GoesBack()
	}
	c.timer = time.AfterFunc(length, func() {
		w.locked(func() { w.endTrialLocked(c, "the trial ran its time") })
	})
}

// settleLocked ends c's time as a trial.
func (w *Watch) settleLocked(c *change) {
	if c.judge != nil {
		c.timer.Stop()
		c.judge, c.timer, c.ending = nil, nil, ""
		w.trials = slices.DeleteFunc(w.trials, func(other *change) bool { return other == c })
	}
}

func (w *Watch) keepInTurn(_ context.Context, r request) (protocol.Reply, error) {
	s, err := w.readInTurn(r.pool)
	if err != nil {
		return protocol.Reply{}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	c := r.pool.change(r.Change)
	switch {
	case c == nil:
		return protocol.Reply{}, w.whyGone(r.Change)
	case c.event.Change.Status == protocol.Superseded:
		return protocol.Reply{}, overtaken(c.event)
	case r.Preview:
		return protocol.Reply{Settings: &s.Settings}, nil
	case c.judge != nil: // keeping what is already permanent succeeds, so that a viewer can retry
		w.settleLocked(c)
		w.setStatusLocked(c, protocol.Applied, "kept by "+r.from)
		w.restateLocked(r.pool)
		w.config.Notify(c.event)
	}
	return protocol.Reply{Settings: &s.Settings, Event: new(c.event)}, nil
}

// judgeLocked ends the latest trial that does harm, with the later ones that cover it.
func (w *Watch) judgeLocked() {
	for _, p := range w.pools {
		if p.blame != nil && w.recheckLocked(p) {
			p.blame = nil
		}
	}
	for _, c := range slices.Backward(w.trials) {
		entry := c.event.Change
		if entry.Status != protocol.OnTrial || c.ending != "" {
			continue
		}
		if now := c.pool.sample.Settings; c.restore.Apply(now) == now && c.pool.exposed(c).IsZero() {
			c.judge.Reset() // a later trial has taken it back, and answers for what comes of that
			continue
		}
		harm, recheck, harmful := c.judge.Harm()
		if !harmful {
			continue
		}
		c.pool.doctor.Harmed(entry.Old, entry.New, harm)
		if recheck != nil {
			c.pool.blame = &blame{c, recheck}
		}
		for _, later := range c.pool.above(c) {
			if overlap(later, c) {
				w.endTrialLocked(later, harm)
			}
		}
		w.endTrialLocked(c, harm)
		w.resetJudgesLocked()
		return
	}
}

// A blame is a trial that was ended for a neighbour's sake.
type blame struct {
	trial   *change
	recheck *trial.Recheck
}

// recheckLocked takes the blame back if the neighbour is no better without the trial.
func (w *Watch) recheckLocked(p *watched) (done bool) {
	c, undo := p.blame.trial, p.latest
	if c.judge != nil {
		return false // it has yet to be undone
	}
	if undo.event.Change.Undoes != c.event.ID {
		return true // the pool has been changed since
	}
	uncured, done := p.blame.recheck.Look()
	if uncured {
		entry := c.event.Change
		p.doctor.Acquit(entry.Old, entry.New)
		note := fmt.Sprintf("%s; but undoing it did not cure pool %q, so the cause probably lies elsewhere", entry.Note, p.blame.recheck.Pool())
		w.setStatusLocked(c, entry.Status, note)
		w.reviseLocked(undo, func(entry *protocol.Change) { entry.Note = note })
		w.config.Notify(undo.event)
	}
	return done
}

// resetJudgesLocked starts the rounds of all trials together. Harm then shows in
// all of them at once, and the latest, which is asked first, takes the blame.
func (w *Watch) resetJudgesLocked() {
	for _, c := range w.trials {
		c.judge.Reset()
	}
}

// endTrialLocked has c undone in its source's next turn, if it is still a trial.
// Should the source fail then, each later sample tries again.
func (w *Watch) endTrialLocked(c *change, why string) {
	if c.judge != nil {
		c.ending = cmp.Or(c.ending, why)
		w.inTurn(w.ctx, c.pool, func() { w.endTrialsInTurn(c.pool) })
	}
}

// release undoes all trials of pools that take no more commands. A source that
// blocks is left behind, and has them undone when it answers.
func (w *Watch) release(why string, pools ...*watched) {
	var undoing []<-chan error
	for _, p := range pools {
		responsive := p.turn.Delay() < changePatience
		done := w.inTurn(context.Background(), p, func() {
			w.locked(func() {
				for _, c := range p.changes {
					if c.judge != nil {
						c.ending = cmp.Or(c.ending, why)
					}
				}
			})
			w.endTrialsInTurn(p)
		})
		if responsive {
			undoing = append(undoing, done)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), changePatience)
	defer cancel()
	waitForAll(ctx, undoing)
}

// endTrialsInTurn undoes p's trials that have to end, the latest first.
func (w *Watch) endTrialsInTurn(p *watched) {
	for _, c := range slices.Backward(slices.Clone(p.changes)) {
		var why string
		if w.locked(func() { why = c.ending }); why == "" {
			continue
		}
		r := request{pool: p, from: protocol.FromAgent, byAgent: true}
		_, err := w.changeInTurn(context.Background(), r, func(now protocol.Settings) (plan, error) { return p.planUndo(now, c, why) })
		refusal, _ := errors.AsType[*protocol.Refusal](err)
		switch {
		case err == nil:
		case refusal == nil || refusal == errMoved:
			w.report(fmt.Errorf("undoing a trial of pool %q: %w", p.name, err))
		default:
			if refusal.Code == protocol.CodeConflict {
				why += whatStays
			} else {
				why += ", but " + refusal.Reason
			}
			w.locked(func() {
				if c.judge != nil {
					w.retireLocked(c, protocol.Superseded, why)
				}
			})
		}
	}
}
