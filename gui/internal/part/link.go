package part

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
)

// LinkButtons are what can be done about a link that is down.
type LinkButtons struct {
	Content  *fyne.Container
	edit     *kit.Button
	instance viewer.Instance
}

// NewLinkButtons returns the buttons, for no instance yet.
func NewLinkButtons(links intent.Links) *LinkButtons {
	b := new(LinkButtons)
	b.edit = kit.NewButton("", nil, func() { links.Edit(b.instance) })
	b.Content = kit.Row(6, b.edit,
		kit.NewButton("Retry now", nil, func() { links.Retry(b.instance.ID) }),
		kit.NewButton("Remove", nil, func() { links.Remove(b.instance.ID) }))
	return b
}

// Set says which instance the buttons are for.
func (b *LinkButtons) Set(in viewer.Instance) {
	b.instance = in
	kit.Show(b.edit, !in.Local)
	if in.NeedsToken {
		b.edit.Set("Enter token…", nil, true)
	} else {
		b.edit.Set("Edit connection…", nil, false)
	}
}
