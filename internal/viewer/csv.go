package viewer

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// WriteCSV writes a pool's series with a header row. Times are UTC, and
// durations are seconds. What is unknown, or unbounded, is an empty cell.
func WriteCSV(w io.Writer, pool string, points []Point) error {
	out := csv.NewWriter(w)
	var row []string
	Point{}.cells(func(name, _ string) { row = append(row, name) }, "")
	_ = out.Write(row) // out.Error has it
	pool = asText(pool)
	for _, p := range points {
		row = row[:0]
		p.cells(func(_, value string) { row = append(row, value) }, pool)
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

func (p Point) cells(cell func(name, value string), pool string) {
	count := func(name string, n int) { cell(name, strconv.Itoa(n)) }
	rate := func(name string, r float64) { cell(name+"_per_second", strconv.FormatFloat(r, 'f', 3, 64)) }
	times := func(name string, of Percentiles) {
		for i, d := range []time.Duration{of.P50, of.P95, of.P99} {
			value := ""
			if of.Known {
				value = strconv.FormatFloat(d.Seconds(), 'f', 9, 64)
			}
			cell(name+[]string{"_p50", "_p95", "_p99"}[i]+"_seconds", value)
		}
	}
	cell("time", p.Time.UTC().Format("2006-01-02T15:04:05.000Z"))
	cell("pool", pool)
	cell("after_gap", strconv.FormatBool(p.Gap))
	count("instances", p.Instances)
	count("workers", p.Workers)
	count("active", p.Active)
	count("core", p.Core)
	count("max", p.Max)
	count("queued", p.Queued)
	if p.Capacity == protocol.Unbounded {
		cell("capacity", "")
	} else {
		count("capacity", p.Capacity)
	}
	rate("arrived", p.Arrived)
	rate("succeeded", p.Succeeded)
	rate("failed", p.Failed)
	rate("interrupted", p.Interrupted)
	rate("rejected", p.Rejected)
	rate("expired", p.Expired)
	rate("discarded", p.Discarded)
	rate("cancelled", p.Cancelled)
	rate("abandoned", p.Abandoned)
	rate("caller_ran", p.CallerRan)
	times("wait", p.Wait)
	times("run", p.Run)
	times("run_succeeded", p.RunSucceeded)
	times("run_failed", p.RunFailed)
	times("run_interrupted", p.RunInterrupted)
}
