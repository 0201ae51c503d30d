package gui

import (
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/agenttest"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestAnAdaptivePoolShowsItsLimitAndWhyItMoved(t *testing.T) {
	p := agenttest.Pool("orders", 0, 200, 10)
	p.Settings.Adaptive, p.Adaptive = true, protocol.Adaptive{Limit: 8, Settled: 8, Previous: 20, Reason: "saturated", Age: time.Minute}
	f := open(t, Options{}, app(t, "shop", p))
	f.shows("/ 8 auto")
	f.tap("orders")
	f.reads("limit", "8", "max", "200")
	f.shows("fell from 20 to 8")
	if _, top := all[*kit.Chart](f)[0].Plot.Extent(); top >= 200 {
		t.Errorf("the workers' scale goes to %v, which flattens the limit", top)
	}
}
