package gui

import (
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/compare"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/pool"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/process"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/gui/internal/timeline"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// A chartRange is the timeline that all charts share, as an [intent.Range].
type chartRange struct {
	timeline.Timeline
	changed func()
}

func (r *chartRange) Zoom(factor, share float64) { r.Timeline.Zoom(factor, share); r.changed() }
func (r *chartRange) Scroll(share float64)       { r.Timeline.Scroll(share); r.changed() }
func (r *chartRange) SetLength(d time.Duration)  { r.Length = d; r.changed() }
func (r *chartRange) TogglePause()               { r.Timeline.TogglePause(); r.changed() }
func (r *chartRange) Reset()                     { r.Timeline = timeline.Timeline{}; r.changed() }

// frame fits the range to the history of some instances.
func (r *chartRange) frame(s *scene.Scene, ids []viewer.ID, onset time.Time, stale bool) chartgrid.Frame {
	from, to := r.Fit(s.Monitor.Oldest(ids...), s.Now, onset)
	return chartgrid.Frame{From: from, To: to, Paused: r.Paused(), Stale: stale, Events: s.Events()}
}

// poolFrame is that of the open pool, with its changes.
func (r *chartRange) poolFrame(s *scene.Scene) chartgrid.Frame {
	frame := r.frame(s, s.Pool.Scope, s.Onset(), s.Pool.Load().Stale)
	frame.Events = s.Monitor.Marks(s.Pool)
	return frame
}

func (r *chartRange) poolPage(p *pool.Page) *page {
	return &page{
		content: p.Content, leave: p.Leave,
		plot: func(s *scene.Scene) {
			frame := r.poolFrame(s)
			p.Plot(frame, s.Monitor.Chart(s.Pool.Name, p.Charts.Range(frame), s.Pool.Scope...), s.Pool)
		},
		show: func(s *scene.Scene) { p.Show(s.View, s.Monitor.Changes(s.Pool)) },
	}
}

func (r *chartRange) processPage(p *process.Page) *page {
	return &page{
		content: p.Content, leave: p.Charts.ForgetCursor,
		plot: func(s *scene.Scene) {
			frame := r.frame(s, s.IDs, time.Time{}, !s.Live())
			p.Charts.Plot(frame, s.Monitor.ProcessSeries(s.At.Instance, p.Charts.Range(frame)), nil)
		},
		show: func(s *scene.Scene) { p.Show(s.View, s.Monitor.Activity(s.At.Instance)) },
	}
}

func (r *chartRange) comparePage(p *compare.Page) *page {
	return &page{
		content: p.Content, leave: p.Charts.ForgetCursor,
		plot: func(s *scene.Scene) {
			pools, chosen := s.Pools, viewer.ID("")
			if !s.Fleet() {
				pools, chosen = s.Monitor.Pools(), s.At.Instance // its siblings are there to compare with, too
			}
			sides := p.Offer(viewer.Sides(s.Pool.Key, chosen, pools))
			frame := r.frame(s, slices.Concat(sides[0].Scope, sides[1].Scope), s.Onset(), sides[0].Now.Stale && sides[1].Now.Stale)
			p.Plot(frame, s.Monitor.Compare(sides, p.Charts.Range(frame)))
		},
		show: func(*scene.Scene) { p.Charts.ReadOut() },
	}
}
