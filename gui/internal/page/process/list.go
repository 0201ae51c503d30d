package process

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

var listCols = kit.Cols{
	{Title: "INSTANCE", Share: 1.7}, {Title: "STATE", Width: 96}, {Title: "POOLS", Width: 44, Right: true, Minor: true}, {Title: "CORES USED", Width: 84, Right: true},
	{Title: "MEMORY", Width: 70, Right: true}, {Title: "GOROUTINES", Width: 80, Right: true, Minor: true}, {Title: "UP", Width: 84, Right: true}, {Title: "WHERE", Share: 1.7},
}

var listOrders = []kit.Order[viewer.Instance]{
	part.ByName(func(in viewer.Instance) string { return in.Label }),
	part.ByStatus(func(in viewer.Instance) say.Status { return say.Instance(&in) }),
	bySample(func(f *protocol.Frame) *int { return new(len(f.Pools)) }),
	bySample(func(f *protocol.Frame) *float64 { return f.Process.CPU }),
	bySample(func(f *protocol.Frame) *uint64 { return f.Process.Memory }),
	bySample(func(f *protocol.Frame) *int { return &f.Process.Goroutines }),
	part.ByFigure(viewer.Instance.Uptime),
	part.ByName(func(in viewer.Instance) string { return say.Dotted(in.Hello.Host, in.Addr) }),
}

// bySample sorts by a figure of the newest frame, which is nil if it is not known.
func bySample[V cmp.Ordered](figure func(*protocol.Frame) *V) kit.Order[viewer.Instance] {
	return part.ByFigure(func(in viewer.Instance) (value V, known bool) {
		if in.Frame == nil || figure(in.Frame) == nil {
			return value, false
		}
		return *figure(in.Frame), true
	})
}

// A List shows a fleet's processes.
type List struct {
	Content *fyne.Container
	table   *kit.Table[viewer.Instance]
}

// NewList returns an empty list.
func NewList(to intent.Navigator) *List {
	table := kit.NewTable(kit.TableSpec[viewer.Instance]{
		Cols: listCols, Orders: listOrders, Height: kit.Even[viewer.Instance](38), Key: func(in viewer.Instance) any { return in.ID },
		NewRow: func() (fyne.CanvasObject, func(viewer.Instance)) { return newListRow(to) },
	})
	return &List{Content: table.Card(), table: table}
}

// Show draws instances.
func (l *List) Show(instances []viewer.Instance) { l.table.Set(instances, "") }

func newListRow(to intent.Navigator) (fyne.CanvasObject, func(viewer.Instance)) {
	var id viewer.ID
	named, where, figures := part.NewNamed(), kit.NewParagraph("", kit.Small, 2), make([]*kit.Text, 5)
	cells := slices.Clone(named.Cells)
	for i := range figures {
		figures[i] = kit.NewText("", kit.Body.Right())
		cells = append(cells, figures[i])
	}
	return kit.NewTap(kit.Ruled(listCols.Cells(append(cells, where)...)), 0, func() { to.OpenInstance(id) }), func(in viewer.Instance) {
		id = in.ID
		named.Set(in.Label, part.Status(say.Instance(&in)))
		words, pools, cores := say.Process(&in), human.Unknown, human.Unknown
		if f := in.Frame; f != nil {
			pools, cores = say.Count(len(f.Pools)), words.CPU+" / "+human.Number(f.Process.CPULimit)
		}
		for i, text := range []string{pools, cores, words.Memory, words.Goroutines, say.Uptime(&in)} {
			figures[i].SetIn(part.FigureTone(in.Status != viewer.Live), text)
		}
		if in.Status != viewer.Live && in.Err != nil {
			where.Set(say.LinkTrouble(&in))
		} else {
			where.Set(say.Dotted(in.Hello.Host, in.Addr))
		}
	}
}
