package sender

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	resultHeight = 36
	mostResults  = 8.5 // half a row shows that there are more
)

// A rollout is the dialog that takes a change to its instances: a preview, a
// choice of instances, and then a result for each.
type rollout struct {
	sender   *Sender
	change   intent.Change
	report   change.Report
	finished bool // report has results, not a preview
	busy     bool
	ticked   map[viewer.ID]bool

	dialog  *kit.Dialog
	choose  *fyne.Container
	table   *kit.Table[change.Result]
	list    *fyne.Container
	risk    *kit.Text
	summary *kit.Notice
	proceed *kit.Button
}

func (s *Sender) preview(c intent.Change) {
	r := &rollout{sender: s, change: c, ticked: map[viewer.ID]bool{}, risk: kit.NewParagraph("", kit.Small.In(kit.Warn), 4), summary: kit.NewNotice()}
	r.table = kit.NewTable(kit.TableSpec[change.Result]{NewRow: r.newRow, Height: kit.Even[change.Result](resultHeight)})
	r.list = kit.Card(kit.Pad(1, 1, r.table))
	r.proceed = kit.NewPrimary("Apply", func() { r.run("Applying…", r.chosen().Proceed, r.conclude) })
	allOrNone := kit.Row(4,
		kit.NewLink("All", func() { r.tick(func(change.Result) bool { return true }) }),
		kit.NewLink("None", func() { r.tick(func(change.Result) bool { return false }) }))
	kit.Show(allOrNone, c.Plan.Len() > 1)
	r.choose = kit.Row(4, kit.Grow(kit.NewText("PREVIEW: NOTHING HAS CHANGED YET", kit.Caption)), allOrNone)
	r.dialog = s.Dialogs.Show(c.Plan.Title(), 720, kit.Column(8, r.choose, r.list, r.risk, r.summary.Content), r.proceed)
	if c.Plan.Op == protocol.OpCancelTasks {
		r.dialog.Dismiss.Set("Let them run", nil, false) // "Cancel" would say the opposite
	}
	r.run("Asking each instance…", c.Plan.Preview, func() { r.tick(func(result change.Result) bool { return result.Err == nil }) })
}

func (r *rollout) run(waiting string, do step, then func()) {
	r.busy = true
	r.summary.Busy(waiting)
	r.update()
	r.sender.Work.Go(func(ctx context.Context) func() {
		report := do(ctx, r.sender.Monitor)
		return func() {
			r.report, r.busy = report, false
			r.summary.Clear()
			then()
		}
	})
}

func (r *rollout) tick(wanted func(change.Result) bool) {
	for _, result := range r.report.Results {
		r.ticked[result.Instance] = wanted(result)
	}
	r.update()
}

// chosen returns the part of the report that the button acts on.
func (r *rollout) chosen() change.Report {
	if r.finished {
		return r.report
	}
	var ids []viewer.ID
	for id, ticked := range r.ticked {
		if ticked {
			ids = append(ids, id)
		}
	}
	return r.report.Only(ids...)
}

func (r *rollout) conclude() {
	r.finished, r.change.Caution = true, ""
	if !r.dialog.IsOpen() {
		r.sender.conclude(r.change, r.report)
		return
	}
	failed := r.report.Err() != nil
	if summary := say.Sentence(r.report.Summary()); failed {
		r.summary.Fail(summary)
	} else {
		r.summary.Done(summary)
		r.dialog.OnClose = r.change.Done
	}
	r.dialog.Dismiss.Set("Close", nil, !failed)
	r.update()
}

func (r *rollout) update() {
	chosen := r.chosen()
	if len(r.report.Results) > 0 {
		r.proceed.Set(chosen.Action(), nil, true)
	}
	r.risk.SetOrHide(strings.TrimSpace(r.change.Caution + " " + chosen.Risk()))
	kit.Show(r.proceed, !r.finished || r.report.Err() != nil)
	kit.Enable(r.proceed, !r.busy && len(chosen.Results) > 0)
	kit.Show(r.choose, !r.finished)
	if r.busy && len(r.report.Results) > 0 {
		r.dialog.Dismiss.Set("Close", nil, false) // it is too late to cancel
	}

	var failed, rest []change.Result
	for _, result := range r.report.Results {
		if result.Err != nil {
			failed = append(failed, result)
		} else {
			rest = append(rest, result)
		}
	}
	// The plan gives the size, so that the buttons stay where they are when the preview comes.
	kit.Resize(r.list, 1, min(float32(max(r.change.Plan.Len(), len(r.report.Results))), mostResults)*resultHeight+2)
	r.table.Set(append(failed, rest...), "")
	r.dialog.Settle()
}

func (r *rollout) newRow() (fyne.CanvasObject, func(change.Result)) {
	var id viewer.ID
	check := kit.NewCheck("", func(on bool) {
		r.ticked[id] = on
		r.update()
	})
	glyph, label, outcome := kit.NewGlyph(kit.Ring, kit.Muted, 14), kit.NewText("", kit.Strong.Name()), kit.NewParagraph("", kit.Small.In(kit.Ink), 2)
	return kit.Ruled(kit.Pad(10, 0, kit.Row(8, check, kit.Fixed(200, label), glyph, kit.Grow(outcome)))), func(result change.Result) {
		id = result.Instance
		kit.Show(check, !r.finished)
		kit.Enable(check, !r.busy)
		if check.Checked != r.ticked[id] {
			check.Checked = r.ticked[id]
			check.Refresh()
		}
		label.Set(result.Label)
		outcome.Set(result.String())
		switch {
		case result.Err != nil:
			glyph.Set(kit.Octagon, kit.Bad)
		case r.finished:
			glyph.Set(kit.Tick, kit.Good)
		case result.Risk() != "":
			glyph.Set(kit.Triangle, kit.Warn)
		default:
			glyph.Set(kit.Diamond, kit.Accent)
		}
	}
}
