package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Demo is a sample app in which the window can stage incidents. None of its
// functions may block.
type Demo struct {
	Incidents []Incident
	Stage     func(name string) error
	Staged    func() string // the name of the incident under way, or ""
	Calm      func()
}

// An Incident is something that can go wrong in a [Demo].
type Incident struct {
	Name        string // the verdict that it gets
	Title       string
	Description string
	Pool        string // where it shows
}

func (w *Window) showIncidents() {
	var m *modal
	var rows []fyne.CanvasObject
	for _, in := range w.demo.Incidents {
		st := verdictStatus(protocol.Verdict(in.Name))
		row := kit.NewTap(kit.Pad(10, 7, kit.Row(12, kit.NewGlyph(st.shape, st.tone, 16), kit.Grow(kit.Column(0,
			kit.Row(8, kit.NewText(in.Title, kit.Strong), kit.Grow(kit.NewText(in.Name+" in "+in.Pool, kit.Small.In(kit.Faint).Right()))),
			kit.NewParagraph(in.Description, kit.Small, 2),
		)))), 6, func() {
			m.close()
			w.stage(in)
		})
		if in.Name == w.demo.Staged() {
			row.SetFill(kit.Tint(kit.Accent))
		}
		rows = append(rows, row)
	}
	calm := kit.NewButton("End the incident", nil, func() {
		m.close()
		w.demo.Calm()
	})
	kit.Enable(calm, w.demo.Staged() != "")
	m = w.showModal("Stage an incident in the sample app", 660, kit.Column(2, rows...), calm)
}

func (w *Window) stage(in Incident) {
	w.toast.done(in.Title + " is under way. The verdict follows within ten seconds.")
	w.openTab(in.Pool, chartsTab)
	w.report(w.demo.Stage(in.Name))
}
