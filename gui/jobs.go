package gui

import (
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var jobCols = kit.Cols{
	{Title: "JOB", Share: 1}, {Title: "SCHEDULE", Width: 150}, {Title: "NEXT RUN", Width: 96, Right: true}, {Title: "LATE BY", Width: 66, Right: true},
	{Title: "RUNS", Width: 52, Right: true}, {Title: "FAILURES", Width: 60, Right: true}, {Title: "SKIPPED", Width: 56, Right: true}, {Title: "LAST ERROR", Share: 1.5},
}

// The jobsPage lists a scheduler's periodic and delayed tasks.
type jobsPage struct {
	content *fyne.Container
	table   *kit.Table
	note    *kit.Text
	jobs    []protocol.Job
	now     time.Time
}

func newJobsPage() *jobsPage {
	p := &jobsPage{note: kit.NewText("", kit.Small)}
	p.table = kit.NewTable(jobCols, p.newRow)
	p.content = kit.Column(gutter, kit.Grow(tableCard(p.table)), kit.Pad(2, 0, p.note))
	return p
}

func (p *jobsPage) view() fyne.CanvasObject { return p.content }

func (p *jobsPage) update(s *scene) {
	member := telling(s.pool)
	p.jobs, p.now = member.Jobs, s.monitor.Now(member.Instance)
	where := ""
	if s.fleet() {
		where = "These are the jobs of " + member.Label
	}
	p.note.Set(dotted(where, protocol.FormatCount(member.Scheduled, "timer")+" pending", "A tick is skipped when the run before it has not ended."))
	p.table.Update(len(p.jobs), kit.Even(36), "Nothing is scheduled.")
}

func (p *jobsPage) newRow() (fyne.CanvasObject, func(int)) {
	cells, row := jobCols.Texts(kit.Body)
	return ruled(row), func(i int) {
		job := &p.jobs[i]
		schedule, next := "once", "in "+elapsed(job.Next.Sub(p.now)+time.Second-1)
		switch job.Kind {
		case "fixed-rate":
			schedule = "every " + protocol.FormatDuration(job.Period)
		case "fixed-delay":
			schedule = protocol.FormatDuration(job.Period) + " after each run"
		}
		switch {
		case job.Running || job.Next.IsZero():
			next = "running"
		case !job.Next.After(p.now):
			next = "due"
		}
		late := protocol.Unknown
		if job.Runs > 0 {
			late = protocol.FormatDuration(job.Lateness)
		}
		for i, text := range []string{
			protocol.Task{Name: job.Name}.Label(), schedule, next, late, count(job.Runs), count(job.Failures), count(job.Skipped), job.LastError,
		} {
			cells[i].Set(text)
		}
		cells[5].SetTone(alarmTone(job.Failures))
		cells[6].SetTone(alarmTone(job.Skipped))
		cells[7].SetTone(kit.Muted)
	}
}
