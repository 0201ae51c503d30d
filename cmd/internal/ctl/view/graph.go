package view

import (
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// A treeLine is a node, with the edge that leads to it.
type treeLine struct {
	stem string
	say.NodeRow
	edge say.EdgeRow
	note Styled
}

// Map adds who waits for whom, as a tree, and then the pools that have no edge.
func (s *Sheet) Map(pools []viewer.Pool) {
	g := viewer.Map(pools)
	for _, p := range viewer.ByHarm(pools) {
		if p.Leads() {
			s.Text(Bad.Of(say.Cause(p.Cause)))
		}
	}
	name := prose("POOL", 0, func(l treeLine) string { return l.stem + l.Name })
	verdict := statusColumn(func(l treeLine) say.Status { return l.Status })
	load := text("LOAD", 3, func(l treeLine) string { return l.Load })
	if len(g.Branches) > 0 {
		edge := func(title string, spare int, cell func(say.EdgeRow) string) Column[treeLine] {
			return Column[treeLine]{Title: title, Spare: spare, Right: true, Cell: func(l treeLine) Styled {
				if l.edge.Level == say.Quiet {
					return Plain.Of(cell(l.edge))
				}
				return levelTones[l.edge.Level].Of(cell(l.edge))
			}}
		}
		s.Gap()
		s.Table(NewTable(tree(g.Branches), name, verdict,
			edge("CALLS", 1, func(e say.EdgeRow) string { return e.Rate }),
			edge("WAIT", 2, func(e say.EdgeRow) string { return e.Wait }),
			edge("CALLERS WAITING", 0, func(e say.EdgeRow) string { return e.Waiting }),
			load, Column[treeLine]{Cell: func(l treeLine) Styled { return l.note }},
		))
	}
	list := func(heading string, nodes []*viewer.Node) {
		var lines []treeLine
		for _, n := range nodes {
			lines = append(lines, lineOf(n))
		}
		if lines != nil {
			s.Gap()
			s.Text(Faint.Of(heading + "."))
			s.Table(NewTable(lines, name, verdict, load, Column[treeLine]{Cell: func(l treeLine) Styled { return l.note }}))
		}
	}
	list(say.AloneHeading, g.Alone)
	list(say.UnknownHeading, g.Unknown)
	if len(pools) == 0 {
		s.Text(Plain.Of("No pool is registered."))
	}
}

func lineOf(n *viewer.Node) treeLine {
	l := treeLine{NodeRow: say.Node(n)}
	if n.Bottleneck {
		l.note = Bad.Of(say.Bottleneck)
	}
	return l
}

func tree(branches []viewer.Branch) (lines []treeLine) {
	var stems []string // one for each depth above the line's
	for _, b := range branches {
		l := lineOf(b.To)
		if b.From != nil {
			fork, below := "├─ ", "│  "
			if b.Last {
				fork, below = "└─ ", "   "
			}
			l.stem, l.edge = strings.Join(stems[:b.Depth-1], "")+fork, say.Edge(b)
			stems = append(stems[:b.Depth-1], below)
		}
		switch {
		case b.Cycle:
			l.Load, l.note = "", Faint.Of("a cycle")
		case b.Again && !b.To.Bottleneck:
			l.Load, l.note = "", Faint.Of("as above")
		}
		lines = append(lines, l)
	}
	return lines
}
