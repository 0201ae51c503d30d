package part

import (
	"cmp"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// ByName sorts a column by its text. Empty ones go last.
func ByName[R any](name func(R) string) kit.Order[R] {
	return kit.Order[R]{
		Compare: func(a, b R) int { return viewer.CompareNames(name(a), name(b)) },
		Known:   func(row R) bool { return name(row) != "" },
	}
}

// ByFigure sorts a column by its value, the largest first. Unknown ones go last.
func ByFigure[R any, V cmp.Ordered](figure func(R) (value V, known bool)) kit.Order[R] {
	value := func(row R) V { v, _ := figure(row); return v }
	return kit.Order[R]{
		Compare: func(a, b R) int { return cmp.Compare(value(a), value(b)) },
		Known:   func(row R) bool { _, known := figure(row); return known },
		Falling: true,
	}
}

// ByStatus sorts a column of statuses, the worst first.
func ByStatus[R any](status func(R) say.Status) kit.Order[R] {
	return kit.Order[R]{Falling: true, Compare: func(a, b R) int {
		x, y := status(a), status(b)
		return cmp.Or(cmp.Compare(x.Level, y.Level), viewer.CompareNames(y.Word, x.Word))
	}}
}

// VitalOrders are those of [VitalCols].
func VitalOrders[R any](load func(R) viewer.Load) []kit.Order[R] {
	by := func(figure func(viewer.Load) (float64, bool)) kit.Order[R] {
		return ByFigure(func(row R) (float64, bool) { return figure(load(row)) })
	}
	return []kit.Order[R]{
		by(func(l viewer.Load) (float64, bool) { return float64(l.Active), l.Reports(protocol.FigureActive) }),
		by(func(l viewer.Load) (float64, bool) { return float64(l.Queued), l.Reports(protocol.FigureQueued) }),
		by(func(l viewer.Load) (float64, bool) { return l.Succeeded, l.MeasuredAny(protocol.Success) }),
		by(func(l viewer.Load) (float64, bool) { return l.NotDone(), l.MeasuredNotDone() }),
		by(func(l viewer.Load) (float64, bool) { return l.Wait.P99.Seconds(), l.Wait.Known }),
		by(func(l viewer.Load) (float64, bool) { return l.Run.P99.Seconds(), l.Run.Known }),
	}
}
