package kit

import "fyne.io/fyne/v2"

// A Status is how something stands, told by shape, colour and word alike.
type Status struct {
	Shape Shape
	Tone  Tone
	Word  string
}

// A Pill is a status on a tint.
type Pill struct {
	Content *fyne.Container
	box     *Box
	glyph   *Glyph
	text    *Text
}

// NewPill returns an empty pill.
func NewPill() *Pill {
	p := &Pill{box: NewBox(Track, Clear, 11), glyph: NewGlyph(Ring, Muted, 12), text: NewText("", Caption)}
	p.Content = Stack(p.box, Inset(3, 10, 3, 7, Row(5, p.glyph, p.text)))
	return p
}

// Set changes the status.
func (p *Pill) Set(s Status) {
	p.box.SetFill(Tint(s.Tone))
	p.glyph.Set(s.Shape, s.Tone)
	p.text.SetIn(s.Tone, s.Word)
}

// A Tile is one large figure with a note.
type Tile struct {
	Content     *fyne.Container
	value, note *Text
}

// NewTile returns a tile with no figure yet.
func NewTile(title string) *Tile {
	t := &Tile{value: NewText("", Figure), note: NewText("", Small)}
	t.Content = Card(Inset(10, 6, 10, 12, Column(0, NewText(title, Caption), t.value, t.note)))
	return t
}

// Wrap lets the note take a second line, where the tile is narrow.
func (t *Tile) Wrap() { t.note.SetLines(2) }

// Set changes the figure and its note.
func (t *Tile) Set(tone Tone, value, note string) {
	t.value.SetIn(tone, value)
	t.note.Set(note)
}

// Tiles puts tiles side by side.
func Tiles(tiles ...*Tile) *fyne.Container {
	items := make([]fyne.CanvasObject, len(tiles))
	for i, t := range tiles {
		items[i] = Grow(t.Content)
	}
	return Split(Gutter, items...)
}
