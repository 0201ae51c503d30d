package top

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var tabs = []string{"charts", "figures", "tasks", "workers", "jobs", "log", "instances"}

// A look is at one instance's workers.
type look struct {
	viewer.Result
	at time.Time
}

// turnTo shows a tab. Taking stacks costs the application, so it is done only
// when the user turns to them.
func (m *model) turnTo(tab int) tea.Cmd {
	m.tab, m.scroll, m.looks = tab, 0, nil
	if tabs[tab] != "workers" || m.Replay != nil {
		return nil
	}
	pool := m.selected
	return func() tea.Msg {
		var looks []look
		for _, r := range m.Monitor.Apply(m.ctx, protocol.Command{Op: protocol.OpWorkers, Pool: pool}).Results {
			looks = append(looks, look{r, time.Now()})
		}
		return update(func(m *model) {
			if m.selected == pool {
				m.looks = looks
			}
		})
	}
}

// page is the selected pool's present tab.
func (m *model) page(room int) []string {
	head, body := m.sheet(), m.sheet()
	if m.row() < 0 {
		head.Text(view.Warning.Of(fmt.Sprintf("There is no pool named %q now. Esc goes back.", m.selected)))
		return head.Lines
	}
	p := m.pools[m.row()]
	table := view.Pools([]viewer.Pool{p})
	head.Table(table)
	var bar []view.Span
	for i, name := range tabs {
		tone := view.Faint
		if i == m.tab {
			tone = view.Selected
		}
		bar = append(bar, tone.Of(fmt.Sprintf(" %d %s ", i+1, name)))
	}
	head.Line(bar...)
	room = max(1, room-len(head.Lines))
	m.fill(body, p, room)
	if len(body.Lines) > room {
		m.scroll = min(m.scroll, len(body.Lines)-room+1)
		last := m.scroll + room - 1
		position := fmt.Sprintf("lines %d to %d of %d; ↑ ↓ scroll", m.scroll+1, last, len(body.Lines))
		body.Lines = body.Lines[m.scroll:last]
		body.Line(view.Faint.Of(position))
	}
	return append(head.Lines, body.Lines...)
}

func (m *model) fill(s *view.Sheet, p viewer.Pool, room int) {
	now := m.Monitor.Now()
	switch tabs[m.tab] {
	case "charts":
		summary := m.sheet()
		m.summary(summary, p)
		s.Charts(m.Monitor, p.Name, m.chartsEnd(), spans[m.span], room-min(len(summary.Lines), 2))
		s.Lines = append(s.Lines, summary.Lines...)
	case "figures":
		m.summary(s, p)
		s.Gap()
		s.Detail(p)
	case "tasks":
		s.Costs(m.Monitor.Costs(p.Name), false)
	case "workers":
		m.workers(s, p)
	case "jobs":
		s.Jobs(view.JobsOf(p), now)
	case "log":
		events := m.Monitor.Events(p.Name)
		if len(events) == 0 {
			s.Text(view.Plain.Of("There has been no change or alert."))
		}
		for _, e := range events {
			s.Event(e, now, len(p.Members) > 1)
		}
	case "instances":
		s.Outliers(p)
		s.Table(view.Members(p))
	}
}

func (m *model) workers(s *view.Sheet, p viewer.Pool) {
	const most = 10 // so that the stacks are near
	for _, l := range m.looks {
		s.Gap()
		s.Line(view.Strong.Of(l.Label+" at "+view.Clock(l.at)), view.Faint.Of("  Space looks again, x cancels a task"))
		if l.Reply.Workers == nil {
			s.Text(view.Bad.Of(l.String()))
		} else {
			s.Workers(*l.Reply.Workers, l.at, most)
		}
	}
	for _, e := range view.Only(m.Monitor.Events(p.Name), view.IsCapture) {
		s.Gap()
		s.Line(view.Strong.Of(e.Label + " at " + view.Clock(e.Time) + ", as the pool turned unhealthy"))
		s.Workers(*e.Stacks, e.Time, most)
	}
	if len(s.Lines) == 0 && m.Replay != nil {
		s.Text(view.Plain.Of("No stacks were captured up to this moment."))
	}
}
