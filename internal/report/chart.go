package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

// A chart's plotting area, in the units of the template's viewBox, and its detail.
const (
	plotWidth, plotHeight = 400, 120

	linePoints            = 300
	heatColumns, heatRows = 120, 30
	heatShades            = 10
	sparkWidth            = 40
)

// A chart is drawn as SVG, or else told by its keys.
type chart struct {
	Title, Note   string
	Times, Levels []tick // along the bottom, and up the side
	Shapes        []shape
	Keys          []key
	frame
}

type tick struct {
	At    float64
	Label string
}

type shape struct {
	Class, Path string
	Opacity     float64 // 0 leaves it to the class
}

// A key is a line's entry in the legend.
type key struct {
	Name, Class, Peak, Spark string
	Band                     bool
}

// A frame is the time that charts show, and what happened in it.
type frame struct {
	from, to          time.Time
	Span              string
	Trouble           string    // a path
	Changes, Restarts []float64 // where they are marked
}

func (q *inquiry) frame(episodes []episode, events []viewer.Event) frame {
	f := frame{from: q.shown.From.Local(), to: q.shown.To.Local(), Span: q.clock(q.shown.From) + " to " + q.clock(q.shown.To)}
	for _, e := range episodes {
		f.Trouble += box(f.x(e.from), 0, f.x(e.to), plotHeight)
	}
	for _, e := range events {
		marks := &f.Changes
		if e.IsRestart() {
			marks = &f.Restarts
		}
		if x := math.Round(f.x(e.Time)); e.IsDeed() && !e.Time.Before(f.from) && !slices.Contains(*marks, x) {
			*marks = append(*marks, x)
		}
	}
	return f
}

func (f frame) points(most int) viewer.Range {
	return viewer.Range{From: f.from, To: f.to, Points: pointsIn(f.to.Sub(f.from), most)}
}

// pointsIn is at most one a second, since rates over less are noise.
func pointsIn(length time.Duration, most int) int { return min(most, max(int(length/time.Second), 1)) }

func (f frame) x(t time.Time) float64 {
	return tenths(plotWidth * min(max(float64(t.Sub(f.from))/float64(max(f.to.Sub(f.from), 1)), 0), 1))
}

func height(share float64) float64 { return tenths(plotHeight * (1 - share)) }

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

func box(left, top, right, bottom float64) string {
	return fmt.Sprintf("M%g %gH%gV%gH%gz", left, top, right, bottom, left)
}

func (f frame) chart(title, note string) chart {
	const mostTicks = 6
	c := chart{Title: title, Note: note, frame: f}
	ticks, layout := plot.TimeTicks(f.from, f.to, mostTicks)
	for _, t := range ticks {
		c.Times = append(c.Times, tick{f.x(t), t.Format(layout)})
	}
	return c
}

var styleClasses = map[plot.Style]string{plot.Solid: "solid", plot.Thin: "thin", plot.Area: "solid", plot.Dashed: "dashed", plot.Dotted: "dotted", plot.Stacked: "band"}

// lineCharts draws those of specs that have any lines.
func lineCharts[P plot.Stamped](f frame, specs []plot.Spec[P], points []P) (charts []chart) {
	const mostSteps = 4
	for _, spec := range specs {
		p := plot.Of(spec, points, f.from, f.to)
		lo, hi := p.Extent()
		d := drawing{f, &p, spec.Axis.Ruler(lo, hi, mostSteps), make([]float32, len(points))}
		c := f.chart(spec.Title, spec.Note)
		for _, v := range d.ruler.Ticks {
			c.Levels = append(c.Levels, tick{height(d.ruler.Share(v)), spec.Axis.Format(v)})
		}
		for i, line := range spec.Lines {
			if s := p.Series[i]; line.InLegend(s.Values) {
				c.Shapes, c.Keys = append(c.Shapes, d.shapes(s, line.Tone)...), append(c.Keys, d.key(s, line.Name, line.Tone))
			}
		}
		if c.Keys != nil {
			charts = append(charts, c)
		}
	}
	return charts
}

// A drawing turns one plot's series into paths.
type drawing struct {
	frame
	plot  *plot.Plot
	ruler plot.Ruler
	stack []float32 // the top of the bands so far
}

func (d *drawing) shapes(s plot.Series, tone plot.Tone) []shape {
	values, floor := slices.Clone(s.Values), make([]float32, len(s.Values))
	for i, v := range values {
		switch {
		case s.Style == plot.Stacked && plot.Known(v):
			floor[i], values[i], d.stack[i] = d.stack[i], d.stack[i]+v, d.stack[i]+v
		case s.Style == plot.Dashed && v > d.ruler.Top():
			values[i] = plot.Unknown // a limit that is off the scale
		}
	}
	point := func(i int, v float32) string {
		return fmt.Sprintf("%g %g ", d.x(time.Unix(0, d.plot.Times[i])), height(d.ruler.Share(float64(v))))
	}
	var line, area strings.Builder
	first := 0 // of the points that are joined so far
	for i, v := range values {
		if !plot.Known(v) {
			first = i + 1
			continue
		}
		text := point(i, v)
		if i == first {
			text = "M" + text
		}
		line.WriteString(text)
		area.WriteString(text)
		if i+1 < len(values) && plot.Known(values[i+1]) && !d.plot.Gaps[i+1] {
			continue
		}
		line.WriteString("h0") // so that a lone point shows
		for back := i; back >= first; back-- {
			area.WriteString(point(back, floor[back]))
		}
		first = i + 1
	}
	class := string(tone) + " " + styleClasses[s.Style]
	switch s.Style {
	case plot.Stacked:
		return []shape{{Class: class, Path: area.String()}}
	case plot.Area:
		return []shape{{Class: string(tone) + " tint", Path: area.String()}, {Class: class, Path: line.String()}}
	default:
		return []shape{{Class: class, Path: line.String()}}
	}
}

func (d *drawing) key(s plot.Series, name string, tone plot.Tone) key {
	cells := d.plot.Cells(s, sparkWidth)
	k := key{Name: name, Class: string(tone) + " " + styleClasses[s.Style], Peak: human.Unknown, Band: s.Style == plot.Stacked}
	if slices.ContainsFunc(s.Values, plot.Known) {
		k.Peak = d.plot.Axis.Format(plot.Peak(cells))
	}
	if s.Style != plot.Dotted { // a ticket has no room for lines of second rank
		k.Spark = strings.ReplaceAll(plot.Sparkline(cells), " ", "_") // a browser would run spaces together
	}
	return k
}

// heatmap draws h, unless it is empty, with one path for each shade.
func (f frame) heatmap(title string, tone plot.Tone, h *viewer.Heatmap) []chart {
	rows := h.Rows()
	if rows == 0 {
		return nil
	}
	c := f.chart(title, "stronger is more tasks")
	edge := func(row int) float64 { return height(float64(row) / float64(rows)) }
	for row, d := range h.Edges {
		if decades := math.Log10(float64(d)); math.Abs(decades-math.Round(decades)) < 1e-3 {
			c.Levels = append(c.Levels, tick{edge(row), plot.DurationAxis.Format(d.Seconds())})
		}
	}
	var paths [heatShades + 1]strings.Builder
	for _, column := range h.Columns {
		for row, rate := range column.Rates {
			if shade := int(math.Ceil(h.Shade(rate) * heatShades)); shade > 0 {
				paths[min(shade, heatShades)].WriteString(box(f.x(column.From), edge(row+1), f.x(column.To), edge(row)))
			}
		}
	}
	for shade := range paths {
		if path := paths[shade].String(); path != "" {
			c.Shapes = append(c.Shapes, shape{string(tone) + " heat", path, float64(shade) / heatShades})
		}
	}
	return []chart{c}
}
