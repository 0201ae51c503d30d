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

type errorRow = say.ErrorRow

var errorFields = []kit.Field[errorRow]{
	part.Names(kit.Col{Title: "TASK", Share: 1.7}, kit.Strong.Name(), func(r errorRow) (string, string) {
		if r.Where == "" {
			return r.Task, ""
		}
		return r.Task, "on " + r.Where
	}),
	part.Words(kit.Col{Title: "ERROR", Share: 4}, kit.Body, func(r errorRow) string { return r.Text }),
	part.Figures(kit.Col{Title: "COUNT", Width: 56}, func(r errorRow) say.Cell { return r.Count }),
	part.Figures(kit.Col{Title: "SHARE", Width: 52, Minor: true}, func(r errorRow) say.Cell { return r.Share }),
	part.Alarms(kit.Col{Title: "NOW/S", Width: 52}, func(r errorRow) say.Cell { return r.Rate }),
	part.Figures(kit.Col{Title: "LAST", Width: 100}, func(r errorRow) say.Cell { return r.Last }),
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

func newFailures(copyPanic func(*viewer.Panic)) *failures {
	f := &failures{heading: kit.NewText("", kit.Strong), value: kit.NewText("", kit.Code.In(kit.Red))}
	f.table = kit.NewTable(kit.TableSpec[errorRow]{
		Fields: errorFields, Height: kit.Even[errorRow](part.RowHeight), Dim: func(errorRow) bool { return f.view.Pool.Load().Stale },
		Key: func(r errorRow) kit.RowKey { return kit.RowKey{r.Task, r.Text} },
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
	f.table.Set(say.Errors(v.Pool, v.Errors, v.Now), say.NoErrors(v.Pool))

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
