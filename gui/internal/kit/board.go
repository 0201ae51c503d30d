package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
)

// A Board is a surface that scrolls both ways, with pieces at places of their
// own. Like a [Table], it builds widgets only for what is in view.
type Board struct {
	Content *Zone
	scroll  *container.Scroll
	sheet   *fyne.Container
	kinds   []interface{ sweep() }
	draw    func() fyne.Size
	size    fyne.Size
}

// NewBoard returns a board whose draw puts all its pieces, and returns its size.
func NewBoard(draw func() fyne.Size) *Board {
	b := &Board{draw: draw}
	b.sheet = &fyne.Container{Layout: boardLayout{b}}
	b.scroll = container.NewScroll(b.sheet)
	b.scroll.OnScrolled = func(fyne.Position) {
		b.Redraw()
		Settle(b.sheet)
	}
	b.Content = NewZone(Card(Pad(1, 1, Stack(newKeyPad(b.typedKey), b.scroll))))
	return b
}

func (b *Board) typedKey(e *fyne.KeyEvent) (used bool) {
	const step = 80
	by := fyne.NewPos(float32(sideways(e))*step, float32(downwards(e, 4))*step)
	if by.IsZero() {
		return false
	}
	to := b.scroll.Offset.Add(by)
	b.scroll.ScrollToOffset(fyne.NewPos(max(to.X, 0), max(to.Y, 0)))
	b.scroll.OnScrolled(to)
	return true
}

// Width is that of the part in view.
func (b *Board) Width() float32 { return b.scroll.Size().Width }

// Redraw puts the pieces again.
func (b *Board) Redraw() {
	b.size = b.draw()
	for _, kind := range b.kinds {
		kind.sweep()
	}
	at, view := b.scroll.Offset, b.scroll.Size()
	if within := fyne.NewPos(min(at.X, max(0, b.size.Width-view.Width)), min(at.Y, max(0, b.size.Height-view.Height))); within != at {
		b.scroll.ScrollToOffset(within)
		b.Redraw()
	}
}

// Reveal scrolls as little as brings a rectangle into view.
func (b *Board) Reveal(corner fyne.Position, size fyne.Size) {
	Settle(b.scroll)
	at, least := b.scroll.Offset, corner.Add(size).Subtract(b.scroll.Size())
	b.scroll.ScrollToOffset(fyne.NewPos(min(max(at.X, least.X), corner.X), min(max(at.Y, least.Y), corner.Y)))
	b.Redraw()
}

type boardLayout struct{ board *Board }

func (l boardLayout) MinSize([]fyne.CanvasObject) fyne.Size { return l.board.size }
func (boardLayout) Layout([]fyne.CanvasObject, fyne.Size)   {}

// Pieces are those of one kind on a board, each of which shows a T. Kinds that
// are made later lie on top.
type Pieces[T any] struct {
	board *Board
	layer *fyne.Container
	build func() (piece fyne.CanvasObject, fill func(T))
	fills []func(T)
	used  int
}

// NewPieces adds a kind of piece to b.
func NewPieces[T any](b *Board, build func() (piece fyne.CanvasObject, fill func(T))) *Pieces[T] {
	p := &Pieces[T]{board: b, layer: container.NewWithoutLayout(), build: build}
	b.sheet.Objects, b.kinds = append(b.sheet.Objects, p.layer), append(b.kinds, p)
	return p
}

// Put shows value in a rectangle of the board.
func (p *Pieces[T]) Put(x, y, w, h float32, value T) {
	at, view := p.board.scroll.Offset, p.board.scroll.Size()
	left, top, right, bottom := at.X, at.Y, at.X+view.Width, at.Y+view.Height
	if x > right || x+w < left || y > bottom || y+h < top {
		return
	}
	if p.used == len(p.fills) {
		piece, fill := p.build()
		if tap, ok := piece.(*Tap); ok {
			tap.Disable() // it shows something else after each scroll
		}
		p.layer.Objects, p.fills = append(p.layer.Objects, piece), append(p.fills, fill)
	}
	Show(p.layer.Objects[p.used], true)
	place(p.layer.Objects[p.used], x, y, w, h)
	p.fills[p.used](value)
	p.used++
}

// sweep hides the pieces that were not put this time.
func (p *Pieces[T]) sweep() {
	for _, piece := range p.layer.Objects[p.used:] {
		Show(piece, false)
	}
	place(p.layer, 0, 0, p.board.size.Width, p.board.size.Height)
	p.used = 0
}
