package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// A modal is a dialog over the window. Escape closes the topmost.
type modal struct {
	w       *Window
	popUp   *widget.PopUp
	content *fyne.Container
	title   *kit.Text
	dismiss *kit.Button
	below   *modal
	onClose func()
}

// showModal opens a dialog with a button that closes it, followed by actions.
func (w *Window) showModal(title string, width float32, body fyne.CanvasObject, actions ...fyne.CanvasObject) *modal {
	m := &modal{w: w, title: kit.NewParagraph(title, kit.Title, 2), below: w.modal}
	m.dismiss = kit.NewButton("Cancel", nil, m.close)
	m.content = kit.Sized(width, 0, kit.Pad(18, 16, kit.Column(14, m.title, body, kit.Row(8, kit.Spring(), m.dismiss, kit.Row(8, actions...)))))
	m.popUp = widget.NewModalPopUp(m.content, w.win.Canvas())
	w.modal = m
	m.popUp.Show()
	m.settle()
	return m
}

func (m *modal) settle() {
	kit.Settle(m.content)
	if m.content.MinSize() != m.content.Size() {
		m.popUp.Resize(m.content.MinSize())
		kit.Settle(m.content)
	}
}

func (m *modal) open() bool { return m.popUp.Visible() }

func (m *modal) close() {
	if !m.open() {
		return
	}
	for m.w.modal != m {
		m.w.modal.close()
	}
	m.popUp.Hide()
	m.w.modal = m.below
	if m.onClose != nil {
		m.onClose()
	}
}

// confirm asks before something that cannot be taken back. The keyboard starts
// on Cancel, so that a second Enter does no harm.
func (w *Window) confirm(title, detail, verb string, action func()) {
	var m *modal
	yes := kit.NewButton(verb, nil, func() {
		m.close()
		action()
	})
	yes.Importance = widget.DangerImportance
	m = w.showModal(title, 460, kit.NewParagraph(detail, kit.Body, 6), yes)
	w.win.Canvas().Focus(m.dismiss)
}

// formRow is a labelled input with a line of help.
func formRow(label string, input fyne.CanvasObject, help string) fyne.CanvasObject {
	return kit.Column(3, kit.NewText(label, kit.Strong), input, kit.NewParagraph(help, kit.Tiny, 2))
}
