package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// typedKey gets the keys that no entry has a use for.
func (w *Window) typedKey(e *fyne.KeyEvent) {
	if w.dialogs.Covering() {
		if e.Name == fyne.KeyEscape {
			w.dialogs.Escape()
		}
		return
	}
	switch e.Name {
	case fyne.KeyEscape:
		w.escape()
	case fyne.KeyDown:
		w.navigator.StepPool(1)
	case fyne.KeyUp:
		w.navigator.StepPool(-1)
	case fyne.KeyPageDown:
		w.navigator.StepInstance(1)
	case fyne.KeyPageUp:
		w.navigator.StepInstance(-1)
	default:
		w.timeKey(e.Name)
	}
}

// timeKey moves through a recording, or else through the charts on show.
func (w *Window) timeKey(key fyne.KeyName) {
	const scrollShare, zoomFactor = 0.25, 2.0
	replay, charts := w.player.Replay() != nil, w.pages.charted
	switch {
	case replay && key == fyne.KeySpace:
		w.player.Toggle()
	case replay && key == fyne.KeyLeft:
		w.player.Step(-1)
	case replay && key == fyne.KeyRight:
		w.player.Step(1)
	case w.pages.timeline() == nil:
	case key == fyne.KeySpace:
		charts.TogglePause()
	case key == fyne.KeyLeft:
		charts.Scroll(-scrollShare)
	case key == fyne.KeyRight:
		charts.Scroll(scrollShare)
	case key == fyne.KeyEqual, key == fyne.KeyPlus:
		charts.Zoom(1/zoomFactor, 1)
	case key == fyne.KeyMinus:
		charts.Zoom(zoomFactor, 1)
	}
}

// escape takes back one thing: typing, a message, or the open page.
func (w *Window) escape() {
	switch focused, filter := w.win.Canvas().Focused(), w.pages.overview.Filter; {
	case focused == filter:
		filter.SetText("")
	case focused != nil && !w.toast.Content.Visible(), isEntry(focused):
		w.pages.pool.Controls.TakeBackTyping()
	case w.toast.Content.Visible():
		w.toast.Clear()
	default:
		w.navigator.OpenSection(intent.Overview)
	}
	w.win.Canvas().Unfocus()
	w.refresh()
}

func isEntry(f fyne.Focusable) bool {
	_, ok := f.(*kit.Entry)
	return ok
}
