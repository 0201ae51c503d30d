package gui

import (
	"slices"

	"fyne.io/fyne/v2"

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

func (w *Window) newPages() *pages {
	to, changer, r := w.navigator, w.sender, &chartRange{changed: w.refresh}
	p := &pages{
		content: kit.Stack(), charted: r, current: &page{content: kit.Blank()},
		overview: overview.New(to, changer),
		pool:     pool.New(to, changer, r, w.refresh),
		workers:  workers.New(workers.Intents{Navigator: to, Changer: changer, Look: w.look, Copy: w.copyStacks}),
		tasks:    tasks.New(tasks.Intents{Navigator: to, Changer: changer, Range: r, Copy: w.copyPanic}),
		compare:  compare.New(r, w.refresh),
	}
	nothing, processes, instances := blank.New(w.links, w.chooseRecording), process.NewList(to), members.New(to)
	waits, schedule := graph.New(to, changer), jobs.New()
	log := func(kind eventlog.Kind) *page {
		list := eventlog.New(kind, to, changer)
		return &page{content: list.Content, show: func(s *scene.Scene) { list.Show(s.View) }}
	}
	p.blank = &page{content: nothing.Content, show: func(s *scene.Scene) { nothing.Show(s.View, s.At.Pool.Name) }}
	p.processes = &page{content: processes.Card(), show: func(s *scene.Scene) { processes.Set(viewer.ByApp(s.Chosen), "") }}
	p.sections = map[intent.Section]*page{
		intent.Overview: {content: p.overview.Content, show: func(s *scene.Scene) { p.overview.Show(s.View, s.Monitor.Sparkline) }},
		intent.Map:      {content: waits.Content, leave: waits.Leave, show: func(s *scene.Scene) { waits.Show(s.View) }},
		intent.Process:  r.processPage(process.New(r)),
		intent.Changes:  log(eventlog.Changes),
		intent.Alerts:   log(eventlog.Alerts),
	}
	p.tabs = map[intent.Tab]*page{
		intent.Charts:    r.poolPage(p.pool),
		intent.Instances: {content: instances.Card(), show: func(s *scene.Scene) { instances.Set(s.Pool.Ranked(), "") }},
		intent.Workers:   {content: p.workers.Content, leave: p.workers.Forget, show: func(s *scene.Scene) { p.workers.Show(s.View, s.At.Capture) }},
		intent.Tasks:     {content: p.tasks.Content, show: p.showTasks},
		intent.Times:     {content: p.tasks.Content, leave: p.tasks.Heatmaps.ForgetCursor, plot: p.plotTimes, show: p.showTasks},
		intent.Errors:    {content: p.tasks.Content, show: p.showTasks},
		intent.Jobs:      {content: schedule.Content, show: func(s *scene.Scene) { schedule.Show(s.View) }},
		intent.Compare:   r.comparePage(p.compare),
		intent.Log:       log(eventlog.OfPool),
	}
	return p
}

func (p *pages) showTasks(s *scene.Scene) {
	v := tasks.View{View: s.View, Tab: s.Tab()}
	if v.Tab == intent.Errors {
		v.Errors = s.Monitor.Errors(s.Pool.Name, s.Pool.Scope...)
	} else {
		v.Costs = s.Monitor.Costs(s.Pool.Name, s.Pool.Scope...)
	}
	p.tasks.Show(v)
}

func (p *pages) plotTimes(s *scene.Scene) {
	frame := p.charted.poolFrame(s)
	p.tasks.Plot(frame, s.Monitor.Heatmaps(s.Pool.Name, p.tasks.Heatmaps.Range(frame), tasks.HeatRows, s.Pool.Scope...), s.Pool)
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
