package gui

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chartgrid"
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/blank"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/compare"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/eventlog"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/graph"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/jobs"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/members"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/overview"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/pool"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/process"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/tasks"
	"github.com/lifeguard-pools/lifeguard/gui/internal/page/workers"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/gui/internal/timeline"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// pages chooses the page for a scene, and gives it its rows.
type pages struct {
	content *fyne.Container
	charted *chartRange
	current *page
	subject scene.Subject

	overview *overview.Page
	pool     *pool.Page
	workers  *workers.Page
	tasks    *tasks.Page
	compare  *compare.Page

	blank     *page
	sections  map[intent.Section]*page
	tabs      map[intent.Tab]*page
	processes *page // the Process section of a fleet
}

// A page is how the shell drives one.
type page struct {
	content fyne.CanvasObject
	show    func(*scene.Scene) // once a beat
	plot    func(*scene.Scene) // before show, and at each step of a recording; nil if it has no charts
	leave   func()             // may be nil
}

// pageServices are what the pages need besides the interfaces of package intent.
type pageServices struct {
	redraw        func()
	openRecording func()
	look          func(viewer.Member, func(viewer.Look))
	copyStacks    func(viewer.Look)
	copyPanic     func(*viewer.Panic)
}

func newPages(to intent.Navigator, changer intent.Changer, links intent.Links, with pageServices) *pages {
	p := &pages{content: kit.Stack(), charted: &chartRange{changed: with.redraw}}
	p.overview, p.pool = overview.New(to, changer), pool.New(to, changer, p.charted, with.redraw)
	p.workers = workers.New(workers.Intents{Navigator: to, Changer: changer, Look: with.look, Copy: with.copyStacks})
	p.tasks = tasks.New(tasks.Intents{Navigator: to, Changer: changer, Range: p.charted, Copy: with.copyPanic})
	p.compare = compare.New(p.charted, with.redraw)
	log := func(kind eventlog.Kind) *page { return logPage(eventlog.New(kind, to, changer)) }

	p.blank, p.processes = blankPage(blank.New(links, with.openRecording)), processesPage(process.NewList(to))
	p.sections = map[intent.Section]*page{
		intent.Overview: overviewPage(p.overview),
		intent.Map:      mapPage(graph.New(to, changer)),
		intent.Process:  processPage(process.New(p.charted), p.charted),
		intent.Changes:  log(eventlog.Changes),
		intent.Alerts:   log(eventlog.Alerts),
	}
	p.tabs = map[intent.Tab]*page{
		intent.Charts:    poolPage(p.pool, p.charted),
		intent.Instances: membersPage(members.New(to)),
		intent.Workers:   workersPage(p.workers),
		intent.Tasks:     tasksPage(p.tasks),
		intent.Times:     timesPage(p.tasks, p.charted),
		intent.Errors:    errorsPage(p.tasks),
		intent.Jobs:      jobsPage(jobs.New()),
		intent.Compare:   comparePage(p.compare, p.charted),
		intent.Log:       log(eventlog.OfPool),
	}
	p.current = &page{content: kit.Blank()}
	return p
}

func (p *pages) choose(s *scene.Scene) *page {
	switch {
	case s.At.Section == intent.Process && s.Fleet():
		return p.processes
	case s.Pool != nil:
		return p.tabs[s.Tab()]
	case !s.HasData() || s.At.Section == intent.Pool:
		return p.blank
	default:
		return p.sections[s.At.Section]
	}
}

// turnTo brings up the page for s, and reports whether it or its subject is another.
func (p *pages) turnTo(s *scene.Scene) (turned bool) {
	if subject := s.Subject(); subject != p.subject {
		p.subject, turned = subject, true
		p.pool.Forget()
		p.workers.Forget()
		p.tasks.Forget()
		p.compare.Forget()
	}
	if next := p.choose(s); next != p.current {
		if p.current.leave != nil {
			p.current.leave()
		}
		p.current, p.content.Objects, turned = next, []fyne.CanvasObject{next.content}, true
		p.content.Refresh() // it missed any change of theme while it was away
	}
	kit.Show(p.overview.Filter, p.current == p.sections[intent.Overview])
	return turned
}

func (p *pages) show(s *scene.Scene) { p.current.show(s) }

func (p *pages) plot(s *scene.Scene) {
	if p.current.plot != nil {
		p.current.plot(s)
	}
}

// timeline returns that of the charts on show, or nil if there are none.
func (p *pages) timeline() *timeline.Timeline {
	if p.current.plot == nil {
		return nil
	}
	return &p.charted.Timeline
}

// retheme lets the pages that have one of Fyne's own icons drop in unseen, since
// Fyne recolours only those in the tree.
func (p *pages) retheme() {
	visitors := kit.Stack(slices.DeleteFunc([]fyne.CanvasObject{p.pool.Content, p.compare.Content}, func(o fyne.CanvasObject) bool { return o == p.current.content })...)
	visitors.Hide()
	p.content.Objects = []fyne.CanvasObject{p.current.content, visitors}
}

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
