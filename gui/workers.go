package gui

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Each look at the workers briefly stops the app to take its stacks, so the
// page asks only while it is open, and not often.
const workersInterval = 2 * time.Second

// mostCaptures is how many of the newest captures fit beside "Now".
const mostCaptures = 4

var workerCols = kit.Cols{{Title: "WORKER", Share: 1}, {Title: "TASK", Share: 1.2}, {Title: "RUNNING", Width: 76, Right: true}, {Width: 56}}

// The workersPage shows who runs what, and the stacks that the workers share:
// now, or as the agent captured them when the pool turned unhealthy.
type workersPage struct {
	w       *Window
	content *fyne.Container
	moments *kit.Tabs
	about   *kit.Text
	hold    *kit.Button
	copy    *kit.Button
	table   *kit.Table
	stacks  *stackList

	subject  place
	instance viewer.ID // the one that live is from
	live     *protocol.Workers
	liveAt   time.Time
	trouble  error
	asking   bool
	asked    time.Time
	held     bool
	captures []viewer.Event
	capture  *viewer.Event // nil: the live look
	shown    *protocol.Workers
}

func newWorkersPage(w *Window) *workersPage {
	p := &workersPage{w: w, about: kit.NewText("", kit.Small), stacks: newStackList()}
	p.moments = kit.NewTabs(make([]string, 1+mostCaptures), func(i int) {
		p.capture = nil
		if i > 0 {
			p.capture = &p.captures[i-1]
		}
		w.refresh()
	})
	p.hold = kit.NewButton("", nil, func() {
		p.held = !p.held
		w.refresh()
	})
	p.copy = kit.NewButton("Copy stacks", nil, func() {
		w.app.Clipboard().SetContent(stacksText(p.shown.Stacks))
		w.toast.done("The stacks are on the clipboard.")
		w.refresh()
	})
	p.table = kit.NewTable(workerCols, p.newRow)
	p.content = kit.Column(gutter,
		kit.Row(12, p.moments.Container, kit.Grow(p.about), kit.Row(6, kit.Fixed(80, p.hold), p.copy)),
		kit.Grow(kit.Split(gutter, kit.Share(2, tableCard(p.table)), kit.Share(3, tableCard(p.stacks.table)))))
	return p
}

func (p *workersPage) view() fyne.CanvasObject { return p.content }

// telling returns the instance whose workers say most about the pool's verdict.
func telling(p *viewer.Pool) *viewer.Member {
	i := slices.IndexFunc(p.Members, func(m viewer.Member) bool { return !m.Stale && m.Diagnosis.Verdict == p.Diagnosis.Verdict })
	return &p.Members[max(i, 0)]
}

func (p *workersPage) update(s *scene) {
	if at := p.w.place; at != p.subject {
		p.subject, p.live, p.trouble, p.asked, p.held, p.capture = at, nil, nil, noTime, false, nil
	}
	member := telling(s.pool)
	if !s.replay && p.capture == nil && !p.held && !p.asking && time.Since(p.asked) >= workersInterval*9/10 {
		p.ask(member.Instance)
	}
	p.listCaptures(s)

	ifEmpty, about := "This pool has no workers at the moment.", ""
	switch {
	case p.capture != nil:
		p.shown, about = p.capture.Stacks, "Taken by the agent as the pool turned unhealthy"
		member = &viewer.Member{Label: p.capture.Label}
	case s.replay:
		p.shown, ifEmpty = nil, "No stacks had been captured by this moment of the recording."
	case p.trouble != nil:
		p.shown, ifEmpty = nil, sentence(p.trouble)
	case p.live == nil:
		p.shown, ifEmpty = nil, "Asking the agent…"
	default:
		p.shown, about = p.live, "As of "+clock(p.liveAt)
	}
	shown := p.shown
	if shown == nil {
		shown = new(protocol.Workers)
	}
	if s.fleet() && about != "" {
		about += " on " + member.Label
	}
	if shown.Omitted > 0 {
		about = dotted(about, count(shown.Omitted)+" more workers are not listed")
	}
	p.about.Set(about)
	kit.Enable(p.copy, len(shown.Stacks) > 0)
	kit.Show(p.hold, !s.replay && p.capture == nil)
	if p.held {
		p.hold.Set("Resume", nil, true)
	} else {
		p.hold.Set("Pause", nil, false)
	}
	p.table.Update(len(shown.Workers), kit.Even(30), ifEmpty)
	p.stacks.show(shown.Stacks)
}

func (p *workersPage) listCaptures(s *scene) {
	p.captures = nil
	for _, e := range s.monitor.Events(s.pool.Name, s.ids...) {
		if e.Stacks != nil && len(p.captures) < mostCaptures {
			p.captures = append(p.captures, e)
		}
	}
	current := -1
	if p.capture != nil {
		current = slices.IndexFunc(p.captures, func(e viewer.Event) bool { return e.ID == p.capture.ID && e.Run == p.capture.Run })
	}
	if s.replay {
		current, p.capture = max(current, 0), nil
		if len(p.captures) > 0 {
			p.capture = &p.captures[current]
		}
		p.moments.SetLabel(0, "")
	} else {
		p.moments.SetLabel(0, "Now")
	}
	for i := range mostCaptures {
		label := ""
		if i < len(p.captures) {
			label = "Captured " + clock(p.captures[i].Time)
		}
		p.moments.SetLabel(1+i, label)
	}
	if current < 0 && p.capture != nil {
		current = -2 // an older one, opened from the log
	}
	p.moments.Select(1 + current)
}

func (w *Window) openCapture(e viewer.Event) {
	p := w.pages.workers
	w.openTab(e.Pool, workersTab)
	p.capture = &e
	w.refresh()
}

func (p *workersPage) ask(id viewer.ID) {
	subject := p.subject
	p.asking, p.asked = true, time.Now()
	p.w.spawn(func(ctx context.Context) func() {
		reply, err := p.w.live.Do(ctx, id, protocol.Command{Op: protocol.OpWorkers, Pool: subject.pool})
		return func() {
			p.asking = false
			if subject == p.subject && !p.held {
				p.instance, p.live, p.liveAt, p.trouble = id, reply.Workers, p.w.scene.now, err
			}
		}
	})
}

func (p *workersPage) newRow() (fyne.CanvasObject, func(int)) {
	var worker protocol.Worker
	name, task, running := kit.NewText("", kit.Body.Name()), kit.NewText("", kit.Body), kit.NewText("", kit.Body.Right())
	cancel := kit.NewLink("Cancel", func() { p.cancel(worker) })
	return ruled(workerCols.Cells(name, task, running, kit.Stack(cancel))), func(i int) {
		worker = p.shown.Workers[i]
		what, tone, since := "idle", kit.Faint, ""
		if worker.TaskID != 0 {
			what, tone, since = protocol.Task{Name: worker.Task}.Label(), kit.Ink, protocol.FormatDuration(worker.Running)
		}
		if worker.Stale {
			what += " · to be renewed"
		}
		name.Set(worker.Name)
		task.Set(what)
		task.SetTone(tone)
		running.Set(since)
		kit.Show(cancel, worker.TaskID != 0 && p.capture == nil && p.w.scene.locked() == "")
	}
}

func (p *workersPage) cancel(worker protocol.Worker) {
	id, cmd := p.instance, protocol.Command{Op: protocol.OpCancel, Pool: p.subject.pool, Task: worker.TaskID}
	p.w.confirm(fmt.Sprintf("Cancel %s?", protocol.Task{Name: worker.Task}.Label()),
		fmt.Sprintf("It has run on %s for %s. This cancels its context, and no other task's.", worker.Name, protocol.FormatDuration(worker.Running)),
		"Cancel the task", func() { p.w.sendTo(id, cmd, p.w.toToast, func() { p.asked = noTime }) })
	p.w.modal.dismiss.Set("Let it run", nil, false)
	p.w.modal.settle()
}
