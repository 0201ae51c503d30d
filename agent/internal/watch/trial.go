package watch

import (
	"errors"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (w *Watch) beginTrialLocked(p *watched, c *change, before *protocol.Pool, length time.Duration) {
	now := w.now()
	p.resetJudges(now, before)
	c.judge = p.meter.Judge(now, before)
	c.timer = time.AfterFunc(length, func() {
		w.locked(func() { w.endTrialLocked(p, c, "the trial ran its time") })
	})
}

func (w *Watch) keepLocked(p *watched, cmd protocol.Command, from string) (protocol.Reply, error) {
	c := p.change(cmd.Change)
	w.currentLocked(p)
	if c.event.Change.Status == protocol.Superseded {
		return protocol.Reply{}, overtaken(c.event)
	}
	if cmd.Preview {
		return protocol.Reply{Settings: new(p.settings)}, nil
	}
	// Keeping what is already permanent succeeds, so that a viewer can retry.
	if c.judge != nil {
		c.settle()
		w.reviseLocked(c, func(c *protocol.Change) { c.Status, c.Until, c.Note = protocol.Applied, time.Time{}, "kept by "+from })
		w.restateLocked(p)
		w.config.Notify(c.event)
	}
	return protocol.Reply{Settings: new(p.settings), Event: new(c.event)}, nil
}

// followChangesLocked measures p's changes and undoes a trial that does harm.
func (w *Watch) followChangesLocked(p *watched, at time.Time, s *protocol.Pool) {
	w.measuredLocked(p, p.meter.Observe(at, s))
	if s.State != protocol.Running {
		return // a shutdown turns tasks away, whatever the settings
	}
	for _, c := range slices.Backward(p.changes) {
		if c.event.Change.Status != protocol.OnTrial {
			continue
		}
		harm, harmful := c.judge.Observe(at, s)
		if !harmful {
			continue
		}
		for _, later := range slices.Backward(slices.Clone(p.above(c))) {
			if later.held&c.held != 0 {
				w.endTrialLocked(p, later, harm)
			}
		}
		w.endTrialLocked(p, c, harm)
		p.resetJudges(at, s)
		return
	}
}

// resetJudges starts the rounds of all trials together. Harm then shows in all
// of them at once, and the latest, which is asked first, takes the blame.
func (p *watched) resetJudges(at time.Time, s *protocol.Pool) {
	for _, c := range p.changes {
		if c.judge != nil {
			c.judge.Reset(at, s)
		}
	}
}

func (w *Watch) endTrialsLocked(p *watched, why string) {
	for _, c := range slices.Backward(slices.Clone(p.changes)) {
		w.endTrialLocked(p, c, why)
	}
}

// endTrialLocked undoes c if it is still a trial.
func (w *Watch) endTrialLocked(p *watched, c *change, why string) {
	if c.judge == nil {
		return
	}
	_, err := retry(func() (protocol.Reply, error) {
		return w.tryUndoLocked(p, c, protocol.Command{Confirm: true}, protocol.FromAgent, why)
	})
	if err == nil || c.judge == nil {
		return
	}
	if refusal, ok := errors.AsType[*protocol.Refusal](err); ok && refusal.Code == protocol.CodeConflict {
		w.retireLocked(p, c, protocol.Superseded, why+"; what was changed since stays")
	} else {
		w.retireLocked(p, c, protocol.Superseded, why+", but "+err.Error())
	}
}
