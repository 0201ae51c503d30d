// Package sender takes the user's changes to the agents, with the questions
// that come before and the answers that come after.
package sender

import (
	"cmp"
	"context"

	"github.com/lifeguard-pools/lifeguard/gui/internal/background"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
)

// A Sender is an [intent.Changer].
type Sender struct {
	Monitor *viewer.Monitor
	Dialogs *kit.Dialogs
	Toast   *kit.Notice
	Work    *background.Group
}

// Change implements [intent.Changer].
func (s *Sender) Change(c intent.Change) {
	switch {
	case c.Question != nil:
		s.Dialogs.Ask(*c.Question, func() { s.send(c, c.Plan.Apply) })
	case c.Preview:
		s.preview(c)
	default:
		s.send(c, c.Plan.Apply)
	}
}

// answer returns where to say how c went.
func (s *Sender) answer(c intent.Change) *kit.Notice {
	if c.Answer == nil {
		return s.Toast
	}
	return cmp.Or(c.Answer(), s.Toast)
}

type step func(context.Context, *viewer.Monitor) change.Report

func (s *Sender) send(c intent.Change, do step) {
	waiting := s.answer(c)
	waiting.Busy("Waiting for the agent…")
	s.Work.Redraw()
	s.Work.Go(func(ctx context.Context) func() {
		r := do(ctx, s.Monitor)
		return func() {
			waiting.Clear()
			if !r.Unconfirmed() {
				s.conclude(c, r)
				return
			}
			if len(r.Results) > 1 {
				tell(s.answer(c), r) // the others have gone ahead, whatever the user says now
			}
			question := kit.Question{Title: c.Plan.Title() + "?", Detail: r.Risk(), Yes: r.Action(), No: "Cancel"}
			s.Dialogs.Ask(question, func() { s.send(c, r.Proceed) })
		}
	})
}

func (s *Sender) conclude(c intent.Change, r change.Report) {
	if r.Err() == nil && c.Done != nil {
		c.Done()
	}
	tell(s.answer(c), r)
}

func tell(n *kit.Notice, r change.Report) {
	if r.Err() != nil {
		n.Fail(r.Outcome())
	} else {
		n.Done(r.Outcome())
	}
}
