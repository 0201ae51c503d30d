package sender

import (
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

const (
	driftLineHeight = 22
	mostDriftLines  = 17.5 // what the smallest window has room for; half a line shows that there are more
)

// A driftLine is a title, a setting or a line of Go.
type driftLine struct {
	title, code string
	setting     say.DriftRow
}

// ShowDrift implements [intent.Changer].
func (s *Sender) ShowDrift(blocks []say.DriftBlock) {
	var lines []driftLine
	var source []string
	for _, b := range blocks {
		lines = append(lines, driftLine{title: b.Title})
		for _, row := range b.Rows {
			lines = append(lines, driftLine{setting: row})
		}
		for line := range strings.Lines(b.Go) {
			lines = append(lines, driftLine{code: line})
		}
		if b.Go != "" {
			source = append(source, "// "+b.Title+"\n"+b.Go+"\n")
		}
	}
	table := kit.NewTable(kit.TableSpec[driftLine]{NewRow: newDriftLine, Height: kit.Even[driftLine](driftLineHeight)})
	answer := kit.NewNotice()
	copyAll := kit.NewPrimary("Copy the Go", func() {
		fyne.CurrentApp().Clipboard().SetContent(strings.Join(source, "\n"))
		answer.Done("It is on the clipboard.")
		s.Dialogs.Settle()
	})
	kit.Show(copyAll, source != nil)
	const padding = 8
	list := kit.Sized(1, min(float32(len(lines)), mostDriftLines)*driftLineHeight+2*padding, kit.Card(kit.Pad(1, padding, table)))
	d := s.Dialogs.Show("What differs from the code", 640, kit.Column(8, list, answer.Content), copyAll)
	d.Dismiss.Set("Close", nil, false)
	table.Set(lines, "")
	d.Settle()
}

func newDriftLine() (fyne.CanvasObject, func(driftLine)) {
	title, code := kit.NewText("", kit.Strong), kit.NewText("", kit.Code.In(kit.Muted))
	name, values := kit.NewText("", kit.Body.Name()), kit.NewText("", kit.Body.In(kit.Accent))
	return kit.Pad(12, 0, kit.Stack(kit.Row(0, kit.Grow(title)), kit.Row(0, kit.Grow(code)), kit.Row(12, kit.Fixed(200, name), kit.Grow(values)))), func(l driftLine) {
		title.Set(l.title)
		code.Set(l.code)
		name.Set(l.setting.Setting)
		values.Set(l.setting.Code + " → " + l.setting.Live)
		kit.Show(values, l.setting.Setting != "")
	}
}
