package gui

import (
	"runtime"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
)

// An action is a menu item. Its key works with Ctrl, or Cmd on a Mac. The zero
// action is a line between items.
type action struct {
	label   string
	key     fyne.KeyName
	run     func()
	enabled func() bool // nil: always
	checked func() bool
}

func (a action) isEnabled() bool { return a.enabled == nil || a.enabled() }

type actionGroup struct {
	title   string
	actions []action
}

// The menu holds the shortcuts, since only a menu's work while an entry has
// the keyboard.
type menu struct {
	main    *fyne.MainMenu
	groups  []actionGroup
	actions map[*fyne.MenuItem]action
}

func newMenu(dialogs *kit.Dialogs, groups []actionGroup) *menu {
	m := &menu{main: fyne.NewMainMenu(), groups: groups, actions: map[*fyne.MenuItem]action{}}
	for _, group := range groups {
		built := fyne.NewMenu(group.title)
		for _, a := range group.actions {
			item := &fyne.MenuItem{Label: a.label, IsSeparator: a.label == "", IsQuit: a.key == fyne.KeyQ}
			item.Action = func() {
				// Fyne runs the shortcuts of disabled items too, and behind dialogs.
				if a.isEnabled() && (!dialogs.Covering() || item.IsQuit) {
					a.run()
				}
			}
			if a.key != "" {
				item.Shortcut = &desktop.CustomShortcut{KeyName: a.key, Modifier: fyne.KeyModifierShortcutDefault}
			}
			m.actions[item], built.Items = a, append(built.Items, item)
		}
		m.main.Items = append(m.main.Items, built)
	}
	return m
}

func (m *menu) update() {
	changed := false
	for item, a := range m.actions {
		disabled, checked := !a.isEnabled(), a.checked != nil && a.checked()
		changed = changed || disabled != item.Disabled || checked != item.Checked
		item.Disabled, item.Checked = disabled, checked
	}
	if changed {
		m.main.Refresh()
	}
}

// showHelp lists the shortcuts.
func (m *menu) showHelp(dialogs *kit.Dialogs) {
	prefix := "Ctrl+"
	if runtime.GOOS == "darwin" {
		prefix = "Cmd+"
	}
	row := func(keys, what string) fyne.CanvasObject {
		return kit.Row(10, kit.Fixed(92, kit.NewText(keys, kit.Strong)), kit.Grow(kit.NewText(what, kit.Body.In(kit.Muted))))
	}
	heading := func(text string) fyne.CanvasObject { return kit.Inset(5, 0, 0, 0, kit.NewText(text, kit.Caption)) }
	var shortcuts []fyne.CanvasObject
	for _, group := range m.groups {
		for _, a := range group.actions {
			if a.key != "" {
				shortcuts = append(shortcuts, row(prefix+string(a.key), a.label))
			}
		}
	}
	// The first column is as long as the smallest window has room for.
	const mostRows = 20
	others := append(slices.Clone(shortcuts[min(mostRows, len(shortcuts)):]),
		row("Up, Down", "Previous or next pool"), row("PgUp, PgDn", "Previous or next instance"),
		row("Left, Right", "Back or forward in time"), row("+, -", "Zoom the charts"), row("Space", "Pause, or play a recording"),
		row("Tab", "Next button, table or entry"), row("Enter", "Press it, or apply what you typed"), row("Esc", "Cancel, or go to the overview"),
		heading("IN A TABLE"), row("Up, Down", "Rows; above them, titles to sort by"), row("Left, Right", "The row's buttons"),
		heading("ON A CHART"), row("Wheel, drag", "Zoom, scroll"), row("Double-click", "Back to the present"))
	d := dialogs.Show("Keyboard and mouse", 700, kit.Split(20,
		kit.Grow(kit.Column(2, shortcuts[:min(mostRows, len(shortcuts))]...)), kit.Grow(kit.Column(2, others...))))
	d.Dismiss.Set("Close", nil, true)
	d.Settle()
}
