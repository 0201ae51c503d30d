package process

import (
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// NewList returns an empty table of a fleet's processes.
func NewList(to intent.Navigator) *kit.Table[viewer.Instance] {
	type row = viewer.Instance
	sampled := func(col kit.Col, text func(row) string) kit.Field[row] {
		return part.Figures(col, func(in row) string {
			if in.Frame == nil {
				return human.Unknown
			}
			return text(in)
		})
	}
	return kit.NewTable(kit.TableSpec[row]{
		Fields: append(
			part.Standing(kit.Col{Title: "INSTANCE", Share: 1.7}, "STATE",
				func(in row) (string, string) { return in.Label, "" }, func(in row) say.Status { return say.Instance(&in) }),
			sampled(kit.Col{Title: "POOLS", Width: 44, Minor: true}, func(in row) string { return say.Count(len(in.Frame.Pools)) }),
			sampled(kit.Col{Title: "CORES USED", Width: 84}, func(in row) string { return say.Process(&in).CPU + " / " + human.Number(in.Frame.Process.CPULimit) }),
			sampled(kit.Col{Title: "MEMORY", Width: 70}, func(in row) string { return say.Process(&in).Memory }),
			sampled(kit.Col{Title: "GOROUTINES", Width: 80, Minor: true}, func(in row) string { return say.Process(&in).Goroutines }),
			sampled(kit.Col{Title: "UP", Width: 84}, func(in row) string { return say.Uptime(&in) }),
			part.Words(kit.Col{Title: "WHERE", Share: 1.7}, kit.Small, where)),
		Height: kit.Even[row](38), Key: func(in row) any { return in.ID },
		Dim: func(in row) bool { return in.Status != viewer.Live }, Open: func(in row) { to.OpenInstance(in.ID) },
	})
}

func where(in viewer.Instance) string {
	if in.Status != viewer.Live && in.Err != nil {
		return say.LinkTrouble(&in)
	}
	return say.Dotted(in.Hello.Host, in.Addr)
}
