package gui

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"

	"github.com/lifeguard-pools/lifeguard/gui/internal/page/blank"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/compare"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/eventlog"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/graph"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/jobs"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/overview"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/pool"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/process"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/tasks"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/workers"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// The functions below give each page its own rows from a scene.

func blankPage(p *blank.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) {
		v := blank.View{Instances: s.Chosen, Replay: s.Replay}
		if s.HasData() {
			v.MissingPool = s.At.Pool.Name
		}
		p.Show(v)
	}}
}

func overviewPage(p *overview.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) {
		p.Show(overview.View{Pools: s.Pools, Instances: s.Chosen, Events: s.Events(), Now: s.Now, Sparkline: func(of *viewer.Pool) []float64 {
			return s.Monitor.Sparkline(of.Name, overview.SparkPoints, of.Scope...)
		}})
	}}
}

func mapPage(p *graph.Page) *page {
	return &page{content: p.Content, leave: p.Leave, show: func(s *scene.Scene) {
		p.Show(graph.View{Pools: s.Pools, Events: s.Events(), Fleet: s.Fleet(), Now: s.Now})
	}}
}

func processPage(p *process.Page, r *chartRange) *page {
	return &page{
		content: p.Content, leave: p.Charts.ForgetCursor,
		plot: func(s *scene.Scene) {
			frame := r.frame(s, s.IDs, time.Time{}, !s.Live())
			p.Charts.Plot(frame, s.Monitor.ProcessSeries(s.At.Instance, p.Charts.Range(frame)), nil)
		},
		show: func(s *scene.Scene) {
			p.Show(process.View{Instance: &s.Chosen[0], Totals: viewer.Workforce(s.Pools), Activity: s.Monitor.Activity(s.At.Instance)})
		},
	}
}

func processesPage(t *kit.Table[viewer.Instance]) *page {
	return &page{content: t.Card(), show: func(s *scene.Scene) { t.Set(viewer.ByApp(s.Chosen), "") }}
}

func logPage(p *eventlog.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) {
		v := eventlog.View{Events: s.Events(), Pools: s.Pools, Instances: s.Chosen, Now: s.Now}
		if s.Pool != nil {
			v.Pools = []viewer.Pool{*s.Pool}
		}
		p.Show(v)
	}}
}

func poolPage(p *pool.Page, r *chartRange) *page {
	return &page{
		content: p.Content, leave: p.Leave,
		plot: func(s *scene.Scene) {
			frame := r.poolFrame(s)
			p.Plot(frame, s.Monitor.Chart(s.Pool.Name, p.Charts.Range(frame), s.Pool.Scope...), s.Pool)
		},
		show: func(s *scene.Scene) {
			p.Show(pool.View{Pool: s.Pool, Changes: s.Monitor.Changes(s.Pool), Fleet: s.Fleet(), Replay: s.Replay, Now: s.Now})
		},
	}
}

func membersPage(t *kit.Table[*viewer.Member]) *page {
	return &page{content: t.Card(), show: func(s *scene.Scene) { t.Set(s.Pool.Ranked(), "") }}
}

func workersPage(p *workers.Page) *page {
	return &page{content: p.Content, leave: p.Forget, show: func(s *scene.Scene) {
		p.Show(workers.View{Pool: s.Pool, Events: s.Events(), Capture: s.At.Capture, Fleet: s.Fleet(), Replay: s.Replay, Now: s.Now})
	}}
}

func tasksPage(p *tasks.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) {
		p.Show(tasks.View{Tab: s.Tab(), Pool: s.Pool, Costs: s.Monitor.Costs(s.Pool.Name, s.Pool.Scope...), Fleet: s.Fleet()})
	}}
}

func timesPage(p *tasks.Page, r *chartRange) *page {
	times := tasksPage(p)
	times.leave, times.plot = p.Heatmaps.ForgetCursor, func(s *scene.Scene) {
		frame := r.poolFrame(s)
		p.Plot(frame, s.Monitor.Heatmaps(s.Pool.Name, p.Heatmaps.Range(frame), tasks.HeatRows, s.Pool.Scope...), s.Pool)
	}
	return times
}

func errorsPage(p *tasks.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) {
		p.Show(tasks.View{Tab: s.Tab(), Pool: s.Pool, Errors: s.Monitor.Errors(s.Pool.Name, s.Pool.Scope...), Now: s.Now})
	}}
}

func jobsPage(p *jobs.Page) *page {
	return &page{content: p.Content, show: func(s *scene.Scene) { p.Show(s.Pool) }}
}

func comparePage(p *compare.Page, r *chartRange) *page {
	return &page{
		content: p.Content, leave: p.Charts.ForgetCursor,
		plot: func(s *scene.Scene) {
			pools, chosen := s.Pools, viewer.ID("")
			if !s.Fleet() {
				pools, chosen = s.Monitor.Pools(), s.At.Instance // its siblings are there to compare with, too
			}
			sides := p.Offer(viewer.Sides(s.Pool.Key, chosen, pools))
			frame := r.frame(s, slices.Concat(sides[0].Scope, sides[1].Scope), s.Onset(), sides[0].Stale && sides[1].Stale)
			p.Plot(frame, s.Monitor.Compare(sides, p.Charts.Range(frame)))
		},
		show: func(*scene.Scene) { p.Charts.ReadOut() },
	}
}
