package gui

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/gui/internal/part"
	"github.com/lifeguard-pools/lifeguard/gui/internal/scene"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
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

const (
	incidentHeight = 47
	mostIncidents  = 8.5 // what the smallest window has room for; half a row shows that there are more
)

// offer lets the user stage an incident, and opens its pool.
func (demo *Demo) offer(dialogs *kit.Dialogs, toast *kit.Notice, to *scene.Navigator) {
	var d *kit.Dialog
	var rows []fyne.CanvasObject
	for _, in := range demo.Incidents {
		status := part.Status(say.Verdict(protocol.Verdict(in.Name)))
		row := kit.NewTap(kit.Pad(10, 5, kit.Row(12, kit.NewGlyph(status.Shape, status.Tone, 16), kit.Grow(kit.Column(0,
			kit.Row(8, kit.NewText(in.Title, kit.Strong), kit.Grow(kit.NewText(in.Name+" in "+in.Pool, kit.Small.In(kit.Faint).Right()))),
			kit.NewParagraph(in.Description, kit.Small, 2),
		)))), 6, func() {
			d.Close()
			if err := demo.Stage(in.Name); err != nil {
				toast.Fail(say.Sentence(err.Error()))
			} else {
				toast.Done(in.Title + " is under way. The verdict follows within ten seconds.")
			}
			to.Want(in.Pool)
		})
		if in.Name == demo.Staged() {
			row.SetFill(kit.Tint(kit.Accent))
		}
		rows = append(rows, row)
	}
	calm := kit.NewButton("End the incident", nil, func() {
		d.Close()
		demo.Calm()
	})
	kit.Enable(calm, demo.Staged() != "")
	d = dialogs.Show("Stage an incident in the sample app", 720, kit.Fixed(min(float32(len(rows)), mostIncidents)*incidentHeight, kit.Scroll(kit.Column(2, rows...))), calm)
}
