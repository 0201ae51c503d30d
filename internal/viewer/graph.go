package viewer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Graph says who waits for whom. It is laid out once for both viewers: as a
// tree that is read line by line, and as a grid in which nothing overlaps.
type Graph struct {
	// Branches are in the order of a depth-first walk. Each node has exactly one
	// that is not Again. Trees with trouble come first.
	Branches []Branch

	Alone   []*Node // pools with no edge, those in trouble first
	Unknown []*Node // the same, but their agents are too old to tell of edges

	Layers, Rows int // the size of the grid
}

// A NodeKey names a pool, or a function in which workers are blocked.
type NodeKey struct {
	App, Name string
	Call      bool
}

// A Node is a pool, or something else that pools wait for.
type Node struct {
	NodeKey
	Pool       *Pool // nil for a call, and for a pool that its agent does not watch
	Bottleneck bool  // it is a [Cause]
	Layer, Row int   // its place in the grid; its callers are in lower layers, but for cycles

	edges   map[NodeKey]*Edge
	callers []*Node // other than itself
	ailing  bool    // it is in trouble, or leads to a pool that is
	walk    walkState
}

type walkState int

const (
	unvisited walkState = iota
	underWay
	visited
)

// A Branch leads to a node: from a caller, or from nothing if it is a root.
type Branch struct {
	From, To *Node
	Edge
	Depth int  // in the tree
	Last  bool // of From's branches
	Row   int  // of the grid, which is free from From's layer up to To's
	Again bool // To has its place on an earlier branch
	Cycle bool // To is From, or waits for it
}

// An Edge is how much a pool uses a node, added up over the pool's instances.
type Edge struct {
	Rate    *float64 // calls a second; nil if that is not known
	Workers *float64 // that wait for it at a time; nil if only a verdict tells of the edge
	Sampled bool     // Workers was counted in stacks
	Stale   bool     // these are the last figures known

	waiting float64 // as Workers, but over the same time as Rate
}

// Wait is how long a call waits, on average. Where calls are not counted, it is
// the mean of all the waits for a source.
func (b Branch) Wait() (wait time.Duration, known bool) {
	switch source := b.To.Pool; {
	case b.Workers == nil:
	case b.Rate != nil && *b.Rate > 0:
		return time.Duration(min(b.waiting / *b.Rate, Retention.Seconds()) * float64(time.Second)), true
	case b.Rate == nil && *b.Workers > 0 && source != nil:
		return source.Current.MeanWait, source.Current.Waits > 0
	}
	return 0, false
}

// edgesRevision is the first in which agents say what a pool waits for.
const edgesRevision = 2

// Map returns the graph of pools, which [Monitor.Pools] gave.
func Map(pools []Pool) Graph {
	nodes, watched := map[NodeKey]*Node{}, make([]*Node, len(pools))
	for i, p := range ByHarm(pools) {
		watched[i] = &Node{NodeKey: p.nodeKey(), Pool: p, edges: edgesOf(p)}
		nodes[p.nodeKey()] = watched[i]
	}
	for _, n := range watched {
		for key := range n.edges {
			if nodes[key] == nil {
				nodes[key] = &Node{NodeKey: key}
			}
			if key != n.NodeKey {
				nodes[key].callers = append(nodes[key].callers, n)
			}
		}
	}
	w := walker{nodes: nodes}
	for _, n := range watched {
		if c := n.Pool.Cause; c != nil && nodes[c.NodeKey] != nil {
			nodes[c.NodeKey].Bottleneck = true
		}
		if n.Pool.InTrouble() {
			n.markAiling()
		}
		switch {
		case n.callers != nil || len(n.edges) > 0:
		case n.Pool.Revision < edgesRevision:
			w.Unknown = append(w.Unknown, n)
		default:
			w.Alone = append(w.Alone, n)
		}
	}
	// A tree begins where nobody calls, or else somewhere in a cycle.
	slices.SortStableFunc(watched, func(a, b *Node) int {
		return cmp.Or(trueFirst(a.ailing, b.ailing), trueFirst(a.callers == nil, b.callers == nil))
	})
	for _, n := range watched {
		if n.walk == unvisited && len(n.edges) > 0 {
			w.follow(Branch{To: n})
		}
	}
	w.layOut()
	return w.Graph
}

func (n *Node) markAiling() {
	if !n.ailing {
		n.ailing = true
		for _, caller := range n.callers {
			caller.markAiling()
		}
	}
}

func edgesOf(p *Pool) map[NodeKey]*Edge {
	edges := map[NodeKey]*Edge{}
	for _, m := range p.Counted() {
		for _, d := range m.WaitsFor {
			if d.Pool == "" && !m.isHeldUpIn(d) {
				continue
			}
			key := NodeKey{p.Key.App, cmp.Or(d.Pool, d.Call), d.Pool == ""}
			if edges[key] == nil {
				edges[key] = &Edge{Rate: new(0.0), Workers: new(0.0), Stale: p.Load().Stale}
			}
			edges[key].add(d)
		}
	}
	// A source that is hogged blames its caller, for which it does not wait.
	if p.Cause != nil && p.Cause.NodeKey != p.nodeKey() && p.Diagnosis.Verdict == protocol.Downstream && len(edges) == 0 {
		edges[p.Cause.NodeKey] = &Edge{}
	}
	return edges
}

// isHeldUpIn tells a call that explains m's verdict from those that its work
// always blocks in, which would join every pool to the same few functions.
func (m *Member) isHeldUpIn(call protocol.Dependency) bool {
	d := &m.Diagnosis
	return d.Culprit == protocol.Culprit{Kind: protocol.CulpritCall, Name: call.Call} ||
		d.Verdict.Info().Evidence == protocol.EvidenceStacks && 2*call.Workers >= float64(m.Seats())
}

func (e *Edge) add(d protocol.Dependency) {
	workers := min(max(d.Workers, 0), protocol.Unbounded)
	*e.Workers, e.Sampled = *e.Workers+workers, e.Sampled || d.Sampled
	if e.Rate == nil || d.Rate == nil {
		e.Rate = nil // a sum is known only if each of its parts is
	} else {
		rate := min(max(*d.Rate, 0), highestRate)
		if d.Each > 0 {
			workers = rate * d.Each.Seconds()
		}
		*e.Rate, e.waiting = *e.Rate+rate, e.waiting+workers
	}
}

// A walker builds a graph.
type walker struct {
	Graph
	nodes    map[NodeKey]*Node
	finished []*Node // each after all that it calls, but for cycles
}

// follow adds b and all that lies beyond it. A node's first branch goes on in
// its row, and each of the others has a new one.
func (w *walker) follow(b Branch) {
	n := b.To
	b.Row, b.Again, b.Cycle = w.Rows, n.walk != unvisited, n.walk == underWay
	w.Branches = append(w.Branches, b)
	if b.Again || len(n.edges) == 0 {
		w.Rows++
	}
	if b.Again {
		return
	}
	n.walk, n.Row = underWay, b.Row
	// By name, since an order by wait would change from sample to sample.
	keys := slices.SortedFunc(maps.Keys(n.edges), func(a, b NodeKey) int { return cmp.Or(trueFirst(!a.Call, !b.Call), CompareNames(a.Name, b.Name)) })
	for i, key := range keys {
		w.follow(Branch{From: n, To: w.nodes[key], Edge: *n.edges[key], Depth: b.Depth + 1, Last: i == len(keys)-1})
	}
	n.walk, w.finished = visited, append(w.finished, n)
}

// layOut puts each node in the layer after the last of its callers.
func (w *walker) layOut() {
	callees := map[*Node][]*Node{}
	for _, b := range w.Branches {
		if !b.Cycle {
			callees[b.From] = append(callees[b.From], b.To)
		}
	}
	for _, n := range slices.Backward(w.finished) {
		w.Layers = max(w.Layers, n.Layer+1)
		for _, callee := range callees[n] {
			callee.Layer = max(callee.Layer, n.Layer+1)
		}
	}
}
