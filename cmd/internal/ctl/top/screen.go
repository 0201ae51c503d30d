package top

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

func (m *model) sheet() *view.Sheet { return &view.Sheet{Width: m.width, Color: true} }

func (m *model) View() tea.View {
	head, foot := m.sheet(), m.sheet()
	m.header(head)
	m.footer(foot)
	bottom := foot.Lines[max(0, len(foot.Lines)-max(2, m.height/2)):]
	room := max(0, m.height-len(head.Lines)-len(bottom))
	var body []string
	switch {
	case m.help:
		body = m.keys()
	case m.open:
		body = m.page(room)
	default:
		body = m.list(room)
	}
	lines := slices.Concat(head.Lines, exactly(body, room), bottom)
	v := tea.NewView(strings.Join(lines[max(0, len(lines)-m.height):], "\n"))
	v.AltScreen = true
	return v
}

// exactly cuts or pads lines to n.
func exactly(lines []string, n int) []string {
	fitted := make([]string, max(0, n))
	copy(fitted, lines)
	return fitted
}

func (m *model) header(s *view.Sheet) {
	s.Heading(m.Monitor)
	status := m.sheet()
	if m.Replay != nil {
		from, to := m.Replay.Span()
		status.Line(view.Accent.Of("A recording, from "+from.Local().Format(time.DateTime)+" to "+say.Clock(to)+". "), view.Warning.Of(m.Replay.Notice()))
	}
	if !m.paused.IsZero() {
		status.Line(view.Accent.Of("The charts are paused at " + say.Clock(m.paused) + "; p goes back to now."))
	}
	status.Trouble(m.Monitor.Instances())
	if pools := viewer.ByHarm(m.pools); len(pools) > 0 && pools[0].Cause != nil {
		status.Line(view.Bad.Of(say.Cause(pools[0].Cause)))
	}
	s.Lines = append(s.Lines, exactly(status.Lines, min(max(1, len(status.Lines)), 3))...)
}

func (m *model) footer(s *view.Sheet) {
	switch {
	case m.prompt != nil:
		s.Text(view.Strong.Of(m.prompt.label), view.Plain.Of(m.prompt.text), view.Selected.Of("_"))
		s.Line(hints("Enter", "go on", "Esc", "cancel")...)
		return
	case m.proposal != nil:
		m.question(s)
		return
	case m.busy:
		s.Line(view.Faint.Of("Waiting for the agent…"))
	default:
		s.Text(m.notice)
	}
	moves := []string{"Enter", "open", "/", "filter"}
	if m.open {
		moves = []string{"Esc", "back", "←→", "tabs"}
	}
	actions := []string{"a", "advice", "r", "resize", "c", "queue", "n", "renew"}
	if m.Replay != nil {
		actions = []string{"[ ]", "5 s back, on", "{ }", "1 min"}
	}
	s.Line(hints(slices.Concat(moves, actions, []string{"?", "keys", "q", "quit"})...)...)
}

// hints lays out keys, each followed by what it does.
func hints(pairs ...string) (line []view.Styled) {
	for pair := range slices.Chunk(pairs, 2) {
		line = append(line, view.Accent.Of(pair[0]), view.Plain.Of(" "+pair[1]), view.Plain.Of("  "))
	}
	return line
}

func (m *model) keys() []string {
	s := m.sheet()
	for _, k := range keyHelp {
		s.Line(view.Accent.Of(fmt.Sprintf("%-15s", k[0])), view.Plain.Of(k[1]))
	}
	s.Line()
	s.Text(view.Faint.Of("A change is shown first, and made only on a yes. Figures cover the last 5 s."))
	s.Text(view.Faint.Of("SHED/S is tasks that were wanted and never ran. +N in ACTIVE have lent a seat."))
	return s.Lines
}

// list is the table of pools, above the selected one's verdict and charts.
func (m *model) list(room int) []string {
	s, below := m.sheet(), m.sheet()
	row := m.row()
	if row < 0 {
		if m.filter == "" {
			s.Text(view.Plain.Of("No pool is registered."))
		} else {
			s.Text(view.Plain.Of(fmt.Sprintf("No pool has %q in its name. Esc shows them all.", m.filter)))
		}
		return s.Lines
	}
	const verdictLines, chartLines = 6, 8
	rows := min(len(m.pools), max(1, room-2-min(verdictLines, room/3)))
	first := min(max(0, row-rows/2), len(m.pools)-rows)
	table := view.Pools(m.pools[first:first+rows], view.Column[viewer.Pool]{Title: "LAST MINUTE", Spare: 7, Cell: func(p viewer.Pool) view.Styled {
		return view.Accent.Of(plot.Sparkline(m.Monitor.Sparkline(p.Name, 15, p.Scope...)))
	}})
	table.Selected = row - first + 1
	s.Table(table)
	var scope []string
	if rows < len(m.pools) {
		scope = append(scope, fmt.Sprintf("%d to %d of %d pools", first+1, first+rows, len(m.pools)))
	}
	if m.filter != "" {
		scope = append(scope, fmt.Sprintf("with %q in the name", m.filter))
	}
	if m.order > 0 {
		scope = append(scope, "by "+orders[m.order].name)
	}
	s.Line(view.Faint.Of(strings.Join(scope, ", ")))

	m.summary(below, m.pool())
	lines := slices.Concat(s.Lines, exactly(below.Lines, verdictLines))
	if left := room - len(lines); left >= chartLines {
		charts := m.sheet()
		charts.Charts(m.Monitor, m.pool(), m.chartsEnd(), chartLengths[m.zoom], left)
		lines = append(lines, charts.Lines...)
	}
	return lines
}

// summary adds a pool's verdict, and what is under way in it.
func (m *model) summary(s *view.Sheet, p *viewer.Pool) {
	if r := p.Renewal; r.Pending > 0 {
		s.Line(view.Accent.Of(fmt.Sprintf("Renewing: %d of %s done", r.Total-r.Pending, human.Count(r.Total, "worker"))))
	}
	if m.recent != nil {
		row, keys := say.Rollout(p, m.recent, m.Monitor.Now()), ""
		switch {
		case slices.ContainsFunc(m.recent, viewer.Event.CanKeep):
			keys = " (K keeps, u undoes)"
		case slices.ContainsFunc(m.recent, viewer.Event.CanUndo):
			keys = " (u undoes)"
		case slices.ContainsFunc(m.recent, viewer.Event.CanRepeat):
			keys = " (A makes it again)"
		}
		s.Text(view.Plain.Of(row.What+": "), view.Status(row.Status), view.Faint.Of(keys))
	}
	if mutes := say.Mutes([]viewer.Pool{*p}); mutes != "" {
		s.Text(view.Faint.Of(mutes))
	}
	s.Diagnosis(p)
	s.Outliers(p)
}
