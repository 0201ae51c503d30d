package sender

import (
	"github.com/lifeguard-pools/lifeguard/gui/internal/intent"
	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// MuteAlerts implements [intent.Changer].
func (s *Sender) MuteAlerts(p *viewer.Pool) {
	f := s.newValueForm(protocol.FormatSetting(change.UsualMute), func(typed string) (intent.Change, error) {
		length, err := protocol.ParseDuration(typed)
		return intent.Change{Plan: change.Mute(p, length), Preview: len(p.Members) > 1}, err
	})
	f.show("Mute the alerts of "+p.Label, "Mute",
		settingRow("For how long", f.entry, "Such as 20 min, and up to 24 h."),
		kit.NewParagraph("New alerts are still listed, but reach no webhook and nobody's desktop. One that still fires when the mute ends is sent then.", kit.Small, 3))
}
