package top

import (
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var tabs = []string{"charts", "figures", "tasks", workersTab, "jobs", "log", "instances", "map"}

const workersTab = "workers"

// turnTo shows a tab. Taking stacks costs the application, so it is done only
// when the user turns to them.
func (m *model) turnTo(tab int) tea.Cmd {
	m.tab, m.scroll, m.looks = tab, 0, nil
	return m.look()
}

// look asks for the workers, if they are on show.
func (m *model) look() tea.Cmd {
	p := m.pool()
	if !m.open || tabs[m.tab] != workersTab || m.Replay != nil || p == nil {
		return nil
	}
	return func() tea.Msg {
		looks := m.Monitor.Look(m.ctx, p.Members...)
		return update(func(m *model) tea.Cmd {
			if m.selected == p.Key {
				m.looks = looks
			}
			return nil
		})
	}
}

// page is the selected pool's present tab.
func (m *model) page(room int) []string {
	head, body := m.sheet(), m.sheet()
	p := m.pool()
	if p == nil {
		head.Text(view.Warning.Of(fmt.Sprintf("There is no pool named %q now. Esc goes back.", m.selected.Name)))
		return head.Lines
	}
	head.Table(view.Pools([]viewer.Pool{*p}))
	var bar []view.Styled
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

func (m *model) fill(s *view.Sheet, p *viewer.Pool, room int) {
	now := m.Monitor.Now()
	switch tabs[m.tab] {
	case "charts":
		summary := m.sheet()
		m.summary(summary, p)
		s.Charts(m.Monitor, p, m.chartsEnd(), chartLengths[m.zoom], room-len(summary.Lines))
		s.Lines = append(s.Lines, summary.Lines...)
	case "figures":
		m.summary(s, p)
		s.Gap()
		s.Detail(p)
		s.Gap()
		s.Heatmaps(m.Monitor, p, viewer.Range{From: m.chartsEnd().Add(-chartLengths[m.zoom]), To: m.chartsEnd()}, room)
	case "tasks":
		costs := m.Monitor.Costs(p.Name, p.Scope...)
		s.Costs(p, costs, false)
		if e := m.Monitor.Errors(p.Name, p.Scope...); len(e.Kinds) > 0 {
			s.Gap()
			s.Errors(p, e, now)
		}
		s.Percentiles(p, costs, false)
	case workersTab:
		m.workers(s, p, now)
	case "jobs":
		s.Jobs(p.AllJobs())
	case "log":
		if len(m.events) == 0 {
			s.Text(view.Plain.Of(say.EmptyLog(m.Monitor.Instances())))
		}
		for _, e := range viewer.FiringFirst(m.events) {
			s.Event(e, now, len(p.Members) > 1)
		}
	case "map":
		s.Map(m.Monitor.Pools(p.Scope...))
	case "instances":
		s.Outliers(p)
		s.OtherDiagnoses(p)
		s.Table(view.Members(p))
	}
}

func (m *model) workers(s *view.Sheet, p *viewer.Pool, now time.Time) {
	const most = 10 // so that the stacks are near
	if !p.Supports(protocol.OpWorkers) {
		s.Text(view.Plain.Of("A pool of this kind does not report its workers."))
		return
	}
	if m.Replay == nil {
		s.Line(view.Faint.Of("Space looks again, x cancels a task"))
	}
	for _, l := range m.looks {
		s.Workers(l, now, most)
		s.Gap()
	}
	for _, e := range viewer.Only(m.events, viewer.Event.IsCapture) {
		s.Workers(e.Look(), now, most)
		s.Gap()
	}
	if len(s.Lines) == 0 && m.Replay != nil {
		s.Text(view.Plain.Of("No stacks were captured up to this moment."))
	}
}
