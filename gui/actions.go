package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/recording"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const themePreference = "theme"

// menus returns what the menu bar and its shortcuts do.
func (w *Window) menus() []actionGroup {
	now, controls := w.navigator.Scene, w.pages.pool.Controls
	hasData := func() bool { return now().HasData() }
	hasPool := func() bool { return now().Pool != nil }
	hasPools := func() bool { return len(now().Pools) > 0 }
	can := func(op protocol.Op) func() bool {
		return func() bool { return hasPool() && now().Pool.Cannot(op) == nil }
	}
	section := func(label string, key fyne.KeyName, to intent.Section) action {
		return action{label: label, key: key, run: func() { w.navigator.OpenSection(to) }, enabled: hasData}
	}
	look := func(label string, t kit.Theme) action {
		return action{label: label, run: func() { w.setTheme(t) }, checked: func() bool { return w.app.Settings().Theme() == t }}
	}
	// control opens the pool's controls, and then works one.
	control := func(label string, key fyne.KeyName, op protocol.Op, work func()) action {
		return action{label: label, key: key, enabled: can(op), run: func() {
			meant := now().Subject()
			w.pages.pool.Unfold()
			if w.navigator.OpenTab(now().At.Pool, intent.Charts); hasPool() && now().Subject() == meant {
				work()
			}
		}}
	}
	return []actionGroup{
		{"File", []action{
			{label: "Connect…", key: fyne.KeyN, run: w.links.Add},
			{label: "Disconnect and forget", run: func() { w.links.Remove(now().At.Instance) }, enabled: func() bool { return len(now().Chosen) == 1 && !now().Replay }},
			{},
			{label: "Open a recording…", key: fyne.KeyO, run: w.chooseRecording},
			{label: "Start or stop recording…", key: fyne.KeyS, run: w.recorder.Toggle, enabled: w.recorder.Button.Visible},
			{},
			{label: "Save a report…", key: fyne.KeyP, run: func() { recording.SaveReport(w.desk(), now()) }, enabled: hasPools},
			{label: "Copy the verdict", key: fyne.KeyK, run: w.copyVerdicts, enabled: hasPools},
			{label: "Export the pool as CSV…", key: fyne.KeyE, run: func() { recording.ExportCSV(w.desk(), now()) }, enabled: hasPool},
			{},
			{label: "Quit", key: fyne.KeyQ, run: w.app.Quit},
		}},
		{"View", []action{
			section("Overview", fyne.Key1, intent.Overview), section("Map", fyne.KeyG, intent.Map), section("Process", fyne.Key2, intent.Process),
			section("Changes", fyne.Key3, intent.Changes), section("Alerts", fyne.Key4, intent.Alerts),
			{label: "All instances", key: fyne.Key0, run: w.navigator.OpenFleet, enabled: func() bool { return len(now().Instances) > 1 }},
			{},
			{label: "Find a pool", key: fyne.KeyF, run: w.findPool, enabled: hasData},
			{label: "Next tab", key: fyne.KeyT, run: w.navigator.StepTab, enabled: hasPool},
			{},
			look("Light", kit.Light), look("Dark", kit.Dark), look("As the system", kit.System),
			{label: "Switch light and dark", key: fyne.KeyD, run: w.switchTheme},
			{},
			{label: "Desktop notifications", run: w.notifier.toggle, checked: w.notifier.isOn},
		}},
		{"Pool", []action{
			control("Resize", fyne.KeyR, protocol.OpSet, func() { w.focus(controls.WorkersEntry()) }),
			control("Resize the queue", fyne.KeyU, protocol.OpSet, func() { w.focus(controls.QueueEntry()) }),
			control("All settings…", fyne.KeyComma, protocol.OpSet, controls.EditSettings),
			control("Renew workers", fyne.KeyL, protocol.OpRenew, controls.Renew),
			control("Pause or resume", "", protocol.OpSet, controls.TogglePause),
			{label: "Mute its alerts…", run: func() { w.sender.MuteAlerts(now().Pool) }, enabled: can(protocol.OpMute)},
			{label: "Compare with the code…", run: func() { w.sender.ShowDrift(say.Drifts([]viewer.Pool{*now().Pool}, now().Events())) }, enabled: hasPool},
			{},
			{label: "Try the advice for " + human.Duration(change.UsualTrial), key: fyne.KeyJ, run: w.tryAdvice, enabled: func() bool {
				return hasPool() && change.Advice(now().Pool).CanTry() && now().Pool.CannotFollow() == nil
			}},
		}},
		{"Help", []action{{label: "Keyboard and mouse", key: fyne.KeySlash, run: func() { w.menu.showHelp(w.dialogs) }}}},
	}
}

func (w *Window) focus(e *kit.Entry) {
	if !e.Disabled() {
		w.win.Canvas().Focus(e)
	}
}

func (w *Window) findPool() {
	w.navigator.OpenSection(intent.Overview)
	w.focus(w.pages.overview.Filter)
}

// tryAdvice follows the advice on show. Advice that is out of sight is previewed.
func (w *Window) tryAdvice() {
	if s := w.navigator.Scene(); s.Tab() == intent.Charts {
		w.pages.pool.TryAdvice()
	} else {
		w.sender.Change(intent.Change{Plan: change.Advice(s.Pool).For(change.UsualTrial), Preview: true})
	}
}

func (w *Window) setTheme(t kit.Theme) {
	w.app.Preferences().SetString(themePreference, string(t))
	w.app.Settings().SetTheme(t)
	w.refresh()
}

func (w *Window) switchTheme() {
	if kit.IsDark() {
		w.setTheme(kit.Light)
	} else {
		w.setTheme(kit.Dark)
	}
}
