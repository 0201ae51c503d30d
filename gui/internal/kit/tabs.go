package kit

import (
	"fyne.io/fyne/v2"
)

// Tabs is a strip of choices, of which one is current. Tab stops at that one,
// and Left and Right choose another.
type Tabs struct {
	*fyne.Container
	taps  []*Tap
	texts []*Text
}

// NewTabs returns tabs that report a click to choose. Add their Container to
// a layout.
func NewTabs(labels []string, choose func(int)) *Tabs {
	t := new(Tabs)
	var items []fyne.CanvasObject
	for i, label := range labels {
		text := NewText(label, Style{Size: 12, Font: Strong.Font, Tone: Muted})
		tap := NewTap(Pad(9, 5, text), 6, func() { choose(i) })
		tap.sideways = func(by int) { t.step(i, by) }
		t.taps, t.texts, items = append(t.taps, tap), append(t.texts, text), append(items, tap)
	}
	t.Container = Row(2, items...)
	return t
}

func (t *Tabs) step(from, by int) {
	for i := from + by; i >= 0 && i < len(t.taps); i += by {
		if tap := t.taps[i]; tap.Visible() {
			c := canvasOf(t.taps[from])
			tap.action()
			tap.Enable()
			c.Focus(tap)
			return
		}
	}
}

// Select highlights one tab, or none if there is no such tab.
func (t *Tabs) Select(current int) {
	for i, tap := range t.taps {
		fill, ink := Clear, Muted
		if i == current {
			fill, ink = Tint(Accent), Accent
		}
		tap.SetFill(fill)
		Enable(tap, i == current || current < 0)
		t.texts[i].SetTone(ink)
	}
}

// SetLabel renames a tab. An empty label hides it.
func (t *Tabs) SetLabel(i int, label string) {
	t.texts[i].Set(label)
	Show(t.taps[i], label != "")
}
