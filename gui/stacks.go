package gui

import (
	"fmt"
	"path"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A stackList shows stacks, each under the workers that share it.
type stackList struct {
	table *kit.Table
	rows  []stackRow
}

type stackRow struct {
	stack *protocol.Stack
	call  *protocol.Call // nil in the heading
	last  bool
}

func newStackList() *stackList {
	l := new(stackList)
	l.table = kit.NewTable(kit.Cols{{Title: "STACKS, MOST SHARED FIRST", Share: 1}}, l.newRow)
	return l
}

func (l *stackList) show(stacks []protocol.Stack) {
	l.rows = l.rows[:0]
	for i := range stacks {
		s := &stacks[i]
		l.rows = append(l.rows, stackRow{stack: s})
		for j := 0; j < len(s.Calls) && !s.Idle; j++ {
			l.rows = append(l.rows, stackRow{s, &s.Calls[j], j == len(s.Calls)-1})
		}
	}
	l.table.Update(len(l.rows), func(i int) float32 {
		switch row := l.rows[i]; {
		case row.call == nil:
			return 36
		case row.last:
			return 28
		}
		return 20
	}, "")
}

func (l *stackList) newRow() (fyne.CanvasObject, func(int)) {
	number, names := kit.NewText("", kit.Strong), kit.NewText("", kit.Small)
	function, where := kit.NewText("", kit.Code.Name()), kit.NewText("", kit.Small.In(kit.Faint).Right().Name())
	heading := kit.Inset(0, 0, 6, 0, kit.Stack(kit.NewBox(kit.Ground, kit.Clear, 0), kit.Pad(14, 0, kit.Row(10, number, kit.Grow(names)))))
	call := kit.Column(0, kit.Fixed(20, kit.Pad(14, 0, kit.Row(14, kit.Grow(function), kit.AtMost(190, where)))))
	return kit.Stack(heading, call), func(i int) {
		row := l.rows[i]
		kit.Show(heading, row.call == nil)
		kit.Show(call, row.call != nil)
		if row.call == nil {
			number.Set(sharers(row.stack))
			names.Set(strings.Join(row.stack.Workers[:min(len(row.stack.Workers), 16)], ", "))
			return
		}
		function.Set(path.Base(row.call.Func))
		function.SetTone(figureTone(plumbing(row.call.Func)))
		where.Set(fmt.Sprintf("%s:%d", path.Base(row.call.File), row.call.Line))
	}
}

func sharers(s *protocol.Stack) string {
	if s.Idle {
		return protocol.FormatCount(s.Count, "idle worker")
	}
	return protocol.FormatCount(s.Count, "worker")
}

// plumbing reports whether a function is the runtime's or the pool's, and so
// not where the reader should look first.
func plumbing(function string) bool {
	return strings.HasPrefix(function, "runtime") || strings.HasPrefix(function, "internal/") || strings.Contains(function, "/lifeguard/pool.")
}

func stacksText(stacks []protocol.Stack) string {
	var b strings.Builder
	for i := range stacks {
		s := &stacks[i]
		fmt.Fprintf(&b, "%s: %s\n", sharers(s), protocol.OneLine(strings.Join(s.Workers, ", ")))
		for _, c := range s.Calls {
			fmt.Fprintf(&b, "%s\n\t%s:%d\n", protocol.OneLine(c.Func), protocol.OneLine(c.File), c.Line)
		}
		b.WriteByte('\n')
	}
	return b.String()
}
