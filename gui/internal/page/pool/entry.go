package pool

import (
	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A sizeEntry shows a setting as it is, until the user types another value.
type sizeEntry struct {
	*kit.Entry
	setting protocol.Setting
	label   *kit.Text
	block   fyne.CanvasObject // is hidden if the pool has no such setting
	current string
}

func (e *sizeEntry) edited() bool { return e.Text != e.current }

func (e *sizeEntry) follow(p *viewer.Pool) {
	text := valueOf(e.setting, p)
	if !e.edited() && text != e.current {
		e.SetText(text)
	}
	e.current = text
	kit.Show(e.block, p.Has(e.setting))
	kit.Enable(e.Entry, p.Cannot(protocol.OpSet) == nil && p.CanSet(e.setting))
	e.label.Set(markLocked(e.setting.Word, p, e.setting))
}

func valueOf(s protocol.Setting, p *viewer.Pool) string {
	if !p.Has(s) {
		return human.Unknown
	}
	return s.Format(p.Settings)
}

func markLocked(text string, p *viewer.Pool, s protocol.Setting) string {
	if p.Has(s) && !p.CanSet(s) {
		return say.Dotted(text, "locked")
	}
	return text
}
