package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
)

// tell prints the course of an incident.
func (r *result) tell(out io.Writer) {
	fmt.Fprintf(out, "\n%s: %s\n", r.name, r.story)
	fmt.Fprintf(out, "  %d workers, a queue of %d, %d connections. Can be saved: %s.\n", r.sizes.workers, r.sizes.queue, r.sizes.connections, r.savable)
	for _, n := range r.timeline() {
		fmt.Fprintf(out, "  %5.1f s  %s\n", n.at.Seconds(), n.text)
	}
	fmt.Fprintf(out, "  Savable requests served, in %% for each %s from the onset:\n", human.Duration(harmStep))
	r.alone.chart(out, "left alone")
	r.tended.chart(out, "tended")
	tellIfLate(out, max(r.alone.late, r.tended.late))
	for _, miss := range r.misses() {
		fmt.Fprintf(out, "  MISS: %s.\n", miss)
	}
}

func tellIfLate(out io.Writer, late time.Duration) {
	if late > mostLateness {
		fmt.Fprintf(out, "  The machine was too busy to trust this: a request was sent %s late.\n", human.Duration(late))
	}
}

// timeline has each new verdict, and what was done and logged.
func (r *result) timeline() []note {
	n := &r.tended.newcomer
	notes := slices.Clone(n.notes)
	naming, named := r.naming()
	for i, s := range n.sightings {
		if i == 0 || s.pool != n.sightings[i-1].pool || !s.Since.Equal(n.sightings[i-1].Since) || named && s.at == naming.at {
			notes = append(notes, note{s.at, fmt.Sprintf("%s is %s. %s %s", s.pool, s.Verdict, s.Summary, s.Advice)})
		}
	}
	slices.SortStableFunc(notes, func(a, b note) int { return cmp.Compare(a.at, b.at) })
	return notes
}

func (r *run) chart(out io.Writer, title string) {
	fmt.Fprintf(out, "    %-10s", title)
	for at := time.Duration(0); at < runEnds; at += harmStep {
		c := r.count(at, at+harmStep)
		fmt.Fprintf(out, " %3d", 100*c.savableServed/max(c.savable, 1))
	}
	fmt.Fprintln(out)
}

// summarize prints a line for each incident, and returns how many have a miss.
func summarize(out io.Writer, results []result) (missed int) {
	fmt.Fprintf(out, "\nSuccesses a second, as the load generator counts them: before the onset, and from %s to %s after it.\n",
		human.Duration(curedBy), human.Duration(runEnds))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "INCIDENT\tVERDICT\tCULPRIT\tAFTER\tBEFORE\tLEFT ALONE\tTENDED\tSAVABLE\tBROUGHT BACK\tHARM\t")
	for _, r := range results {
		verdict, culprit, after, back, outcome := "-", "-", "-", "-", "ok"
		if s, named := r.naming(); named {
			verdict, culprit, after = string(s.Verdict), cmp.Or(r.culprit, "the queue"), fmt.Sprintf("%.1f s", s.at.Seconds())
		} else if seen := r.tended.newcomer.sightings; len(seen) > 0 {
			verdict, culprit, after = string(seen[0].Verdict), "not named", fmt.Sprintf("%.1f s", seen[0].at.Seconds())
		}
		if share, anyToSave := r.broughtBack(); anyToSave {
			back = fmt.Sprintf("%.0f%%", 100*share)
		}
		if len(r.misses()) > 0 {
			outcome = "MISS"
			missed++
		}
		tended, seconds := r.tended.count(curedBy, runEnds), (runEnds - curedBy).Seconds()
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%.0f\t%.0f\t%.0f\t%.0f\t%s\t%.0f s\t%s\n", r.name, verdict, culprit, after,
			float64(r.tended.count(-calm, 0).served)/calm.Seconds(), float64(r.alone.count(curedBy, runEnds).served)/seconds,
			float64(tended.served)/seconds, float64(tended.savable)/seconds, back, r.harm().Seconds(), outcome)
	}
	_ = table.Flush() // as with the lines above, nobody could be told
	return missed
}
