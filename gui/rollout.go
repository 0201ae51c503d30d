package gui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const rolloutRowHeight = 36

// A rollout is the dialog that takes one change to many instances: a preview,
// a choice of instances, and then a result for each.
type rollout struct {
	w       *Window
	modal   *modal
	done    func()
	report  viewer.Report
	applied bool // report has results, not a preview
	busy    bool
	skip    map[viewer.ID]bool

	summary *notice
	choose  *fyne.Container
	table   *kit.Table
	list    *fyne.Container
	act     *kit.Button
}

func (w *Window) showRollout(cmd protocol.Command, done func()) {
	r := &rollout{w: w, done: done, skip: map[viewer.ID]bool{}, summary: newNotice()}
	r.table, r.act = kit.NewTable(nil, r.newRow), kit.NewPrimary("", r.apply)
	r.list = kit.Card(kit.Pad(1, 1, r.table))
	r.choose = kit.Row(4, kit.Grow(kit.NewText("PREVIEW: NOTHING HAS CHANGED YET", kit.Caption)),
		kit.NewLink("All", func() { r.pickAll(true) }), kit.NewLink("None", func() { r.pickAll(false) }))
	what := "Renew the workers of " + cmd.Pool
	if cmd.Op == protocol.OpSet {
		what = fmt.Sprintf("Change %s: %s", cmd.Pool, cmd.Patch)
		if cmd.For > 0 {
			what += ", on trial for " + protocol.FormatDuration(cmd.For)
		}
	}
	r.modal = w.showModal(what, 720, kit.Column(8, r.choose, r.list, r.summary.content), r.act)
	w.win.Canvas().Focus(r.modal.dismiss)
	r.run("Asking each instance…", func(ctx context.Context) viewer.Report { return w.live.Preview(ctx, cmd) }, func() { r.report.Command = cmd })
}

func (r *rollout) run(waiting string, ask func(context.Context) viewer.Report, then func()) {
	r.busy = true
	r.summary.busy(waiting)
	r.update()
	r.w.spawn(func(ctx context.Context) func() {
		report := ask(ctx)
		return func() {
			r.report, r.busy = report, false
			r.summary.clear()
			then()
			r.update()
		}
	})
}

func (r *rollout) pickAll(on bool) {
	for _, result := range r.report.Results {
		r.skip[result.Instance] = !on
	}
	r.update()
}

// picked returns the instances to change, and the tasks that they would drop.
func (r *rollout) picked() (ids []viewer.ID, drops int) {
	for _, result := range r.report.Results {
		if !r.skip[result.Instance] {
			ids, drops = append(ids, result.Instance), drops+result.Reply.Drops
		}
	}
	return ids, drops
}

func (r *rollout) apply() {
	report := r.report
	if r.applied {
		report.Command.Confirm = report.Command.Confirm || unconfirmed(report) > 0
		r.run("Trying again…", func(ctx context.Context) viewer.Report { return r.w.live.RetryFailed(ctx, report) }, r.conclude)
		return
	}
	ids, drops := r.picked()
	report.Command.Confirm = drops > 0
	r.run("Applying…", func(ctx context.Context) viewer.Report { return r.w.live.Apply(ctx, report.Command, ids...) }, r.conclude)
}

// unconfirmed counts the tasks over which instances refused a change.
func unconfirmed(report viewer.Report) (drops int) {
	for _, result := range report.Results {
		if result.Err != nil {
			drops += result.Reply.Drops
		}
	}
	return drops
}

func (r *rollout) conclude() {
	r.applied = true
	slices.SortStableFunc(r.report.Results, func(a, b viewer.Result) int { return cmp.Compare(rank(a), rank(b)) })
	out := r.summary
	if !r.modal.open() {
		out = r.w.toast
	}
	if len(r.report.Failed()) > 0 {
		out.fail(sentence(r.report.Summary()))
	} else {
		out.done(sentence(r.report.Summary()))
	}
}

func (r *rollout) update() {
	ids, drops := r.picked()
	label, failed := "Apply to "+protocol.FormatCount(len(ids), "instance"), len(r.report.Failed())
	if r.applied {
		label, drops = fmt.Sprintf("Retry the %d that failed", failed), unconfirmed(r.report)
		r.modal.dismiss.Set("Close", nil, failed == 0)
		if failed == 0 {
			r.modal.onClose = r.done
		}
	}
	if drops > 0 {
		label += ", dropping " + protocol.FormatCount(drops, "queued task")
	}
	r.act.Set(label, nil, true)
	kit.Show(r.act, !r.applied || failed > 0)
	kit.Enable(r.act, !r.busy && len(ids) > 0)
	kit.Show(r.choose, !r.applied)
	kit.Resize(r.list, 1, min(max(float32(len(r.report.Results)), 2), 8.5)*rolloutRowHeight+2)
	r.table.Update(len(r.report.Results), kit.Even(rolloutRowHeight), "")
	r.modal.settle()
}

// rank puts failures first.
func rank(r viewer.Result) int {
	if r.Err != nil {
		return 0
	}
	return 1
}

func (r *rollout) newRow() (fyne.CanvasObject, func(int)) {
	var id viewer.ID
	check := kit.NewCheck("", func(on bool) {
		r.skip[id] = !on
		r.update()
	})
	glyph, label, outcome := kit.NewGlyph(kit.Ring, kit.Muted, 14), kit.NewText("", kit.Strong.Name()), kit.NewParagraph("", kit.Small.In(kit.Ink), 2)
	row := kit.Column(0, kit.Grow(kit.Pad(10, 0, kit.Row(8, check, kit.Fixed(200, label), glyph, kit.Grow(outcome)))), kit.Rule())
	return row, func(i int) {
		result := r.report.Results[i]
		id = result.Instance
		kit.Show(check, !r.applied)
		if check.Checked == r.skip[id] {
			check.Checked = !r.skip[id]
			check.Refresh()
		}
		label.Set(result.Label)
		outcome.Set(result.String())
		switch {
		case result.Err != nil:
			glyph.Set(kit.Octagon, kit.Bad)
		case r.applied:
			glyph.Set(kit.Tick, kit.Good)
		case result.Reply.Drops > 0:
			glyph.Set(kit.Triangle, kit.Warn)
		default:
			glyph.Set(kit.Diamond, kit.Accent)
		}
	}
}
