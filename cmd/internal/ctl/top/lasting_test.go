package top

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestKeysMakeALostChangeAgainAndMute(t *testing.T) {
	a := agenttest.Start(t, agenttest.Pool("orders", 2, 4, 10))
	m := watch(t, a)
	m.keyIn("A")
	wantOnScreen(t, m, "has lost no change")
	m.keyIn("r16\ry")
	a.Restart()
	agenttest.Eventually(t, "the change is offered again", func() bool {
		m.refresh()
		return len(viewer.Only(m.recent, viewer.Event.CanRepeat)) == 1
	})
	wantOnScreen(t, m, "max 16: lost in a restart (A makes it again)")
	m.keyIn("AyM20 min\ry")
	sent := changesSent(a)
	if len(sent) != 3 || sent[1].Patch.String() != "max 16" || sent[2].Op != protocol.OpMute || sent[2].Length != 20*time.Minute {
		t.Errorf("sent %+v", sent)
	}
}
