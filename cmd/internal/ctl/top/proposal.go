package top

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
)

// readingTime is how long a risk that has just come up is on the screen before
// a yes counts. A key that bounces or repeats is quicker.
const readingTime = 500 * time.Millisecond

// propose previews a change, unless there is an error to show.
func (m *model) propose(p change.Plan, err error) tea.Cmd {
	if err != nil {
		m.fail(err)
		return nil
	}
	return m.await(func() change.Report { return p.Preview(m.ctx, m.Monitor) }, func(r change.Report) tea.Cmd {
		if r.AllFailed() {
			m.fail(r.Err())
		} else {
			m.proposal = &r
		}
		return nil
	})
}

func (m *model) canTry() bool { return m.proposal.Preview && m.proposal.Plan.CanTry() }

func (m *model) decide(key string) tea.Cmd {
	r := *m.proposal
	switch {
	case key == "n" || key == "esc" || key == "q":
		m.proposal = nil
		return nil
	case key == "t" && m.canTry():
		r = r.For(change.UsualTrial)
	case key != "y" || r.Unconfirmed() && m.now().Before(m.answerFrom):
		return nil
	}
	m.proposal = nil
	return m.await(func() change.Report { return r.Proceed(m.ctx, m.Monitor) }, func(r change.Report) tea.Cmd {
		switch {
		case r.Unconfirmed() || r.Err() != nil && len(r.Results) > 1:
			m.proposal, m.answerFrom = &r, m.now().Add(readingTime)
		case r.Err() != nil:
			m.notice = view.Bad.Of(r.Outcome())
		default:
			m.notice = view.Good.Of(r.Outcome())
		}
		return m.look()
	})
}

// await sends a command in the background, so that the view stays live.
func (m *model) await(send func() change.Report, then func(change.Report) tea.Cmd) tea.Cmd {
	m.busy = true
	return func() tea.Msg {
		report := send()
		return update(func(m *model) tea.Cmd {
			m.busy = false
			return then(report)
		})
	}
}

// question adds what the proposal would do, and the keys that answer it. What
// the user has to know comes last, as a long list loses its top.
func (m *model) question(s *view.Sheet) {
	r := *m.proposal
	if only := r.Results[0]; len(r.Results) == 1 {
		s.Text(view.Strong.Of(r.Plan.Pool+" on "+only.Label+": "), view.Warning.Of(only.String()))
	} else {
		s.Report(r)
		s.Text(view.Strong.Of(r.Plan.Title()+". "), view.Warning.Of(r.Risk()))
	}
	switch {
	case m.canTry():
		s.Line(hints("y", "apply", "t", "try it for "+human.Duration(change.UsualTrial), "n", "cancel")...)
	case r.Preview || r.Unconfirmed():
		s.Line(hints("y", "go ahead", "n", "cancel")...)
	default:
		s.Line(hints("y", "try the failed ones again", "n", "leave it")...)
	}
}
