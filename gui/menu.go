package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

const themePreference = "theme"

// An action is a menu item. Its key works with Ctrl, or Cmd on a Mac.
type action struct {
	label   string
	key     fyne.KeyName
	run     func()
	enabled func(*scene) bool // nil: always
	checked func() bool
}

// The menu holds the shortcuts, since only a menu's work while an entry has
// the keyboard.
type menu struct {
	main    *fyne.MainMenu
	actions map[*fyne.MenuItem]action
}

func newMenu(w *Window) *menu {
	m := &menu{actions: map[*fyne.MenuItem]action{}}
	build := func(title string, actions ...action) *fyne.Menu {
		built := fyne.NewMenu(title)
		for _, a := range actions {
			item := &fyne.MenuItem{Label: a.label, IsSeparator: a.label == "", IsQuit: a.label == "Quit", Action: func() {
				// Fyne runs the shortcuts of disabled items too, and behind dialogs.
				if (a.enabled == nil || a.enabled(&w.scene)) && (w.win.Canvas().Overlays().Top() == nil || a.key == fyne.KeyQ) {
					a.run()
				}
			}}
			if a.key != "" {
				item.Shortcut = &desktop.CustomShortcut{KeyName: a.key, Modifier: fyne.KeyModifierShortcutDefault}
			}
			m.actions[item], built.Items = a, append(built.Items, item)
		}
		return built
	}
	var line action
	hasData := (*scene).hasData
	hasPool := func(s *scene) bool { return s.pool != nil }
	canChange := func(s *scene) bool { return s.pool != nil && s.locked() == "" }
	page := func(label string, key fyne.KeyName, to section) action {
		return action{label: label, key: key, run: func() { w.openSection(to) }, enabled: hasData}
	}
	look := func(label string, t kit.Theme) action {
		return action{label: label, run: func() { w.setTheme(t) }, checked: func() bool { return w.app.Settings().Theme() == t }}
	}
	controls, notifying := w.pages.pool.controls, func() bool { return w.app.Preferences().BoolWithFallback(notifyPreference, true) }

	m.main = fyne.NewMainMenu(
		build("File",
			action{label: "Connect…", key: fyne.KeyN, run: func() { w.showConnect(nil) }},
			action{label: "Disconnect and forget", run: w.disconnect, enabled: func(s *scene) bool { return len(s.chosen) == 1 && !s.replay }},
			line,
			action{label: "Open a recording…", key: fyne.KeyO, run: w.chooseRecording},
			action{label: "Start or stop recording…", key: fyne.KeyS, run: w.recorder.toggle, enabled: func(*scene) bool { return w.recorder.button.Visible() }},
			action{label: "Export the pool as CSV…", key: fyne.KeyE, run: w.exportCSV, enabled: hasPool},
			line,
			action{label: "Quit", key: fyne.KeyQ, run: w.app.Quit}),
		build("View",
			page("Overview", fyne.Key1, overviewSection), page("Process", fyne.Key2, processSection),
			page("Changes", fyne.Key3, changesSection), page("Alerts", fyne.Key4, alertsSection),
			action{label: "All instances", key: fyne.Key0, run: w.openFleet, enabled: func(s *scene) bool { return len(s.instances) > 1 }},
			line,
			action{label: "Find a pool", key: fyne.KeyF, run: w.findPool, enabled: hasData},
			action{label: "Next tab", key: fyne.KeyT, run: w.stepTab, enabled: hasPool},
			line,
			look("Light", kit.Light), look("Dark", kit.Dark), look("As the system", kit.System),
			action{label: "Switch light and dark", key: fyne.KeyD, run: w.toggleTheme},
			line,
			action{label: "Desktop notifications", checked: notifying, run: func() { w.app.Preferences().SetBool(notifyPreference, !notifying()) }}),
		build("Pool",
			action{label: "Resize", key: fyne.KeyR, run: func() { w.focusControl(controls.core) }, enabled: canChange},
			action{label: "Resize the queue", key: fyne.KeyU, run: func() { w.focusControl(controls.queue) }, enabled: canChange},
			action{label: "All settings…", key: fyne.KeyComma, run: w.showSettings, enabled: canChange},
			action{label: "Renew workers", key: fyne.KeyL, run: w.renew, enabled: canChange},
			line,
			action{label: "Try the advice for 5 min", key: fyne.KeyJ, run: func() { w.followAdvice(w.scene.pool, usualTrial) },
				enabled: func(s *scene) bool { return canChange(s) && hasFix(s.pool) }}),
		build("Help", action{label: "Keyboard and mouse", key: fyne.KeySlash, run: w.showHelp}),
	)
	w.win.SetMainMenu(m.main)
	return m
}

func (m *menu) update(s *scene) {
	changed := false
	for item, a := range m.actions {
		disabled, checked := a.enabled != nil && !a.enabled(s), a.checked != nil && a.checked()
		changed = changed || disabled != item.Disabled || checked != item.Checked
		item.Disabled, item.Checked = disabled, checked
	}
	if changed {
		m.main.Refresh()
	}
}

func (w *Window) setTheme(t kit.Theme) {
	w.app.Preferences().SetString(themePreference, string(t))
	w.app.Settings().SetTheme(t)
	w.refresh()
}

func (w *Window) toggleTheme() {
	if kit.IsDark() {
		w.setTheme(kit.Light)
	} else {
		w.setTheme(kit.Dark)
	}
}

func (w *Window) findPool() {
	w.openSection(overviewSection)
	w.win.Canvas().Focus(w.pages.overview.filter)
}
