package workers

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// mostSharers is more names than a heading has room for.
const mostSharers = 16

// A stackRow is one call of a stack, or the heading that says who shares it.
type stackRow struct {
	stack *protocol.Stack
	call  *protocol.Call // nil in the heading
	last  bool
}

func stackRows(stacks []protocol.Stack) (rows []stackRow) {
	for i := range stacks {
		s := &stacks[i]
		rows = append(rows, stackRow{stack: s})
		for j := 0; j < len(s.Calls) && !s.Idle; j++ {
			rows = append(rows, stackRow{s, &s.Calls[j], j == len(s.Calls)-1})
		}
	}
	return rows
}

func (r stackRow) height() float32 {
	switch {
	case r.call == nil:
		return 36
	case r.last:
		return 28
	}
	return part.CallHeight
}

func newStackTable() *kit.Table[stackRow] {
	return kit.NewTable(kit.TableSpec[stackRow]{Fields: []kit.Field[stackRow]{{Col: kit.Col{Title: "STACKS, MOST SHARED FIRST", Share: 1}}}, NewRow: newStackRow, Height: stackRow.height})
}

func newStackRow() (fyne.CanvasObject, func(stackRow)) {
	number, names := kit.NewText("", kit.Strong), kit.NewText("", kit.Small)
	heading := kit.Inset(0, 0, 6, 0, kit.Stack(kit.NewBox(kit.Ground, kit.Clear, 0), kit.Pad(14, 0, kit.Row(10, number, kit.Grow(names)))))
	call, fillCall := part.NewCallRow()
	return kit.Stack(heading, call), func(r stackRow) {
		kit.Show(heading, r.call == nil)
		kit.Show(call, r.call != nil)
		if r.call == nil {
			number.Set(say.Sharers(r.stack))
			sharers := slices.SortedFunc(slices.Values(r.stack.Workers), viewer.CompareNames)
			names.Set(strings.Join(sharers[:min(len(sharers), mostSharers)], ", "))
			return
		}
		fillCall(*r.call)
	}
}
