package sender

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// A form asks for what a change needs, and stays open until that has been made.
type form struct {
	sender *Sender
	answer *kit.Notice
	dialog *kit.Dialog
}

func (s *Sender) newForm() form { return form{sender: s, answer: kit.NewNotice()} }

// send makes a change, unless there is an error in what was typed for it.
func (f *form) send(c intent.Change, err error) {
	if err != nil {
		f.answer.Fail("Not changed: " + err.Error())
		f.dialog.Settle()
		return
	}
	c.Done = f.dialog.Close
	c.Answer = func() *kit.Notice {
		if f.dialog.IsOpen() {
			return f.answer
		}
		return nil
	}
	f.sender.Change(c)
}

// A valueForm asks for one value.
type valueForm struct {
	form
	entry *kit.Entry
	plan  func(typed string) (intent.Change, error)
}

func (s *Sender) newValueForm(value string, plan func(typed string) (intent.Change, error)) *valueForm {
	f := &valueForm{form: s.newForm(), plan: plan}
	f.entry = kit.NewEntry("", f.submit)
	f.entry.SetText(value)
	return f
}

func (f *valueForm) show(title, action string, rows ...fyne.CanvasObject) {
	f.dialog = f.sender.Dialogs.Show(title, 620, kit.Column(10, kit.Column(0, rows...), f.answer.Content), kit.NewPrimary(action, f.submit))
	f.dialog.Focus(f.entry)
}

func (f *valueForm) submit() { f.send(f.plan(f.entry.Text)) }

func settingRow(label string, input fyne.CanvasObject, help string) fyne.CanvasObject {
	return kit.Fixed(settingHeight, kit.Row(12, kit.Fixed(112, kit.NewText(label, kit.Body)), kit.Fixed(140, input), kit.Grow(kit.NewParagraph(help, kit.Tiny, 2))))
}
