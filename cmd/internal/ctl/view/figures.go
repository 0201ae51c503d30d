package view

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
)

func text[T any](title string, spare int, cell func(T) string) Column[T] {
	return Column[T]{Title: title, Spare: spare, Cell: func(row T) Styled { return Plain.Of(cell(row)) }}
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
	c.Cell = func(row T) Styled {
		part := cell(row)
		if part.Tone == Plain && part.Text != "0" && part.Text != human.Unknown {
			part.Tone = Warning
		}
		return part
	}
	return c
}

// loadColumns are what the tables of pools, instances and moments have in
// common. However narrow the sheet, tasks that fail or are shed stay in sight.
func loadColumns[T any](load func(T) viewer.Load) []Column[T] {
	column := func(title string, spare int, cell func(say.LoadRow) string) Column[T] {
		return Column[T]{Title: title, Spare: spare, Right: true, Cell: func(row T) Styled {
			l := load(row)
			if l.Stale {
				return Faint.Of(cell(say.Load(l)))
			}
			return Plain.Of(cell(say.Load(l)))
		}}
	}
	return []Column[T]{
		column("ACTIVE", 0, func(r say.LoadRow) string {
			if r.Waiting != "" {
				return r.Active + "+" + r.Waiting
			}
			return r.Active
		}),
		column("WORKERS", 7, func(r say.LoadRow) string { return r.Workers }),
		column("CORE", 6, func(r say.LoadRow) string { return r.Core }),
		column("MAX", 0, func(r say.LoadRow) string { return r.Seats }),
		column("QUEUE", 0, func(r say.LoadRow) string { return r.Queued + "/" + r.Capacity }),
		column("IN/S", 9, func(r say.LoadRow) string { return r.Arrived }),
		column("OK/S", 0, func(r say.LoadRow) string { return r.Done }),
		trouble(column("FAIL/S", 0, func(r say.LoadRow) string { return r.Failed })),
		trouble(column("SHED/S", 0, func(r say.LoadRow) string { return r.Lost })),
		column("WAIT P99", 1, func(r say.LoadRow) string { return r.Wait }),
		column("RUN P99", 5, func(r say.LoadRow) string { return r.Run }),
	}
}

func statusColumn[T any](status func(T) say.Status) Column[T] {
	return Column[T]{Title: "VERDICT", Cell: func(row T) Styled { return Status(status(row)) }}
}
