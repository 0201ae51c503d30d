package view

import (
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

// ranked is a column that does not sort as its texts do.
func ranked[T any](title string, spare int, cell func(T) say.Cell) Column[T] {
	c := text(title, spare, func(row T) string { return cell(row).Text })
	c.By = cell
	return c
}

func figure[T any](title string, spare int, cell func(T) say.Cell) Column[T] {
	c := ranked(title, spare, cell)
	c.Right = true
	return c
}

// trouble is a column of figures that should be 0.
func trouble[T any](c Column[T]) Column[T] {
	cell := c.Cell
	c.Cell = func(row T) Styled {
		part := cell(row)
		if part.Tone == Plain && c.By(row).Value > 0 {
			part.Tone = Warning
		}
		return part
	}
	return c
}

// loadColumns are what the tables of pools, instances and moments have in
// common. However narrow the sheet, tasks that fail or are shed stay in sight.
func loadColumns[T any](load func(T) viewer.Load) []Column[T] {
	column := func(title string, spare int, cell func(say.LoadRow) say.Cell) Column[T] {
		c := figure(title, spare, func(row T) say.Cell { return cell(say.Load(load(row))) })
		c.Cell = func(row T) Styled {
			if load(row).Stale {
				return Faint.Of(c.By(row).Text)
			}
			return Plain.Of(c.By(row).Text)
		}
		return c
	}
	return []Column[T]{
		column("ACTIVE", 0, func(r say.LoadRow) say.Cell {
			if r.Waiting != "" {
				return r.Active.With("+" + r.Waiting)
			}
			return r.Active
		}),
		column("WORKERS", 7, func(r say.LoadRow) say.Cell { return r.Workers }),
		column("CORE", 6, func(r say.LoadRow) say.Cell { return r.Core }),
		column("MAX", 0, func(r say.LoadRow) say.Cell { return r.Seats }),
		column("QUEUE", 0, func(r say.LoadRow) say.Cell { return r.Queued.With("/" + r.Capacity.Text) }),
		column("IN/S", 9, func(r say.LoadRow) say.Cell { return r.Arrived }),
		column("OK/S", 0, func(r say.LoadRow) say.Cell { return r.Done }),
		trouble(column("FAIL/S", 0, func(r say.LoadRow) say.Cell { return r.Failed })),
		trouble(column("SHED/S", 0, func(r say.LoadRow) say.Cell { return r.Lost })),
		column("WAIT P99", 1, func(r say.LoadRow) say.Cell { return r.Wait }),
		column("RUN P99", 5, func(r say.LoadRow) say.Cell { return r.Run }),
	}
}

func statusColumn[T any](status func(T) say.Status) Column[T] {
	return Column[T]{Title: "VERDICT", Cell: func(row T) Styled { return Status(status(row)) }, By: func(row T) say.Cell { return status(row).Cell() }}
}
