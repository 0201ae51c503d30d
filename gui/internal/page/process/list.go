package process

import (
	"cmp"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// NewList returns an empty table of a fleet's processes.
func NewList(to intent.Navigator) *kit.Table[viewer.Instance] {
	type row = viewer.Instance
	frame := func(in row) *protocol.Frame { return cmp.Or(in.Frame, new(protocol.Frame)) }
	return kit.NewTable(kit.TableSpec[row]{
		Fields: append(
			part.Standing(kit.Col{Title: "INSTANCE", Share: 1.7}, "STATE",
				func(in row) (string, string) { return in.Label, "" }, func(in row) say.Status { return say.Instance(&in) }),
			part.Figures(kit.Col{Title: "POOLS", Width: 44, Minor: true}, func(in row) say.Cell {
				return say.Figure(in.Frame != nil, len(frame(in).Pools), say.Count)
			}),
			part.Figures(kit.Col{Title: "CORES USED", Width: 84}, func(in row) say.Cell {
				limit := frame(in).Process.CPULimit
				return say.Process(&in).CPU.With(" / " + say.Figure(limit > 0, limit, human.Number).Text)
			}),
			part.Figures(kit.Col{Title: "MEMORY", Width: 70}, func(in row) say.Cell { return say.Process(&in).Memory }),
			part.Figures(kit.Col{Title: "GOROUTINES", Width: 80, Minor: true}, func(in row) say.Cell { return say.Process(&in).Goroutines }),
			part.Figures(kit.Col{Title: "UP", Width: 84}, func(in row) say.Cell { return say.Uptime(&in) }),
			part.Words(kit.Col{Title: "WHERE", Share: 1.7}, kit.Small, where)),
		Height: kit.Even[row](38), Key: func(in row) kit.RowKey { return kit.RowKey{string(in.ID)} },
		Dim: func(in row) bool { return in.Status != viewer.Live }, Open: func(in row) { to.OpenInstance(in.ID) },
	})
}

func where(in viewer.Instance) string {
	if in.Status != viewer.Live && in.Err != nil {
		return say.LinkTrouble(&in)
	}
	return say.Dotted(in.Hello.Host, in.Addr)
}
