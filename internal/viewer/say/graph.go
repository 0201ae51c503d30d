package say

import (
	"math"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The headings of the parts of a [viewer.Graph] that have no edges.
const (
	AloneHeading   = "No calls to or from these were seen"
	UnknownHeading = "What these wait for is not known: their agent is too old to say"
)

// Bottleneck marks the node of a cause.
const Bottleneck = "bottleneck"

// Cause says what holds up whom: "db holds up api and render."
func Cause(c *viewer.Cause) string {
	const longestName = 40
	culprit := Shortened(nodeName(c.NodeKey), longestName)
	if c.Hog != "" {
		culprit = `"` + Shortened(protocol.OneLine(c.Hog), longestName) + `" in ` + culprit
	}
	return culprit + " holds up " + Some(c.HeldUp, "pool") + "."
}

// HeldUpBy names what holds up a pool, if its [viewer.Cause] is not itself.
func HeldUpBy(p *viewer.Pool) string {
	if p.Cause == nil || !slices.Contains(p.Cause.HeldUp, p.Name) {
		return ""
	}
	return "held up by " + nodeName(p.Cause.NodeKey)
}

// nodeName leaves the folders out of a function's package.
func nodeName(k viewer.NodeKey) string {
	name := protocol.OneLine(k.Name)
	if k.Call {
		path, _, _ := strings.Cut(name, "[") // type arguments have packages too
		return name[strings.LastIndex(path, "/")+1:]
	}
	return name
}

// A NodeRow tells a node of the map.
type NodeRow struct {
	Name   string
	Status Status
	Load   string // "4 of 4 in use, 46 waiting"; empty if it is not a watched pool
}

// Node puts a node into words.
func Node(n *viewer.Node) NodeRow {
	switch p := n.Pool; {
	case n.Call:
		return NodeRow{Name: nodeName(n.NodeKey), Status: Status{Quiet, "a call"}}
	case p == nil:
		return NodeRow{Name: nodeName(n.NodeKey), Status: Status{Quiet, "not watched"}}
	default:
		return NodeRow{p.Label, Pool(&p.Pool, p.Stale), occupancy(p)}
	}
}

func occupancy(p *viewer.Pool) string {
	var busy, queued string
	words, terms := Load(p.Load()), TermsOf(p.Kind)
	switch {
	case words.Active.Unknown:
	case words.Seats.Unknown || p.Total.Seats() >= protocol.Unbounded:
		busy = words.Active.Text + " " + terms.Busy
	default:
		busy = words.Active.Text + " of " + Count(p.Total.Seats()) + " " + terms.Busy
	}
	if !words.Queued.Unknown && (p.Queued > 0 || busy == "") {
		queued = words.Queued.Text + " " + terms.Queued
	}
	return joined(", ", busy, queued)
}

// An EdgeRow tells an edge of the map. The figures that it lacks are [human.Unknown].
type EdgeRow struct {
	Rate    string  // "120/s"
	Wait    string  // of one call
	Waiting string  // the caller's workers that wait there: "46 of 50"
	Share   float64 // the same from 0 to 1
	Idle    bool    // no worker waits there
	Level   Level   // Bad between a pool that is held up and its bottleneck
	Back    string  // where it leads, if that is a node that has its place already
}

// heavyShare of a pool's workers wait on an edge that explains its verdict.
const heavyShare = 0.25

// Edge puts a branch that is not a root into words.
func Edge(b viewer.Branch) EdgeRow {
	p := b.From.Pool
	wait, known := b.Wait()
	row := EdgeRow{Rate: Optional(b.Rate, human.Rate), Wait: Duration(known, wait).Text, Waiting: human.Unknown}
	if b.Workers != nil {
		workers := *b.Workers
		if workers >= 10 || b.Sampled {
			workers = math.Round(workers)
		}
		row.Idle = *b.Workers == 0
		row.Waiting = human.Number(math.Round(workers*10) / 10)
		if most := p.Total.Seats(); most > 0 && most < protocol.Unbounded {
			row.Waiting, row.Share = row.Waiting+" of "+Count(most), min(*b.Workers/float64(most), 1)
		}
	}
	sameCause := b.To.Pool != nil && b.To.Pool.Cause == p.Cause && row.Share >= heavyShare
	onTheWay := p.Cause != nil && (b.To.NodeKey == p.Cause.NodeKey || sameCause)
	switch {
	case b.Stale:
		row.Level = Old
	case onTheWay && b.To != b.From:
		row.Level = Bad
	}
	switch {
	case b.To == b.From:
		row.Back = "itself"
	case b.Cycle:
		row.Back = "back to " + Node(b.To).Name
	case b.Again:
		row.Back = "to " + Node(b.To).Name + ", above"
	}
	return row
}

// Lines are the words beside an arrow, which leave out what is not known.
func (r EdgeRow) Lines() (calls, waiting string) {
	labelled := func(figure, label string) string {
		if figure == human.Unknown {
			return ""
		}
		return figure + label
	}
	if r.Idle {
		return labelled(r.Rate, ""), "none wait"
	}
	return Dotted(labelled(r.Rate, ""), labelled(r.Wait, " each")), labelled(r.Waiting, " wait")
}
