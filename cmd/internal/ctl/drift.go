package ctl

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lifeguard-pools/lifeguard/cmd/internal/ctl/view"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

type driftJSON struct {
	Pool string `json:"pool"`
	App  string `json:"app,omitempty"`
	*viewer.Drift
	Differs protocol.Patch `json:"differs,omitzero"`
	Go      string         `json:"go,omitempty"`
	Unknown []string       `json:"unknown,omitempty"` // instances that do not say
}

func (o *options) drift() *cobra.Command {
	return o.reading(&cobra.Command{
		Use:   "drift [POOL]",
		Short: "Show the settings that differ from the code",
		Long: `Show each live setting that differs from what the application's code gave it,
and the Go that would make it the code's own.`,
		Example: `  lifeguardctl drift
  lifeguardctl drift orders --all --json`,
		Args: arguments(0, 1), ValidArgsFunction: o.completePool,
		RunE: o.run(needs{history: noHistory, brief: true}, func(_ context.Context, s *session, args []string) error {
			pools, err := s.pools(args)
			if err != nil {
				return err
			}
			asJSON, events := []driftJSON{}, s.Events("")
			for i := range pools {
				p := &pools[i]
				drifts, unknown := p.Drifts(events)
				for _, d := range drifts {
					asJSON = append(asJSON, driftJSON{Pool: p.Name, App: p.Key.App, Drift: &d, Differs: protocol.Diff(d.Code, d.Live), Go: say.GoCode(p, d)})
				}
				if unknown != nil {
					asJSON = append(asJSON, driftJSON{Pool: p.Name, App: p.Key.App, Unknown: unknown})
				}
			}
			return show(s, asJSON, func(sheet *view.Sheet) { writeDrifts(sheet, say.Drifts(pools, events)) })
		}),
	})
}

func writeDrifts(sheet *view.Sheet, blocks []say.DriftBlock) {
	column := func(title string, tone view.Tone, cell func(say.DriftRow) string) view.Column[say.DriftRow] {
		return view.Column[say.DriftRow]{Title: title, Cell: func(r say.DriftRow) view.Styled { return tone.Of(cell(r)) }}
	}
	for _, b := range blocks {
		sheet.Gap()
		if sheet.Text(view.Strong.Of(b.Title)); b.Rows == nil {
			continue
		}
		sheet.Table(view.NewTable(b.Rows,
			column("SETTING", view.Plain, func(r say.DriftRow) string { return r.Setting }),
			column("CODE", view.Plain, func(r say.DriftRow) string { return r.Code }),
			column("LIVE", view.Accent, func(r say.DriftRow) string { return r.Live })))
		sheet.Gap()
		for line := range strings.Lines(b.Go) { // not cut to the width, since it is for pasting
			sheet.Lines = append(sheet.Lines, protocol.OneLine(strings.TrimSuffix(line, "\n")))
		}
	}
}
