package viewer

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// WriteCSV writes a pool's series with a header row. Times are UTC, and
// durations are seconds. What is unknown, or unbounded, is an empty cell.
func WriteCSV(w io.Writer, pool string, points []Point) error {
	out, columns := csv.NewWriter(w), csvColumns(asText(pool))
	row := make([]string, len(columns))
	for i, c := range columns {
		row[i] = c.name
	}
	_ = out.Write(row) // out.Error has it
	for p := range points {
		for i, c := range columns {
			row[i] = c.cell(&points[p])
		}
		_ = out.Write(row)
	}
	out.Flush()
	return out.Error()
}

// asText keeps a spreadsheet from taking a name for a formula, also one that
// splits cells at semicolons.
func asText(name string) string {
	parts := strings.Split(protocol.OneLine(name), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝＋－＠") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

type csvColumn struct {
	name string
	cell func(*Point) string
}

// leadingOutcomes have fixed places among the columns, for readers that go by
// position. Other outcomes, and settings beyond the sizes, come last.
var leadingOutcomes = []protocol.Figure{"succeeded", "failed", "interrupted", "rejected", "expired", "discarded", "cancelled", "abandoned", "callerRan"}

func csvColumns(pool string) []csvColumn {
	var leading, trailing []csvColumn
	for _, o := range outcomes {
		c := rateColumn(o.Name, o.Key, func(p *Point) float64 { return p.Of(o.Key) })
		if slices.Contains(leadingOutcomes, o.Key) {
			leading = append(leading, c)
		} else {
			trailing = append(trailing, c)
		}
	}
	sizes := map[protocol.SettingKey]func(*Point) float64{
		protocol.SettingCore:  func(p *Point) float64 { return float64(p.Core) },
		protocol.SettingMax:   func(p *Point) float64 { return float64(p.Max) },
		protocol.SettingQueue: func(p *Point) float64 { return float64(p.Capacity) },
	}
	for _, s := range protocol.AllSettings() {
		if s.Column != "" && sizes[s.Key] == nil {
			trailing = append(trailing, settingColumn(s.Key, func(p *Point) float64 { return s.Number(p.settings) }))
		}
	}
	size := func(key protocol.SettingKey) csvColumn { return settingColumn(key, sizes[key]) }
	return slices.Concat([]csvColumn{
		{"time", func(p *Point) string { return p.Time.UTC().Format("2006-01-02T15:04:05.000Z") }},
		{"pool", func(*Point) string { return pool }},
		{"after_gap", func(p *Point) string { return strconv.FormatBool(p.Gap) }},
		{"instances", func(p *Point) string { return strconv.Itoa(p.Instances) }},
		gaugeColumn(protocol.FigureWorkers, func(p *Point) int { return p.Workers }),
		gaugeColumn(protocol.FigureActive, func(p *Point) int { return p.Active }),
		size(protocol.SettingCore), size(protocol.SettingMax),
		gaugeColumn(protocol.FigureQueued, func(p *Point) int { return p.Queued }),
		size(protocol.SettingQueue),
		rateColumn("arrived", protocol.FigureAccepted, func(p *Point) float64 { return p.Arrived }),
	}, leading,
		timeColumns("wait", func(p *Point) Percentiles { return p.Wait }),
		timeColumns("run", func(p *Point) Percentiles { return p.Run }),
		timeColumns("run_succeeded", func(p *Point) Percentiles { return p.RunSucceeded }),
		timeColumns("run_failed", func(p *Point) Percentiles { return p.RunFailed }),
		timeColumns("run_interrupted", func(p *Point) Percentiles { return p.RunInterrupted }),
		trailing,
		[]csvColumn{{"adaptive_limit", func(p *Point) string { return number(p.Limit > 0, float64(p.Limit), 0) }}})
}

func number(known bool, n float64, decimals int) string {
	if !known {
		return ""
	}
	return strconv.FormatFloat(n, 'f', decimals, 64)
}

func gaugeColumn(f protocol.Figure, value func(*Point) int) csvColumn {
	return csvColumn{string(f), func(p *Point) string { return number(p.Reports(f), float64(value(p)), 0) }}
}

func settingColumn(key protocol.SettingKey, value func(*Point) float64) csvColumn {
	s, _ := key.Setting()
	return csvColumn{s.Column, func(p *Point) string {
		bounded := value(p) < protocol.Unbounded
		return number(bounded && p.Reports(protocol.Figure(key)), value(p), -1)
	}}
}

func rateColumn(name string, f protocol.Figure, value func(*Point) float64) csvColumn {
	return csvColumn{name + "_per_second", func(p *Point) string { return number(p.Reports(f), value(p), 3) }}
}

func timeColumns(name string, of func(*Point) Percentiles) []csvColumn {
	column := func(suffix string, value func(Percentiles) time.Duration) csvColumn {
		return csvColumn{name + suffix + "_seconds", func(p *Point) string { return number(of(p).Known, value(of(p)).Seconds(), 9) }}
	}
	return []csvColumn{
		column("_p50", func(p Percentiles) time.Duration { return p.P50 }),
		column("_p95", func(p Percentiles) time.Duration { return p.P95 }),
		column("_p99", func(p Percentiles) time.Duration { return p.P99 }),
	}
}
