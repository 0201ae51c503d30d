package plot

import (
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Figure reads one value of a pool's point. Rates are a second, and times are in seconds.
type Figure func(*viewer.Point) (v float64, known bool)

// The figures that more than one set of charts draws.
var (
	Busy     Figure = func(p *viewer.Point) (float64, bool) { return float64(p.Active), p.Reports(protocol.FigureActive) }
	Queued   Figure = func(p *viewer.Point) (float64, bool) { return float64(p.Queued), p.Reports(protocol.FigureQueued) }
	Done     Figure = func(p *viewer.Point) (float64, bool) { return p.Succeeded, p.MeasuredAny(protocol.Success) }
	NotDone  Figure = func(p *viewer.Point) (float64, bool) { return p.NotDone(), p.MeasuredNotDone() }
	WaitP99  Figure = func(p *viewer.Point) (float64, bool) { return p.Wait.P99.Seconds(), p.Wait.Known }
	RunP99   Figure = func(p *viewer.Point) (float64, bool) { return p.Run.P99.Seconds(), p.Run.Known }
	Waits    Figure = func(p *viewer.Point) (float64, bool) { return p.Waits, p.Known }
	MeanWait Figure = func(p *viewer.Point) (float64, bool) { return p.MeanWait.Seconds(), p.Waits > 0 }
)

// OnlyCountsWaits reports whether p is a source whose charts have [Waits] and
// [MeanWait], for want of percentiles.
func OnlyCountsWaits(p *protocol.Pool) bool {
	return p.Reports(protocol.FigureWaits) && !p.Reports(protocol.FigureWait)
}
