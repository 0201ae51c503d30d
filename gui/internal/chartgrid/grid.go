// Package chartgrid shows charts of the same points, with one cursor. The
// legends are the read-out: they give the values under the cursor, or else the
// latest.
package chartgrid

import (
	"cmp"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

// A key in a legend takes keyWidth if there is room, and more for a name of up to longestKey.
const keyWidth, longestKey = 90, 130

// A Frame is the time that charts show, and what happened in it.
type Frame struct {
	From, To time.Time
	Paused   bool // To is not the present
	Stale    bool // no samples are coming
	Events   []viewer.Event
}

// A Grid is charts in rows of two.
type Grid[P plot.Stamped] struct {
	Content  *fyne.Container
	cards    []*card[P]
	gestures kit.Gestures
	frame    Frame
	times    []int64
	gaps     []bool
	changes  []viewer.Event // in view
	present  *P

	cursor time.Time // zero while the pointer is elsewhere
	share  float64   // where the pointer is
}

type card[P any] struct {
	spec   plot.Spec[P]
	chart  *kit.Chart
	note   *kit.Text
	keys   []*fyne.Container
	values []*kit.Text
}

// New returns empty charts.
func New[P plot.Stamped](specs []plot.Spec[P], r intent.Range) *Grid[P] {
	g := &Grid[P]{Content: kit.Stack()}
	g.gestures = kit.Gestures{Point: g.point, Zoom: r.Zoom, Scroll: r.Scroll, Reset: r.Reset}
	g.Replace(specs)
	return g
}

// Replace puts other charts, still empty, in place of those that it has.
func (g *Grid[P]) Replace(specs []plot.Spec[P]) {
	g.cards, g.times = nil, nil
	var cells []fyne.CanvasObject
	for _, spec := range specs {
		c := &card[P]{spec: spec, chart: kit.NewChart(g.gestures), note: kit.NewText("", kit.Tiny.Right())}
		c.chart.Plot.Axis, c.chart.Plot.Series = spec.Axis, make([]plot.Series, len(spec.Lines))
		var legend []fyne.CanvasObject
		for _, line := range spec.Lines {
			value := kit.NewText("", kit.Strong)
			name := kit.NewText(line.Name, kit.Tiny)
			key := kit.Column(0, name, value)
			if spec.Heat == "" {
				key = kit.Column(0, kit.Row(4, kit.NewGlyph(keyShapes[line.Style], Tone(line.Tone), 11), kit.AtMost(longestKey, name)), kit.Inset(0, 0, 0, 15, value))
			}
			c.keys, c.values, legend = append(c.keys, key), append(c.values, value), append(legend, key)
		}
		g.cards = append(g.cards, c)
		var body fyne.CanvasObject = c.chart
		if len(spec.Lines) == 0 {
			body = kit.Row(0, kit.Grow(kit.NewParagraph(spec.IfNoLines, kit.Small.In(kit.Faint).Centered(), 2)))
		}
		cells = append(cells, kit.Grow(kit.Card(kit.Inset(9, 10, 7, 4, kit.Column(0,
			kit.Inset(0, 0, 0, 8, kit.Column(3, kit.Row(10, kit.NewText(spec.Title, kit.Strong), kit.Grow(c.note)), kit.Flow(keyWidth, legend...))),
			kit.Grow(body),
		)))))
	}
	var rows []fyne.CanvasObject
	for pair := range slices.Chunk(cells, 2) {
		rows = append(rows, kit.Grow(kit.Split(kit.Gutter, pair...)))
	}
	g.Content.Objects = []fyne.CanvasObject{kit.Column(kit.Gutter, rows...)}
	kit.Settle(g.Content)
}

// Range returns the points that are worth drawing of a frame. Rates over less
// than a second, or points closer than a line is wide, are noise.
func (g *Grid[P]) Range(f Frame) viewer.Range {
	seconds, room := int(f.To.Sub(f.From)/time.Second), int(g.Content.Size().Width)/2/3
	return viewer.Range{From: f.From, To: f.To, Points: min(max(seconds, 30), max(room, 120))}
}

// SetNote changes the words in the corner of one chart.
func (g *Grid[P]) SetNote(i int, note string) { g.cards[i].spec.Note = note }

// SetHeat gives one chart its heat map, for the next Plot.
func (g *Grid[P]) SetHeat(i int, h *viewer.Heatmap) {
	g.cards[i].chart.Plot.Heat = plot.Heat{Map: h, Color: kit.Color(Tone(g.cards[i].spec.Heat))}
}

// Plot draws points. The legends give present for now, or if it is nil the last point.
func (g *Grid[P]) Plot(f Frame, points []P, present *P) {
	g.frame, g.present = f, present
	g.changes = viewer.Only(f.Events, func(e viewer.Event) bool { return e.IsMarked() && !e.Time.Before(f.From) && !e.Time.After(f.To) })
	marks := make([]plot.Mark, len(g.changes))
	for i, e := range g.changes {
		if marks[i] = (plot.Mark{Time: e.Time, Color: kit.Color(kit.Accent)}); e.IsRestart() {
			marks[i].Color, marks[i].Label = kit.Color(kit.Ink), "restart"
		}
	}
	for _, c := range g.cards {
		p := plot.Of(c.spec, points, f.From, f.To)
		gapGrows := len(points) > 0 && f.Stale && !f.Paused && f.To.UnixNano() > p.Times[len(points)-1]
		if gapGrows {
			p.Times, p.Gaps = append(p.Times, f.To.UnixNano()), append(p.Gaps, true)
		}
		for i, line := range c.spec.Lines {
			if p.Series[i].Color = kit.Color(Tone(line.Tone)); gapGrows {
				p.Series[i].Values = append(p.Series[i].Values, plot.Unknown)
			}
		}
		p.Heat, p.Marks = c.chart.Plot.Heat, marks
		c.chart.Plot, g.times, g.gaps = p, p.Times, p.Gaps
	}
	g.point(g.share, !g.cursor.IsZero())
}

var keyShapes = map[plot.Style]kit.Shape{
	plot.Solid: kit.KeyLine, plot.Thin: kit.KeyThin, plot.Area: kit.KeyBand,
	plot.Dashed: kit.KeyDashed, plot.Dotted: kit.KeyDotted, plot.Stacked: kit.KeyBand,
}

// Tone gives a line's colour its place in the theme.
func Tone(t plot.Tone) kit.Tone {
	if t == plot.Faint {
		return kit.Faint // Fyne has its own name for it
	}
	return kit.Tone(t)
}

// ForgetCursor is for when the charts leave the screen, of which the pointer does not tell them.
func (g *Grid[P]) ForgetCursor() { g.cursor = time.Time{} }

// point puts the cursor on the sample nearest to a share of the range.
func (g *Grid[P]) point(share float64, inside bool) {
	was := g.cursor
	g.share, g.cursor = share, time.Time{}
	if inside {
		g.cursor = g.frame.From.Add(time.Duration(float64(g.length()) * min(max(share, 0), 1)))
		if i := g.nearest(g.cursor); i >= 0 {
			g.cursor = time.Unix(0, g.times[i])
		}
	}
	for _, c := range g.cards {
		c.chart.Plot.Cursor = g.cursor.Local()
		c.chart.Refresh()
	}
	if !g.cursor.Equal(was) {
		g.ReadOut()
		kit.Settle(g.Content)
	}
}

func (g *Grid[P]) length() time.Duration { return g.frame.To.Sub(g.frame.From) }

// nearest returns the sample that stands for a moment, or -1 in a gap.
func (g *Grid[P]) nearest(at time.Time) int {
	i, found := slices.BinarySearch(g.times, at.UnixNano())
	switch {
	case found:
		return i
	case i == 0:
		return -1
	case i == len(g.times):
		if at.Sub(time.Unix(0, g.times[i-1])) > max(2*time.Second, g.length()/100) {
			return -1
		}
		return i - 1
	case g.gaps[i]:
		return -1
	case at.UnixNano()-g.times[i-1] < g.times[i]-at.UnixNano():
		return i - 1
	}
	return i
}

// changeAtCursor describes the change whose mark the cursor is on, if any.
func (g *Grid[P]) changeAtCursor() (what string) {
	reach := g.length() / 50
	for _, e := range g.changes {
		if d := e.Time.Sub(g.cursor).Abs(); d <= reach {
			reach, what = d, cmp.Or(e.Pool, e.Label)+": "+e.String()
		}
	}
	return what
}

// ReadOut fills in the legends.
func (g *Grid[P]) ReadOut() {
	pointing, marked := !g.cursor.IsZero(), ""
	at := g.nearest(g.frame.To)
	switch {
	case pointing:
		at, marked = g.nearest(g.cursor), g.changeAtCursor()
	case !g.frame.Paused:
		at = len(g.times) - 1
	}
	for _, c := range g.cards {
		if marked != "" {
			c.note.SetIn(kit.Accent, marked)
		} else {
			c.note.SetIn(kit.Faint, c.spec.Note)
		}
		format := c.spec.Axis.Format
		if c.spec.Axis.Scale == plot.Whole {
			format = plot.FormatCount
		}
		for i, line := range c.spec.Lines {
			values, value, text := c.chart.Plot.Series[i].Values, plot.Unknown, human.Unknown
			switch {
			case g.present != nil && !pointing && !g.frame.Paused:
				value = line.At(g.present)
			case at >= 0:
				value = values[at]
			}
			if plot.Known(value) {
				text = format(float64(value))
			}
			c.values[i].SetIn(part.FigureTone(g.frame.Stale && !pointing), text)
			kit.Show(c.keys[i], value > 0 || line.InLegend(values))
		}
	}
}
