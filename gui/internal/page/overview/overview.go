// Package overview is the page with a row for each pool, those in trouble first,
// and a cause before the pools that it holds up.
package overview

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

const (
	sparkPoints = 40

	adviceHeight, buttonsHeight = 42, 34

	// In a table narrower than this, long buttons would leave the finding a few words. They go below it.
	leastForOneLine = 900
)

// A Page shows a [part.View].
type Page struct {
	Content *fyne.Container
	Filter  *kit.Entry // for the header

	to      intent.Navigator
	changer intent.Changer
	summary *summary
	strip   *part.ChangeStrip
	table   *kit.Table[*viewer.Pool]
	view    *part.View

	sparkline func(string, int, ...viewer.ID) []float64
}

// New returns an empty page.
func New(to intent.Navigator, changer intent.Changer) *Page {
	p := &Page{to: to, changer: changer, summary: newSummary(), strip: part.NewChangeStrip(changer)}
	type row = *viewer.Pool
	p.table = kit.NewTable(kit.TableSpec[row]{
		Fields: slices.Concat(
			part.Standing(kit.Col{Title: "POOL", Share: 2.2}, "VERDICT",
				func(r row) (string, string) { return r.Label, say.HeldUpBy(r) }, func(r row) say.Status { return say.Pool(&r.Pool, r.Stale) }),
			part.Vitals(row.Load),
			[]kit.Field[row]{{Col: kit.Col{Title: "LAST MINUTE", Share: 1, Minor: true}, NewCell: p.newSparkline}}),
		NewRow: p.newRow, Height: p.height, Key: func(r row) kit.RowKey { return kit.RowKey{r.Key.App, r.Name} }, Dim: func(r row) bool { return r.Load().Stale },
	})
	p.Filter = kit.NewEntry("Find a pool", func() {
		if first, ok := p.table.First(); ok {
			p.Filter.SetText("") // or the overview would go on hiding the other pools' trouble
			to.OpenPool(first.Key)
		}
	})
	p.Filter.OnChanged = func(string) {
		kit.LetGo()
		p.list()
		kit.Settle(p.Content)
	}
	p.Content = kit.Column(kit.Gutter, p.summary.content, kit.Grow(p.table.Card()), p.strip.Zone)
	return p
}

// Show draws v. sparkline gives so many points of a pool; only the rows in view ask.
func (p *Page) Show(v *part.View, sparkline func(pool string, points int, ids ...viewer.ID) []float64) {
	p.view, p.sparkline = v, sparkline
	p.summary.show(v)
	p.strip.Show(v, v.Events()) // below the rows, which must not move when it comes
	p.list()
}

func (p *Page) list() {
	wanted := strings.TrimSpace(p.Filter.Text)
	rows := slices.DeleteFunc(viewer.ByHarm(p.view.Pools), func(row *viewer.Pool) bool { return !row.Matches(wanted) })
	ifEmpty := "This app has registered no pools. Pass them to agent.Start, or to the agent's Register."
	if len(p.view.Pools) > 0 {
		ifEmpty = "No pool has “" + wanted + "” in its name."
	}
	p.table.Set(rows, ifEmpty)
}

func (p *Page) height(row *viewer.Pool) float32 {
	switch {
	case !row.InTrouble() || row.Echoes():
		return part.RowHeight
	case p.table.Size().Width < leastForOneLine:
		return part.RowHeight + adviceHeight + buttonsHeight
	}
	return part.RowHeight + adviceHeight
}

func (p *Page) newRow() (fyne.CanvasObject, func(*viewer.Pool)) {
	var key viewer.PoolKey
	cells, fillCells := p.table.NewCells()
	sentence, buttons := kit.NewParagraph("", kit.Small.In(kit.Ink), 2), part.NewAdviceButtons(p.to, p.changer)
	beside, below := kit.Stack(), kit.Stack()
	advice := kit.Inset(0, 14, 8, 38, kit.Column(2, kit.Grow(kit.Row(14, kit.Grow(sentence), beside)), below))
	tap := kit.NewTap(kit.Column(0, kit.Fixed(part.RowHeight-1, cells), kit.Grow(advice), kit.Rule()), 0, func() { p.to.OpenPool(key) })

	return tap, func(row *viewer.Pool) {
		key = row.Key
		fillCells(row)
		if row.InTrouble() {
			tap.SetFill(kit.Tint(part.Status(say.Verdict(row.Diagnosis.Verdict)).Tone))
		} else {
			tap.SetFill(kit.Clear)
		}

		// Under the pointer a row keeps its height, whatever becomes of its pool.
		if kit.Show(advice, tap.Size().Height > part.RowHeight); !advice.Visible() {
			buttons.Forget()
			return
		}
		kit.Put(buttons.Content, tap.Size().Height > part.RowHeight+adviceHeight, below, beside)
		text := say.Finding(row, buttons.Set(row, p.view.Fleet(), kit.Pointed(p.table), p.view.Now).Summary)
		if len(row.Members) > 1 {
			text = say.Sentence(say.Spread(row)) + " " + text
		}
		sentence.SetIn(part.FigureTone(row.Stale), text)
	}
}

func (p *Page) newSparkline() (fyne.CanvasObject, func(*viewer.Pool, bool)) {
	spark := kit.NewSparkline()
	spark.Plot = plot.Plot{From: time.Unix(0, 0), To: time.Unix(0, sparkPoints-1), Times: make([]int64, sparkPoints)}
	return spark, func(row *viewer.Pool, dim bool) {
		line := plot.Series{Style: plot.Area, Color: kit.Color(kit.Green), Values: make([]float32, sparkPoints)}
		if dim {
			line.Color = kit.Color(kit.Faint)
		}
		for i, rate := range p.sparkline(row.Name, sparkPoints, row.Scope...) {
			spark.Plot.Times[i], line.Values[i] = int64(i), float32(rate)
		}
		spark.Plot.Series = []plot.Series{line}
		spark.Refresh()
	}
}
