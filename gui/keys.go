package gui

import (
	"runtime"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// typedKey gets the keys that no entry has a use for.
func (w *Window) typedKey(e *fyne.KeyEvent) {
	if top := w.win.Canvas().Overlays().Top(); top != nil {
		if e.Name == fyne.KeyEscape && w.modal != nil && top == w.modal.popUp {
			w.modal.close()
		}
		return
	}
	_, hasCharts := w.current.(charted)
	switch e.Name {
	case fyne.KeyEscape:
		w.escape()
	case fyne.KeyDown:
		w.stepPool(1)
	case fyne.KeyUp:
		w.stepPool(-1)
	case fyne.KeyPageDown:
		w.stepInstance(1)
	case fyne.KeyPageUp:
		w.stepInstance(-1)
	case fyne.KeyLeft:
		w.stepTime(-1)
	case fyne.KeyRight:
		w.stepTime(1)
	case fyne.KeyEqual, fyne.KeyPlus:
		w.zoom(0.5, 1)
	case fyne.KeyMinus:
		w.zoom(2, 1)
	case fyne.KeySpace:
		if w.scene.replay {
			w.player.toggle()
		} else if hasCharts {
			w.togglePause()
		}
	}
}

func (w *Window) stepTime(direction int) {
	if w.scene.replay {
		w.player.step(direction)
	} else {
		w.scroll(float64(direction) / 4)
	}
}

// escape takes back one thing: typing, a message, or the open page.
func (w *Window) escape() {
	switch {
	case w.win.Canvas().Focused() != nil:
		w.pages.overview.filter.SetText("")
		w.pages.pool.controls.subject = place{}
		w.goTo(w.place)
	case w.toast.content.Visible():
		w.toast.clear()
	default:
		w.openSection(overviewSection)
	}
}

func (w *Window) showHelp() {
	prefix := "Ctrl+"
	if runtime.GOOS == "darwin" {
		prefix = "Cmd+"
	}
	row := func(keys, what string) fyne.CanvasObject {
		return kit.Row(10, kit.Fixed(92, kit.NewText(keys, kit.Strong)), kit.Grow(kit.NewText(what, kit.Body.In(kit.Muted))))
	}
	var menus []fyne.CanvasObject
	for _, sub := range w.menu.main.Items {
		for _, item := range sub.Items {
			if key := w.menu.actions[item].key; key != "" {
				menus = append(menus, row(prefix+string(key), item.Label))
			}
		}
	}
	others := kit.Column(3,
		row("Up, Down", "Previous or next pool"), row("PgUp, PgDn", "Previous or next app"),
		row("Left, Right", "Back or forward in time"), row("+, -", "Zoom the charts"),
		row("Space", "Pause, or play a recording"), row("Enter", "Apply what you typed"), row("Esc", "Cancel, or go to the overview"),
		kit.Inset(14, 0, 2, 0, kit.NewText("ON A CHART", kit.Caption)),
		row("Point", "Read all four at that moment"), row("Wheel", "Zoom"), row("Drag", "Scroll"), row("Double-click", "Back to the present"))
	w.showModal("Keyboard and mouse", 660, kit.Split(20, kit.Grow(kit.Column(3, menus...)), kit.Grow(others))).dismiss.Set("Close", nil, true)
	w.modal.settle()
}
