package part

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

// RowHeight is that of a table's row with two lines, or with [Vitals].
const RowHeight = 44

// Ranked is a column that sorts by a cell of each row, and draws nothing yet.
func Ranked[R any](col kit.Col, by func(R) say.Cell) kit.Field[R] {
	return kit.Field[R]{Col: col, Falling: col.Right, Sort: func(rows []R, reverse bool) []R { return say.Sorted(rows, by, reverse) }}
}

// Words is a column of sentences, of up to two lines each.
func Words[R any](col kit.Col, style kit.Style, text func(R) string) kit.Field[R] {
	f := Ranked(col, func(row R) say.Cell { return say.Name(text(row)) })
	f.NewCell = func() (fyne.CanvasObject, func(R, bool)) {
		cell := kit.NewParagraph("", style, 2)
		return cell, func(row R, _ bool) { cell.Set(text(row)) }
	}
	return f
}

// Names is a column of names, each of which may have a note below it.
func Names[R any](col kit.Col, style kit.Style, text func(R) (name, note string)) kit.Field[R] {
	return Labels(col, style, kit.Muted, func(row R) (say.Cell, string) {
		name, note := text(row)
		return say.Name(name), note
	})
}

// Labels is [Names] for cells that have an order of their own, or notes that stand out.
func Labels[R any](col kit.Col, style kit.Style, noteTone kit.Tone, label func(R) (name say.Cell, note string)) kit.Field[R] {
	f := Ranked(col, func(row R) say.Cell {
		name, note := label(row)
		return name.With(" " + note)
	})
	f.NewCell = func() (fyne.CanvasObject, func(R, bool)) {
		above, below := kit.NewText("", style), kit.NewText("", kit.Tiny.In(noteTone).Name())
		return kit.Column(0, above, below), func(row R, dim bool) {
			name, note := label(row)
			above.SetIn(FigureTone(dim), name.Text)
			below.SetOrHide(note)
		}
	}
	return f
}

// Figures is a column of figures.
func Figures[R any](col kit.Col, figure func(R) say.Cell) kit.Field[R] {
	return figures(col, figure, func(c say.Cell, dim bool) kit.Tone { return FigureTone(dim || c.Unknown) })
}

// Alarms is a column of figures that should be zero.
func Alarms[R any](col kit.Col, figure func(R) say.Cell) kit.Field[R] {
	return figures(col, figure, func(c say.Cell, dim bool) kit.Tone { return AlarmTone(c.Value > 0, dim) })
}

func figures[R any](col kit.Col, figure func(R) say.Cell, tone func(c say.Cell, dim bool) kit.Tone) kit.Field[R] {
	col.Right = true
	f := Ranked(col, figure)
	f.NewCell = func() (fyne.CanvasObject, func(R, bool)) {
		text := kit.NewText("", kit.Body.Right())
		return text, func(row R, dim bool) {
			c := figure(row)
			text.SetIn(tone(c, dim), c.Text)
		}
	}
	return f
}

// A Gauge is a figure over a bar, which is filled to the figure's part of Whole.
type Gauge struct {
	say.Cell
	Whole float64
	Warns bool // when it is nearly full
}

// Gauges is a column of them.
func Gauges[R any](col kit.Col, gauge func(R) Gauge) kit.Field[R] {
	const nearlyFull = 0.9
	f := Ranked(col, func(row R) say.Cell { return gauge(row).Cell })
	f.Falling, f.NewCell = true, func() (fyne.CanvasObject, func(R, bool)) {
		text, meter := kit.NewText("", kit.Body), kit.NewMeter()
		return kit.Column(2, text, meter), func(row R, dim bool) {
			g, tone := gauge(row), kit.Blue
			if dim {
				tone = kit.Faint
			} else if g.Warns && g.Value >= nearlyFull*g.Whole {
				tone = kit.Amber
			}
			text.SetIn(FigureTone(dim), g.Text)
			meter.Set(g.Value, g.Whole, tone)
		}
	}
	return f
}

// Standing are the first two columns of a table of pools or instances: a name, and its status.
func Standing[R any](col kit.Col, statusTitle string, text func(R) (name, note string), status func(R) say.Status) []kit.Field[R] {
	names, words := Names(col, kit.Strong.Name(), text), Ranked(kit.Col{Title: statusTitle, Width: 96}, func(row R) say.Cell { return status(row).Cell() })
	newName := names.NewCell
	names.NewCell = func() (fyne.CanvasObject, func(R, bool)) {
		glyph := kit.NewGlyph(kit.Ring, kit.Muted, 16)
		name, fill := newName()
		return kit.Row(8, glyph, kit.Grow(name)), func(row R, _ bool) {
			look := Status(status(row))
			glyph.Set(look.Shape, look.Tone)
			fill(row, false)
		}
	}
	words.Falling, words.NewCell = true, func() (fyne.CanvasObject, func(R, bool)) {
		word := kit.NewText("", kit.Body)
		return word, func(row R, _ bool) {
			look := Status(status(row))
			word.SetIn(look.Tone, look.Word)
		}
	}
	return []kit.Field[R]{names, words}
}

// Vitals are the columns that sum up a pool, or one instance of it.
func Vitals[R any](load func(R) viewer.Load) []kit.Field[R] {
	words := func(row R) say.LoadRow { return say.Load(load(row)) }
	outOf := func(part, whole say.Cell) Gauge { return Gauge{part.With(" / " + whole.Text), whole.Value, true} }
	return []kit.Field[R]{
		Gauges(kit.Col{Title: "BUSY / MAX", Width: 92}, func(row R) Gauge { return outOf(words(row).Active, words(row).Seats) }),
		Gauges(kit.Col{Title: "QUEUED / CAP", Width: 92}, func(row R) Gauge { return outOf(words(row).Queued, words(row).Capacity) }),
		Figures(kit.Col{Title: "DONE", Width: 54}, func(row R) say.Cell { return say.PerSecond(words(row).Done) }),
		Alarms(kit.Col{Title: "NOT DONE", Width: 64}, func(row R) say.Cell { return say.PerSecond(words(row).NotDone) }),
		Figures(kit.Col{Title: "P99 WAIT", Width: 66, Minor: true}, func(row R) say.Cell { return say.P99(load(row).Wait) }),
		Figures(kit.Col{Title: "P99 RUN", Width: 66, Minor: true}, func(row R) say.Cell { return say.P99(load(row).Run) }),
	}
}
