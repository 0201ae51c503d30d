package eventlog

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The bar is the line above the log: what is in force that the rows do not show, and the filter.
type bar struct {
	content             *fyne.Container
	filter              *kit.Entry
	note                *kit.Text
	drift, mute, unmute *kit.Tap
	muted               []*viewer.Pool // those that can be unmuted
}

func (p *Page) newBar() *bar {
	b := &bar{note: kit.NewText("", kit.Small), filter: kit.NewEntry("Filter", func() {})}
	b.filter.OnChanged = func(string) {
		kit.LetGo()
		p.Show(p.view)
		kit.Settle(p.Content)
	}
	b.drift = kit.NewLink("Show how…", func() { p.changer.ShowDrift(say.Drifts(p.pools(), p.view.Events())) })
	b.mute = kit.NewLink("Mute…", func() { p.changer.MuteAlerts(p.view.Pool) })
	b.unmute = kit.NewLink("Unmute", func() {
		for _, of := range b.muted {
			_, instances := of.Mutes()
			p.unmute(of, instances...)
		}
	})
	b.content = kit.Row(8, kit.Grow(kit.Row(4, kit.AtMost(900, b.note), b.drift, b.unmute)), b.mute, kit.Fixed(190, b.filter))
	return b
}

func (b *bar) show(kind Kind, pools []viewer.Pool) {
	var drifted, mutes string
	if kind != Alerts {
		drifted = say.Drifted(pools)
	}
	if kind != Changes {
		mutes = say.Mutes(pools)
	}
	b.note.SetOrHide(strings.TrimSpace(drifted + " " + mutes))
	b.muted = nil
	for i := range pools {
		if _, instances := pools[i].Mutes(); mutes != "" && instances != nil && canMute(&pools[i]) {
			b.muted = append(b.muted, &pools[i])
		}
	}
	kit.Show(b.drift, drifted != "")
	kit.Show(b.unmute, b.muted != nil)
	kit.Show(b.mute, kind == OfPool && b.muted == nil && canMute(&pools[0]))
}

// pools are those that the page is about.
func (p *Page) pools() []viewer.Pool {
	if p.kind == OfPool {
		return []viewer.Pool{*p.view.Pool}
	}
	return p.view.Pools
}

func canMute(p *viewer.Pool) bool { return p != nil && p.Cannot(protocol.OpMute) == nil }

func (p *Page) unmute(of *viewer.Pool, instances ...viewer.ID) {
	p.changer.Change(intent.Change{Plan: change.Mute(of, 0).Only(instances...)})
}

// poolOf returns the pool that an event is about, or nil if it is gone.
func (p *Page) poolOf(e *viewer.Event) *viewer.Pool {
	i := slices.IndexFunc(p.view.Pools, func(of viewer.Pool) bool { return of.Name == e.Pool && slices.Contains(of.Scope, e.Instance) })
	if i < 0 {
		return nil
	}
	return &p.view.Pools[i]
}
