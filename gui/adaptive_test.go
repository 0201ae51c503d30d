package gui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestAnAdaptivePoolShowsItsLimitAndWhyItMoved(t *testing.T) {
	p := agenttest.Pool("orders", 0, 200, 10)
	p.Settings.Adaptive, p.Adaptive = true, protocol.Adaptive{Limit: 20, Settled: 8, Previous: 20, Reason: "saturated", Age: time.Minute}
	f := open(t, Options{}, app(t, "shop", p))
	f.shows("/ 20 auto")
	f.tap("orders")
	f.reads("limit", "20", "max", "200")
	f.shows("fell from 20 to 8", "It is trying 20.")
	if _, top := all[*kit.Chart](f)[0].Plot.Extent(); top >= 200 {
		t.Errorf("the workers' scale goes to %v, which flattens the limit", top)
	}
}

func TestALimitAndTheOldestWaitAreNotCutShort(t *testing.T) {
	p := agenttest.Pool("orders", 0, 200, 10)
	p.Active, p.Settings.Adaptive, p.Adaptive = 188, true, protocol.Adaptive{Limit: 188, Settled: 140, Previous: 100, Reason: "room", Age: 154 * time.Second}
	p.Queued, p.OldestQueued = 5, 497*time.Millisecond
	f := open(t, Options{}, app(t, "shop", p))
	drawn := func(end string) {
		t.Helper()
		f.until(end+" to be drawn", func() bool {
			return slices.ContainsFunc(all[*canvas.Text](f), func(l *canvas.Text) bool { return strings.HasSuffix(l.Text, end) })
		})
	}
	f.win.Resize(fyne.NewSize(leastWidth, leastHeight))
	drawn("188 / 188 auto")
	drawn("oldest 497 ms")
	f.tap("orders")
	drawn("188.")
}
