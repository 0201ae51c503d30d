package viewer

import (
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A heat map's lowest row also holds all that is shorter than this.
	shortestHeat = time.Microsecond

	// Rows any finer would show the edges of the histograms' buckets as stripes.
	mostRowsPerDecade = 6

	// The faintest shade still shows, since one slow task in a million is worth seeing.
	faintestShade = 0.12
)

// A Heatmap shows how durations were spread over time. Its rows rise
// geometrically from one power of ten to another. With no durations it has none.
type Heatmap struct {
	Edges   []time.Duration `json:"edges"`   // row i holds durations from Edges[i] up to Edges[i+1]
	Columns []HeatColumn    `json:"columns"` // oldest first; nothing is known of the time between two that do not touch
	Peak    float64         `json:"peak"`    // the highest rate in any cell
}

// A HeatColumn is a stretch of time in a [Heatmap].
type HeatColumn struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Rates []float64 `json:"rates"` // tasks a second in each row, the shortest first
}

// Rows is the number of rows.
func (h *Heatmap) Rows() int { return max(0, len(h.Edges)-1) }

// Shade says how strongly to draw a cell's rate: 0 for none, and up to 1.
// It rises slowly, so that a band of a few tasks shows beside one of many.
func (h *Heatmap) Shade(rate float64) float64 {
	if rate <= 0 {
		return 0
	}
	return faintestShade + (1-faintestShade)*math.Sqrt(min(rate/h.Peak, 1))
}

// Shares returns each row's part of all the tasks in the map, from 0 to 1.
func (h *Heatmap) Shares() []float64 {
	shares, total := make([]float64, h.Rows()), math.SmallestNonzeroFloat64
	for _, c := range h.Columns {
		for row, rate := range c.Rates {
			tasks := rate * c.To.Sub(c.From).Seconds()
			shares[row], total = shares[row]+tasks, total+tasks
		}
	}
	for row := range shares {
		shares[row] /= total
	}
	return shares
}

// Heatmaps are a pool's, over the same columns. A task is in Wait when it
// starts or expires, and in Run when it ends, however it does.
type Heatmaps struct {
	Wait Heatmap `json:"wait"`
	Run  Heatmap `json:"run"`

	Points []Point `json:"-"` // one for each column
}

// Heatmaps returns a pool's, with a column for each point of its [Monitor.Series].
// Each has up to mostRows rows, but at least one for each power of ten.
func (m *Monitor) Heatmaps(pool string, r Range, mostRows int, ids ...ID) Heatmaps {
	m.mu.Lock()
	defer m.mu.Unlock()
	var waits, runs heatGrid
	points := m.seriesLocked(pool, r, ids, func(t *tally, seconds float64) {
		waits.add(t.times[:1], seconds)
		runs.add(t.times[1:], seconds)
	})
	return Heatmaps{waits.heatmap(points, mostRows), runs.heatmap(points, mostRows), points}
}

// A heatGrid holds the buckets in use, until it is known which rows they need.
type heatGrid struct {
	cells   []heatCell
	columns int
}

type heatCell struct {
	column, bucket int32
	rate           float64
}

func (g *heatGrid) add(histograms []buckets, seconds float64) {
	for i := range histograms {
		h := histograms[i].view()
		for j, n := range h.Counts {
			if n > 0 {
				g.cells = append(g.cells, heatCell{int32(g.columns), int32(h.First + j), float64(n) / seconds})
			}
		}
	}
	g.columns++
}

// decadesOf says how many powers of ten each bucket lies above shortestHeat.
var decadesOf = func() (all [protocol.MaxBucket + 1]float64) {
	for bucket := range all {
		all[bucket] = math.Log10(float64(max(protocol.BucketMiddle(bucket), shortestHeat)) / float64(shortestHeat))
	}
	return all
}()

func (g *heatGrid) heatmap(points []Point, mostRows int) Heatmap {
	h := Heatmap{Edges: []time.Duration{}, Columns: make([]HeatColumn, len(points))}
	var lowest, perDecade int
	if len(g.cells) > 0 {
		byBucket := func(a, b heatCell) int { return int(a.bucket - b.bucket) }
		lowest = int(decadesOf[slices.MinFunc(g.cells, byBucket).bucket])
		decades := int(decadesOf[slices.MaxFunc(g.cells, byBucket).bucket]) + 1 - lowest
		perDecade = min(max(mostRows/decades, 1), mostRowsPerDecade)
		for edge := range decades*perDecade + 1 {
			h.Edges = append(h.Edges, time.Duration(math.Round(float64(shortestHeat)*math.Pow(10, float64(lowest)+float64(edge)/float64(perDecade)))))
		}
	}
	rows := h.Rows()
	rates := make([]float64, len(points)*rows)
	for i := range points {
		h.Columns[i] = HeatColumn{points[i].From, points[i].Time, rates[i*rows : (i+1)*rows]}
	}
	for _, c := range g.cells {
		rate := &h.Columns[c.column].Rates[int((decadesOf[c.bucket]-float64(lowest))*float64(perDecade))]
		*rate += c.rate
		h.Peak = max(h.Peak, *rate)
	}
	return h
}
