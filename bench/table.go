package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

type role int

const (
	ours      role = iota
	peer           // counts toward "best peer"
	reference      // shown, but not a pool
)

// An entrant measures one contender once. Lower is better.
type entrant struct {
	name    string
	role    role
	measure func() float64
}

type row struct {
	name     string
	entrants []entrant
}

type table struct {
	title   string
	rows    []row
	geomean bool
}

// medians returns each entrant's median over the rounds.
func (r row) medians(rounds int) []float64 {
	runs := make([][]float64, len(r.entrants))
	for round := range rounds {
		for turn := range r.entrants {
			i := (round + turn) % len(r.entrants)
			runtime.GC() // nobody pays for the garbage of the one before
			runs[i] = append(runs[i], r.entrants[i].measure())
		}
	}
	medians := make([]float64, len(runs))
	for i := range runs {
		medians[i] = quantile(runs[i], 0.5)
	}
	return medians
}

func quantile(values []float64, q float64) float64 {
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

// lead is the best peer's figure over ours, or NaN if there is no peer.
func (r row) lead(medians []float64) float64 {
	own, best := math.NaN(), math.NaN()
	for i, e := range r.entrants {
		switch {
		case e.role == ours:
			own = medians[i]
		case e.role == peer && (math.IsNaN(best) || medians[i] < best):
			best = medians[i]
		}
	}
	return best / own
}

func (t table) print(out io.Writer, rounds int) error {
	if len(t.rows) == 0 {
		return nil
	}
	var text strings.Builder
	for _, e := range t.rows[0].entrants {
		text.WriteString("\t" + e.name)
	}
	if slices.ContainsFunc(t.rows[0].entrants, func(e entrant) bool { return e.role == peer }) {
		text.WriteString("\tour lead")
	}
	text.WriteString("\t\n")
	var logSum float64
	for _, r := range t.rows {
		medians := r.medians(rounds)
		text.WriteString(r.name)
		for _, m := range medians {
			text.WriteString("\t" + figure(m))
		}
		if lead := r.lead(medians); !math.IsNaN(lead) {
			logSum += math.Log(lead)
			fmt.Fprintf(&text, "\t%.2fx", lead)
		}
		text.WriteString("\t\n")
	}
	if t.geomean && logSum != 0 {
		fmt.Fprintf(&text, "geometric mean%s\t%.2fx\t\n", strings.Repeat("\t", len(t.rows[0].entrants)), math.Exp(logSum/float64(len(t.rows))))
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	if _, err := fmt.Fprintf(w, "\n%s\n%s", t.title, text.String()); err != nil {
		return err
	}
	return w.Flush()
}

func figure(v float64) string {
	if math.Abs(v) < 10 {
		return fmt.Sprintf("%.3f", v)
	}
	return fmt.Sprintf("%.0f", v)
}
