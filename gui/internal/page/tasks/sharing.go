package tasks

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

const (
	smallRowHeight = 30
	sharingHeight  = 5.7 * smallRowHeight // a header and four rows; half a row shows that there are more
)

var keyFields = []kit.Field[say.KeyRow]{
	part.Names(kit.Col{Title: "HEAVIEST KEYS", Share: 1}, kit.Body.Name(), func(r say.KeyRow) (string, string) { return r.Key, "" }),
	part.Gauges(kit.Col{Title: "SHARE OF BUSY WORKERS", Width: 156, Minor: true}, func(r say.KeyRow) part.Gauge { return part.Gauge{Cell: r.Share, Whole: 1} }),
	part.Figures(kit.Col{Title: "RUNNING", Width: 62}, func(r say.KeyRow) say.Cell { return r.Running }),
	part.Figures(kit.Col{Title: "QUEUED", Width: 56}, func(r say.KeyRow) say.Cell { return r.Queued }),
}

var priorityFields = []kit.Field[say.PriorityRow]{
	part.Labels(kit.Col{Title: "PRIORITY", Share: 1}, kit.Body, kit.Muted, func(r say.PriorityRow) (say.Cell, string) { return r.Priority, "" }),
	part.Figures(kit.Col{Title: "QUEUED", Width: 56}, func(r say.PriorityRow) say.Cell { return r.Queued }),
	part.Figures(kit.Col{Title: "WAIT: P50", Width: 70}, func(r say.PriorityRow) say.Cell { return r.P50 }),
	part.Figures(kit.Col{Title: "P99", Width: 70}, func(r say.PriorityRow) say.Cell { return r.P99 }),
}

// sharing has the heaviest keys and the waits by priority. Each table comes when
// the pool first has something for it, and stays: keys come and go with their tasks.
type sharing struct {
	content               *fyne.Container
	keyCard, priorityCard *fyne.Container
	keys                  *kit.Table[say.KeyRow]
	priorities            *kit.Table[say.PriorityRow]
	stale                 bool
}

func newSharing() *sharing {
	s := new(sharing)
	s.keys = kit.NewTable(kit.TableSpec[say.KeyRow]{Fields: keyFields, Dim: func(say.KeyRow) bool { return s.stale }, Height: kit.Even[say.KeyRow](smallRowHeight)})
	s.priorities = kit.NewTable(kit.TableSpec[say.PriorityRow]{Fields: priorityFields, Dim: func(say.PriorityRow) bool { return s.stale }, Height: kit.Even[say.PriorityRow](smallRowHeight)})
	s.keyCard, s.priorityCard = s.keys.Card(), s.priorities.Card()
	s.content = kit.Sized(0, sharingHeight, kit.Split(kit.Gutter, kit.Share(1, s.keyCard), kit.Share(1.2, s.priorityCard)))
	s.forget()
	return s
}

func (s *sharing) forget() {
	for _, o := range []fyne.CanvasObject{s.content, s.keyCard, s.priorityCard} {
		kit.Show(o, false)
	}
}

func (s *sharing) show(p *viewer.Pool) {
	keys, priorities := say.Keys(p), say.Priorities(p)
	s.stale = p.Load().Stale
	kit.Show(s.keyCard, s.keyCard.Visible() || keys != nil)
	kit.Show(s.priorityCard, s.priorityCard.Visible() || priorities != nil)
	kit.Show(s.content, s.keyCard.Visible() || s.priorityCard.Visible())
	s.keys.Set(keys, "No key has a task at the moment.")
	s.priorities.Set(priorities, "No task has a priority.")
}
