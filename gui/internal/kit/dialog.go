package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

// Dialogs are those that lie over one window, the newest on top.
type Dialogs struct {
	window fyne.Window
	canvas fyne.Canvas
	folder string // of the file last chosen
	open   []*Dialog
}

// NewDialogs returns the dialogs of a window: none yet.
func NewDialogs(w fyne.Window) *Dialogs { return &Dialogs{window: w, canvas: w.Canvas()} }

// A Dialog has a title, a body and a row of buttons.
type Dialog struct {
	Dismiss *Button // closes it, as Escape does
	OnClose func()

	all     *Dialogs
	popUp   *widget.PopUp
	content *Frame
}

// Show opens a dialog with a button that closes it, followed by actions. The
// keyboard starts on that button, so that a second Enter does no harm.
func (all *Dialogs) Show(title string, width float32, body fyne.CanvasObject, actions ...fyne.CanvasObject) *Dialog {
	d := &Dialog{all: all}
	d.Dismiss = NewButton("Cancel", nil, d.Close)
	buttons := Row(8, Spring(), d.Dismiss, Row(8, actions...))
	d.content = NewFrame(Sized(width, 0, Pad(18, 16, Column(14, NewParagraph(title, Title, 2), body, buttons))))
	d.popUp = widget.NewModalPopUp(d.content, all.canvas)
	all.open = append(all.open, d)
	d.popUp.Show()
	d.Settle()
	d.Focus(d.Dismiss)
	return d
}

// A Question is asked before something that the user may not want.
type Question struct {
	Title, Detail string
	Yes, No       string // the buttons' labels
}

// Ask calls yes if the user agrees.
func (all *Dialogs) Ask(q Question, yes func()) {
	var d *Dialog
	agree := NewButton(q.Yes, nil, func() {
		d.Close()
		yes()
	})
	agree.Importance = widget.DangerImportance
	d = all.Show(q.Title, 460, NewParagraph(q.Detail, Body, 8), agree)
	d.Dismiss.Set(q.No, nil, false)
	d.Settle()
}

// Covering reports whether anything lies over the window, be it one of Fyne's
// own dialogs or menus.
func (all *Dialogs) Covering() bool { return all.canvas.Overlays().Top() != nil }

// Escape closes the dialog on top.
func (all *Dialogs) Escape() {
	if n := len(all.open); n > 0 && all.canvas.Overlays().Top() == all.open[n-1].popUp {
		all.open[n-1].Close()
	} else if own, ok := all.canvas.Overlays().Top().(*widget.PopUp); ok {
		own.Hide() // Fyne's browser of files
	}
}

// Settle fits each dialog to what it holds now.
func (all *Dialogs) Settle() {
	for _, d := range all.open {
		d.Settle()
	}
}

// Settle fits the dialog to what it holds now.
func (d *Dialog) Settle() {
	d.content.Settle()
	if d.content.MinSize() != d.content.Size() {
		d.popUp.Resize(d.content.MinSize())
		Settle(d.content)
	}
}

// Focus gives the keyboard to one of the dialog's inputs.
func (d *Dialog) Focus(input fyne.Focusable) { d.all.canvas.Focus(input) }

// IsOpen reports whether the dialog is still shown.
func (d *Dialog) IsOpen() bool { return slices.Contains(d.all.open, d) }

// Close closes the dialog, and those on top of it.
func (d *Dialog) Close() {
	for d.IsOpen() {
		last := len(d.all.open) - 1
		top := d.all.open[last]
		d.all.open = d.all.open[:last]
		d.all.canvas.Unfocus() // or an entry's caret would blink, unseen, for ever
		top.popUp.Hide()
		if top.OnClose != nil {
			top.OnClose()
		}
	}
}
