package ctl

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func (o *options) graph() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "map",
		Short: "Show who waits for whom, and the bottleneck",
		Long: `Show who waits for whom, as a tree: below each pool are the pools, sources and
calls that its tasks use. CALLS, WAIT and CALLERS WAITING belong to the line's
branch: how often the pool above calls, how long a call takes, and how many of
its workers wait there at a time.`,
		Example: `  lifeguardctl map
  lifeguardctl map --all --json`,
		Args: arguments(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: o.run(needs{history: recentHistory, brief: true}, func(_ context.Context, s *session, _ []string) error {
			pools := s.Pools()
			return show(s, graphToJSON(viewer.Map(pools)), func(sheet *view.Sheet) { sheet.Map(pools) })
		}),
	})
}

type graphJSON struct {
	Nodes []nodeJSON `json:"nodes"`
	Edges []edgeJSON `json:"edges"`
}

type nodeJSON struct {
	App          string           `json:"app,omitempty"`
	Pool         string           `json:"pool,omitempty"`
	Call         string           `json:"call,omitempty"`
	Kind         protocol.Kind    `json:"kind,omitempty"`
	Verdict      protocol.Verdict `json:"verdict,omitempty"`
	Stale        bool             `json:"stale,omitempty"`
	Layer        int              `json:"layer"`
	Bottleneck   bool             `json:"bottleneck"`
	EdgesUnknown bool             `json:"edgesUnknown,omitempty"`
}

type edgeJSON struct {
	App     string         `json:"app,omitempty"`
	From    string         `json:"from"`
	Pool    string         `json:"pool,omitempty"`
	Call    string         `json:"call,omitempty"`
	Rate    *float64       `json:"rate"`
	Wait    *time.Duration `json:"wait"`
	Workers *float64       `json:"workers"`
	Sampled bool           `json:"sampled,omitempty"`
	Cycle   bool           `json:"cycle,omitempty"`
	Stale   bool           `json:"stale,omitempty"`
}

func graphToJSON(g viewer.Graph) graphJSON {
	j := graphJSON{[]nodeJSON{}, []edgeJSON{}}
	for _, b := range g.Branches {
		to := nodeToJSON(b.To)
		if !b.Again {
			j.Nodes = append(j.Nodes, to)
		}
		if wait, known := b.Wait(); b.From != nil {
			j.Edges = append(j.Edges, edgeJSON{to.App, b.From.Name, to.Pool, to.Call, b.Rate, orNull(known, wait), b.Workers, b.Sampled, b.Cycle, b.Stale})
		}
	}
	for i, n := range slices.Concat(g.Alone, g.Unknown) {
		node := nodeToJSON(n)
		node.EdgesUnknown = i >= len(g.Alone)
		j.Nodes = append(j.Nodes, node)
	}
	return j
}

func nodeToJSON(n *viewer.Node) nodeJSON {
	j := nodeJSON{App: n.App, Pool: n.Name, Layer: n.Layer, Bottleneck: n.Bottleneck}
	if n.Call {
		j.Pool, j.Call = "", n.Name
	}
	if p := n.Pool; p != nil {
		j.Kind, j.Verdict, j.Stale = p.Kind, p.Diagnosis.Verdict, p.Stale
	}
	return j
}
