package view

import (
	"fmt"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Clock gives a time of day in this machine's zone.
func Clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

func age(d time.Duration) string { return protocol.FormatDuration(max(0, d).Round(time.Second)) }

func text[T any](title string, spare int, cell func(T) string) Column[T] {
	return Column[T]{Title: title, Spare: spare, Cell: func(row T) Span { return Plain.Of(cell(row)) }}
}

func prose[T any](title string, spare int, cell func(T) string) Column[T] {
	c := text(title, spare, cell)
	c.Cut = true
	return c
}

func figure[T any](title string, spare int, cell func(T) string) Column[T] {
	c := text(title, spare, cell)
	c.Right = true
	return c
}

func whole[T any, N int | uint64](title string, spare int, cell func(T) N) Column[T] {
	return figure(title, spare, func(row T) string { return fmt.Sprint(cell(row)) })
}

// trouble is a column of figures that should be 0.
func trouble[T any](c Column[T]) Column[T] {
	cell := c.Cell
	c.Cell = func(row T) Span {
		span := cell(row)
		if span.Text != "0" && span.Text != protocol.Unknown {
			span.Tone = Warning
		}
		return span
	}
	return c
}

func rate(f viewer.Figures, perSecond float64) string {
	if !f.Known {
		return protocol.Unknown
	}
	return protocol.FormatNumber(perSecond)
}

func duration(known bool, d time.Duration) string {
	if !known {
		return protocol.Unknown
	}
	return protocol.FormatDuration(d)
}

func p99(p viewer.Percentiles) string { return duration(p.Known, p.P99) }

func verdict(v protocol.Verdict) Span {
	switch {
	case v == "":
		return Faint.Of(protocol.Unknown)
	case viewer.Severity(v) == 0:
		return Good.Of(string(v))
	}
	return Bad.Of(string(v))
}

// A load is what the tables of pools, instances and moments have in common.
type load struct {
	active, workers, queued int
	viewer.Sizes
	viewer.Figures
}

func loadColumns[T any](of func(T) load) []Column[T] {
	return []Column[T]{
		whole("ACTIVE", 0, func(r T) int { return of(r).active }),
		whole("WORKERS", 7, func(r T) int { return of(r).workers }),
		whole("CORE", 6, func(r T) int { return of(r).Core }),
		whole("MAX", 0, func(r T) int { return of(r).Max }),
		figure("QUEUE", 0, func(r T) string {
			l := of(r)
			if l.Capacity == protocol.Unbounded {
				return fmt.Sprintf("%d/∞", l.queued)
			}
			return fmt.Sprintf("%d/%d", l.queued, l.Capacity)
		}),
		figure("IN/S", 9, func(r T) string { f := of(r).Figures; return rate(f, f.Arrived) }),
		figure("OK/S", 0, func(r T) string { f := of(r).Figures; return rate(f, f.Succeeded) }),
		trouble(figure("FAIL/S", 3, func(r T) string { f := of(r).Figures; return rate(f, f.Failed) })),
		trouble(figure("SHED/S", 2, func(r T) string { f := of(r).Figures; return rate(f, f.Rejected+f.Dropped()) })),
		figure("WAIT P99", 1, func(r T) string { return p99(of(r).Wait) }),
		figure("RUN P99", 5, func(r T) string { return p99(of(r).Run) }),
	}
}
