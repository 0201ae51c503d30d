package tasks

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const errorRowHeight = 46 // two lines of text

var errorCols = kit.Cols{
	{Title: "TASK", Share: 1.7}, {Title: "ERROR", Share: 4},
	{Title: "COUNT", Width: 56, Right: true}, {Title: "SHARE", Width: 52, Right: true, Minor: true},
	{Title: "NOW/S", Width: 52, Right: true}, {Title: "LAST", Width: 100, Right: true},
}

var errorOrders = []kit.Order[errorRow]{
	part.ByName(func(r errorRow) string { return r.Task }),
	part.ByName(func(r errorRow) string { return r.kind.Text }),
	part.ByFigure(func(r errorRow) (uint64, bool) { return r.kind.Total, true }),
	part.ByFigure(func(r errorRow) (float64, bool) { return r.kind.Share, true }),
	part.ByFigure(func(r errorRow) (float64, bool) { return r.kind.Rate, r.kind.Known }),
	part.ByFigure(func(r errorRow) (int64, bool) { return r.kind.Last.Unix(), !r.kind.Last.IsZero() }),
}

// failures has the commonest errors, above the latest panic if there has been one.
type failures struct {
	content, panicCard *fyne.Container
	table              *kit.Table[errorRow]
	heading, value     *kit.Text
	copy               *kit.Button
	calls              *kit.Table[protocol.Call]
	view               View
}

type errorRow struct {
	say.ErrorRow
	kind viewer.ErrorKind
}

func newFailures(copyPanic func(*viewer.Panic)) *failures {
	f := &failures{heading: kit.NewText("", kit.Strong), value: kit.NewText("", kit.Code.In(kit.Red))}
	f.table = kit.NewTable(kit.TableSpec[errorRow]{
		Cols: errorCols, Orders: errorOrders, NewRow: f.newRow, Height: kit.Even[errorRow](errorRowHeight),
		Key: func(r errorRow) any { return [...]string{r.Task, r.Text} },
	})
	f.calls = kit.NewTable(kit.TableSpec[protocol.Call]{NewRow: part.NewCallRow, Height: kit.Even[protocol.Call](part.CallHeight)})
	f.copy = kit.NewButton("Copy stack", nil, func() { copyPanic(f.view.Errors.Panic) })
	f.panicCard = kit.Card(kit.Inset(8, 1, 6, 1, kit.Column(6,
		kit.Pad(14, 0, kit.Row(12, kit.Grow(kit.Column(3, f.heading, f.value)), f.copy)), kit.Grow(f.calls))))
	f.content = kit.Column(kit.Gutter, kit.Share(3, f.table.Card()), kit.Share(2, f.panicCard))
	return f
}

func (f *failures) show(v View) {
	f.view = v
	var rows []errorRow
	for i, words := range say.Errors(v.Pool, v.Errors, v.Now) {
		rows = append(rows, errorRow{words, v.Errors.Kinds[i]})
	}
	f.table.Set(rows, say.NoErrors(v.Pool))

	heading, value, calls := say.Panic(v.Errors, v.Now), "", []protocol.Call(nil)
	if p := v.Errors.Panic; p != nil {
		if value, calls = say.PanicValue(p), p.Calls; p.Omitted > 0 {
			calls = append(slices.Clip(calls), protocol.Call{Func: say.OmittedCalls(p)})
		}
	}
	kit.Show(f.panicCard, heading != "")
	kit.Show(f.copy, v.Errors.Panic != nil)
	f.heading.Set(heading)
	f.value.Set(value)
	f.calls.Set(calls, "")
}

func (f *failures) newRow() (fyne.CanvasObject, func(errorRow)) {
	task, where, text := kit.NewText("", kit.Strong.Name()), kit.NewText("", kit.Small.Name()), kit.NewParagraph("", kit.Body, 2)
	figures, cells := figureCells(len(errorCols) - 2)
	return kit.Ruled(errorCols.Cells(append([]fyne.CanvasObject{kit.Column(0, task, where), text}, cells...)...)), func(r errorRow) {
		stale := f.view.Pool.Load().Stale
		task.Set(r.Task)
		where.Set("on " + r.Where)
		kit.Show(where, r.Where != "")
		text.SetIn(part.FigureTone(r.Unlisted), r.Text)
		figures[0].SetIn(part.FigureTone(stale), r.Count)
		figures[1].SetIn(part.FigureTone(stale), r.Share)
		figures[2].SetIn(part.AlarmTone(r.kind.Rate > 0, stale), r.Rate)
		figures[3].SetIn(part.FigureTone(stale), r.Last)
	}
}
