package gui

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A place is where the user is.
type place struct {
	instance viewer.ID
	fleet    bool // all instances, added up
	section  section
	pool     string
	tab      tab
}

type section int

const (
	overviewSection section = iota
	processSection
	changesSection
	alertsSection
	poolSection
)

// A tab is one side of a pool.
type tab int

const (
	chartsTab tab = iota
	instancesTab
	workersTab
	tasksTab
	jobsTab
	logTab
)

// A page fills the window's body.
type page interface {
	view() fyne.CanvasObject
	update(*scene)
}

// A charted page also has charts, which follow every sample.
type charted interface {
	plot(*scene)
}

type pages struct {
	blank     *blankPage
	overview  *overviewPage
	process   *processPage
	instances *instancesPage
	log       *logPage
	pool      *poolPage
	workers   *workersPage
	tasks     *tasksPage
	jobs      *jobsPage
	members   *membersPage
}

func newPages(w *Window) pages {
	return pages{
		blank: newBlankPage(w), overview: newOverviewPage(w), process: newProcessPage(w), instances: newInstancesPage(w),
		log: newLogPage(w), pool: newPoolPage(w), workers: newWorkersPage(w), tasks: newTasksPage(w), jobs: newJobsPage(),
		members: newMembersPage(w),
	}
}

func (p *pages) choose(s *scene, at place) page {
	switch {
	case at.section == processSection && s.fleet():
		return p.instances
	case !s.hasData(), at.section == poolSection && s.pool == nil:
		return p.blank
	case at.section == overviewSection:
		return p.overview
	case at.section == processSection:
		return p.process
	case at.section != poolSection:
		return p.log
	}
	switch s.tab(at) {
	case instancesTab:
		return p.members
	case workersTab:
		return p.workers
	case tasksTab:
		return p.tasks
	case jobsTab:
		return p.jobs
	case logTab:
		return p.log
	default:
		return p.pool
	}
}

// has reports whether the open pool has a tab.
func (s *scene) has(t tab) bool {
	return s.pool != nil && (t != jobsTab || s.pool.Scheduler) && (t != instancesTab || s.fleet())
}

func (s *scene) tab(at place) tab {
	if s.has(at.tab) {
		return at.tab
	}
	return chartsTab
}

func (w *Window) goTo(to place) {
	w.place = to
	w.timeline.cursor = noTime
	w.win.Canvas().Unfocus()
	w.refresh()
	w.sidebar.reveal()
}

func (w *Window) openSection(s section) {
	to := w.place
	to.section = s
	w.goTo(to)
}

func (w *Window) resolveTyped() {
	names := make([]string, len(w.scene.pools))
	for i := range names {
		names[i] = w.scene.pools[i].Name
	}
	name, err := protocol.FindPool(w.typed, names)
	if w.typed, w.missing = "", err; err != nil {
		w.toast.warn(sentence(err))
		return
	}
	w.place.section, w.place.pool = poolSection, name
	w.scene = w.look()
}

func (w *Window) openPool(name string) {
	to := w.place
	if to.section != poolSection {
		to.tab = chartsTab
	}
	to.section, to.pool = poolSection, name
	w.goTo(to)
}

func (w *Window) openTab(pool string, t tab) {
	to := w.place
	to.section, to.pool, to.tab = poolSection, pool, t
	w.goTo(to)
}

func (w *Window) openInstance(id viewer.ID) {
	to := w.place
	to.instance, to.fleet = id, false
	if _, ok := w.scene.monitor.Pool(to.pool, id); !ok && to.section == poolSection {
		to.section = overviewSection
	}
	w.goTo(to)
}

func (w *Window) openFleet() {
	to := w.place
	to.fleet = true
	w.goTo(to)
}

// stepPool opens the next or the previous pool.
func (w *Window) stepPool(by int) {
	pools := w.scene.pools
	if len(pools) == 0 {
		return
	}
	i := 0
	if w.scene.pool != nil {
		i = slices.IndexFunc(pools, func(p viewer.Pool) bool { return p.Name == w.place.pool }) + by
	}
	w.openPool(pools[(i+len(pools))%len(pools)].Name)
}

// stepInstance chooses the next or the previous instance.
func (w *Window) stepInstance(by int) {
	all := w.scene.instances
	if len(all) == 0 {
		return
	}
	i := 0
	if !w.scene.fleet() {
		i = slices.IndexFunc(all, func(in viewer.Instance) bool { return in.ID == w.place.instance }) + by
	}
	w.openInstance(all[(i+len(all))%len(all)].ID)
}

// stepTab opens the pool's next tab.
func (w *Window) stepTab() {
	if w.scene.pool == nil {
		return
	}
	t := (w.scene.tab(w.place) + 1) % (logTab + 1)
	for !w.scene.has(t) {
		t++
	}
	w.openTab(w.place.pool, t)
}
