package tasks

import (
	"time"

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

var (
	keyCols = kit.Cols{
		{Title: "HEAVIEST KEYS", Share: 1}, {Title: "SHARE OF BUSY WORKERS", Width: 156, Minor: true},
		{Title: "RUNNING", Width: 62, Right: true}, {Title: "QUEUED", Width: 56, Right: true},
	}
	priorityCols = kit.Cols{
		{Title: "PRIORITY", Share: 1}, {Title: "QUEUED", Width: 56, Right: true},
		{Title: "WAIT: P50", Width: 70, Right: true}, {Title: "P99", Width: 70, Right: true},
	}
)

var (
	keyOrders = []kit.Order[say.KeyRow]{
		part.ByName(func(r say.KeyRow) string { return r.Key }),
		part.ByFigure(func(r say.KeyRow) (float64, bool) { return r.Part, true }),
		part.ByFigure(func(r say.KeyRow) (int, bool) { return r.Of.Running, true }),
		part.ByFigure(func(r say.KeyRow) (int, bool) { return r.Of.Queued, true }),
	}
	priorityOrders = []kit.Order[say.PriorityRow]{
		part.ByFigure(func(r say.PriorityRow) (int, bool) { return viewer.PriorityRank(r.Of.Priority), true }),
		part.ByFigure(func(r say.PriorityRow) (int, bool) { return r.Of.Queued, true }),
		part.ByFigure(func(r say.PriorityRow) (time.Duration, bool) { return r.Of.Wait.P50, r.Of.Wait.Known }),
		part.ByFigure(func(r say.PriorityRow) (time.Duration, bool) { return r.Of.Wait.P99, r.Of.Wait.Known }),
	}
)

// sharing has the heaviest keys and the waits by priority. Each table comes when
// the pool first has something for it, and stays: keys come and go with their tasks.
type sharing struct {
	content               *fyne.Container
	keyCard, priorityCard *fyne.Container
	keys                  *kit.Table[say.KeyRow]
	priorities            *kit.Table[say.PriorityRow]
	tone                  kit.Tone
}

func newSharing() *sharing {
	s := new(sharing)
	s.keys = kit.NewTable(kit.TableSpec[say.KeyRow]{Cols: keyCols, Orders: keyOrders, NewRow: s.newKeyRow, Height: kit.Even[say.KeyRow](smallRowHeight)})
	s.priorities = kit.NewTable(kit.TableSpec[say.PriorityRow]{Cols: priorityCols, Orders: priorityOrders, NewRow: s.newPriorityRow, Height: kit.Even[say.PriorityRow](smallRowHeight)})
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
	s.tone = part.FigureTone(p.Load().Stale)
	kit.Show(s.keyCard, s.keyCard.Visible() || keys != nil)
	kit.Show(s.priorityCard, s.priorityCard.Visible() || priorities != nil)
	kit.Show(s.content, s.keyCard.Visible() || s.priorityCard.Visible())
	s.keys.Set(keys, "No key has a task at the moment.")
	s.priorities.Set(priorities, "No task has a priority.")
}

func (s *sharing) newKeyRow() (fyne.CanvasObject, func(say.KeyRow)) {
	key, share := kit.NewText("", kit.Body.Name()), kit.NewGauge()
	running, queued := kit.NewText("", kit.Body.Right()), kit.NewText("", kit.Body.Right())
	return kit.Ruled(keyCols.Cells(key, share.Content, running, queued)), func(r say.KeyRow) {
		key.SetIn(s.tone, r.Key)
		share.Text.SetIn(s.tone, r.Share)
		share.Meter.Set(r.Part, 1, kit.Blue)
		running.SetIn(s.tone, r.Running)
		queued.SetIn(s.tone, r.Queued)
	}
}

func (s *sharing) newPriorityRow() (fyne.CanvasObject, func(say.PriorityRow)) {
	texts, cells := priorityCols.Texts(kit.Body)
	return kit.Ruled(cells), func(r say.PriorityRow) {
		for i, text := range []string{r.Priority, r.Queued, r.P50, r.P99} {
			texts[i].SetIn(s.tone, text)
		}
	}
}
