package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// showSettings opens the dialog that changes any of a pool's settings at once.
// It sends only those that the user changed.
func (w *Window) showSettings() {
	if w.scene.pool == nil {
		return
	}
	name, shown, subject := w.scene.pool.Name, w.scene.pool.Settings, w.place
	fields, answer, trial := viewer.Fields(), newNotice(), newTrialChoice()
	typed := make([]*string, len(fields))
	var m *modal
	submit := func() {
		changed := map[string]string{}
		for i, f := range fields {
			if *typed[i] != f.Format(shown) {
				changed[f.Name] = *typed[i]
			}
		}
		patch, err := viewer.ParsePatch(changed)
		switch {
		case len(changed) == 0:
			m.close()
		case w.place != subject:
			answer.fail("Not changed: the app that these settings are from has gone.")
			m.settle()
		case err != nil:
			answer.fail(failure(err))
			m.settle()
		default:
			outlet := func() *notice {
				if m.open() {
					return answer
				}
				return w.toast
			}
			w.send(protocol.Command{Op: protocol.OpSet, Pool: name, Patch: patch, For: trialLengths[trial.SelectedIndex()]}, outlet, m.close)
		}
	}

	var rows []fyne.CanvasObject
	var first fyne.Focusable
	for i, f := range fields {
		var input fyne.CanvasObject
		if len(f.Choices) > 0 {
			choice := kit.NewChoice(f.Choices, f.Format(shown))
			input, typed[i] = kit.Outlined(choice), &choice.Selected
		} else {
			entry := kit.NewEntry("", submit)
			entry.SetText(f.Format(shown))
			input, typed[i] = entry, &entry.Text
			if first == nil {
				first = entry
			}
		}
		rows = append(rows, settingRow(f.Label, input, sentence(f.Help)))
	}
	m = w.showModal("Settings of "+name, 660, kit.Column(10, kit.Column(3, rows...), kit.Rule(),
		settingRow("For how long", kit.Outlined(trial), "The agent undoes a trial when it ends, or sooner if fewer tasks succeed."), answer.content,
	), kit.NewPrimary("Apply", submit))
	w.win.Canvas().Focus(first)
}

func settingRow(label string, input fyne.CanvasObject, help string) fyne.CanvasObject {
	return kit.Fixed(34, kit.Row(12, kit.Fixed(112, kit.NewText(label, kit.Body)), kit.Fixed(140, input), kit.Grow(kit.NewParagraph(help, kit.Tiny, 2))))
}
