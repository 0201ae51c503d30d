package gui

import (
	"math"
	"slices"
	"time"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/chart"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A chartSpec says what one chart shows of the points P.
type chartSpec[P any] struct {
	title, unit string
	axis        chart.Axis
	lines       []lineSpec[P]
}

type lineSpec[P any] struct {
	name  string
	tone  kit.Tone
	style chart.Style
	value func(*P) float64 // NaN if unknown
	rare  bool             // left out of the legend while it is zero throughout
}

var (
	countAxis = chart.Axis{Scale: chart.Whole, Small: 50, Format: func(n float64) string {
		if n >= 10_000 {
			return protocol.FormatNumber(n)
		}
		return formatCount(n)
	}}
	rateAxis     = chart.Axis{Scale: chart.Decimal, Format: protocol.FormatNumber}
	durationAxis = chart.Axis{Scale: chart.Decades, Format: func(s float64) string {
		if s >= 1 { // minutes and seconds would not fit
			return protocol.FormatNumber(s) + " s"
		}
		return protocol.FormatDuration(time.Duration(math.Round(s * float64(time.Second))))
	}}
	bytesAxis = chart.Axis{Scale: chart.Binary, Format: func(n float64) string { return protocol.FormatBytes(uint64(min(n, 1<<62))) }}
)

func formatCount(n float64) string { return count(int(min(math.Round(n), math.MaxInt32))) }

// when is v if it is known.
func when(known bool, v float64) float64 {
	if !known {
		return math.NaN()
	}
	return v
}

var keyShapes = map[chart.Style]kit.Shape{
	chart.Line: kit.KeyLine, chart.Thin: kit.KeyThin, chart.Area: kit.KeyBand,
	chart.Dashed: kit.KeyDashed, chart.Dotted: kit.KeyDotted, chart.Stacked: kit.KeyBand,
}

// A chartGrid is four charts of the same points, with one cursor. The legends
// are the read-out: they give the values under the cursor, or else the latest.
type chartGrid[P any] struct {
	w       *Window
	content *fyne.Container
	cards   []*chartCard[P]
	times   []int64
	gaps    []bool
	changes []viewer.Event // in view
	marks   []chart.Mark
	present *P      // what the legends give for now, if not the last point
	share   float64 // where the pointer is
}

type chartCard[P any] struct {
	spec   chartSpec[P]
	chart  *kit.Chart
	note   *kit.Text
	keys   []*fyne.Container
	values []*kit.Text
}

func newChartGrid[P any](w *Window, specs [4]chartSpec[P]) *chartGrid[P] {
	g := &chartGrid[P]{w: w}
	gestures := kit.Gestures{Point: g.point, Zoom: w.zoom, Scroll: w.scroll, Reset: func() {
		w.timeline.span, w.timeline.end = autoSpan, noTime
		w.refresh()
	}}
	var cells []fyne.CanvasObject
	for _, spec := range specs {
		c := &chartCard[P]{spec: spec, chart: kit.NewChart(gestures), note: kit.NewText("", kit.Tiny.Right())}
		c.chart.Plot.Axis, c.chart.Plot.Series = spec.axis, make([]chart.Series, len(spec.lines))
		var legend []fyne.CanvasObject
		for _, line := range spec.lines {
			value := kit.NewText("", kit.Strong)
			key := kit.Column(0, kit.Row(4, kit.NewGlyph(keyShapes[line.style], line.tone, 11), kit.Grow(kit.NewText(line.name, kit.Tiny))), kit.Inset(0, 0, 0, 15, value))
			c.keys, c.values, legend = append(c.keys, key), append(c.values, value), append(legend, kit.ShareUpTo(90, key))
		}
		g.cards = append(g.cards, c)
		cells = append(cells, kit.Grow(kit.Card(kit.Inset(9, 10, 7, 4, kit.Column(0,
			kit.Inset(0, 0, 0, 8, kit.Column(3, kit.Row(10, kit.NewText(spec.title, kit.Strong), kit.Grow(c.note)), kit.Row(0, legend...))),
			kit.Grow(c.chart),
		)))))
	}
	g.content = kit.Column(gutter, kit.Grow(kit.Split(gutter, cells[:2]...)), kit.Grow(kit.Split(gutter, cells[2:]...)))
	return g
}

// span fits the timeline to the scene, and returns the range to ask for.
func (g *chartGrid[P]) span(s *scene, onset time.Time) viewer.Range {
	t := &g.w.timeline
	t.fit(s.monitor.Oldest(s.ids...), s.now, onset)
	// Rates over less than a second, or points closer than a line is wide, are noise.
	points := min(max(int(t.to.Sub(t.from)/time.Second), 30), max(int(g.cards[0].chart.Size().Width)/3, 120))
	return viewer.Range{From: t.from, To: t.to, Points: points}
}

func (g *chartGrid[P]) plot(points []P, stamp func(*P) (at time.Time, gap bool), events []viewer.Event) {
	t := &g.w.timeline
	g.times, g.gaps = g.times[:0], g.gaps[:0]
	for i := range points {
		at, gap := stamp(&points[i])
		g.times, g.gaps = append(g.times, at.UnixNano()), append(g.gaps, gap)
	}
	// While the link is down, the gap is still growing.
	open := len(points) > 0 && !g.w.scene.live() && t.to.Equal(t.now) && t.to.UnixNano() > g.times[len(points)-1]
	if open {
		g.times, g.gaps = append(g.times, t.to.UnixNano()), append(g.gaps, true)
	}
	g.changes, g.marks = g.changes[:0], g.marks[:0]
	for _, e := range events {
		if e.Change != nil && !e.Time.Before(t.from) && !e.Time.After(t.to) {
			g.changes, g.marks = append(g.changes, e), append(g.marks, chart.Mark{Time: e.Time, Color: kit.Color(kit.Accent)})
		}
	}
	for _, c := range g.cards {
		p := &c.chart.Plot
		p.From, p.To, p.Times, p.Gaps, p.Marks = t.from.Local(), t.to.Local(), g.times, g.gaps, g.marks
		for i, line := range c.spec.lines {
			values := p.Series[i].Values[:0]
			for j := range points {
				values = append(values, float32(line.value(&points[j])))
			}
			if open {
				values = append(values, float32(math.NaN()))
			}
			p.Series[i] = chart.Series{Values: values, Color: kit.Color(line.tone), Style: line.style}
		}
	}
	g.point(g.share, !t.cursor.IsZero())
}

// point puts the cursor on the sample nearest to a share of the range.
func (g *chartGrid[P]) point(share float64, inside bool) {
	t := &g.w.timeline
	was := t.cursor
	g.share, t.cursor = share, noTime
	if inside {
		t.cursor = t.at(share)
		if i := g.nearest(t.cursor); i >= 0 {
			t.cursor = time.Unix(0, g.times[i])
		}
	}
	for _, c := range g.cards {
		c.chart.Plot.Cursor = t.cursor.Local()
		c.chart.Refresh()
	}
	if !t.cursor.Equal(was) {
		g.readOut()
		kit.Settle(g.content)
	}
}

// nearest returns the sample that stands for a moment, or -1 in a gap.
func (g *chartGrid[P]) nearest(at time.Time) int {
	i, found := slices.BinarySearch(g.times, at.UnixNano())
	switch {
	case found:
		return i
	case i == 0:
		return -1
	case i == len(g.times):
		if t := &g.w.timeline; at.Sub(time.Unix(0, g.times[i-1])) > max(2*time.Second, t.to.Sub(t.from)/100) {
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

// readOut fills in the legends.
func (g *chartGrid[P]) readOut() {
	t := &g.w.timeline
	at, change := len(g.times)-1, ""
	if !t.cursor.IsZero() {
		at = g.nearest(t.cursor)
		reach := t.to.Sub(t.from) / 50
		for _, e := range g.changes {
			if d := e.Time.Sub(t.cursor).Abs(); d <= reach {
				reach, change = d, e.Pool+": "+e.Change.String()
			}
		}
	}
	stale := t.cursor.IsZero() && !g.w.scene.live()
	for _, c := range g.cards {
		if change != "" {
			c.note.Set(change)
			c.note.SetTone(kit.Accent)
		} else {
			c.note.Set(c.spec.unit)
			c.note.SetTone(kit.Faint)
		}
		format := c.spec.axis.Format
		if c.spec.axis.Scale == chart.Whole {
			format = formatCount
		}
		for i, line := range c.spec.lines {
			values, text := c.chart.Plot.Series[i].Values, protocol.Unknown
			value := float32(-1)
			switch {
			case g.present != nil && t.cursor.IsZero() && !t.paused():
				value = float32(line.value(g.present))
			case at >= 0:
				value = values[at]
			}
			if chart.Known(value) {
				text = format(float64(value))
			}
			c.values[i].Set(text)
			c.values[i].SetTone(figureTone(stale))
			kit.Show(c.keys[i], !line.rare || value > 0 || slices.ContainsFunc(values, func(v float32) bool { return v > 0 }))
		}
	}
}
