package overload

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var (
	table = flag.String("table", "", "print the scores of the contenders that match this regular expression")
	seed  = flag.Uint64("seed", 0, "add this to the seeds of the table")
)

// The controller's numbers were chosen on other seeds and sizes than these.
var sets = []Params{{201, .45, .7}, {202, 1.8, 1.3}, {203, .3, 1}, {204, 2, 2.5}, {205, 1.2, 1}}

// A trial is a scenario, with what the oracle made of it.
type trial struct {
	Scenario
	ceiling Result
}

// trials has a row for each scenario, with a trial for each set.
func trials(t *testing.T, scenarios func(Params) []Scenario) [][]trial {
	rows := make([][]trial, len(scenarios(sets[0])))
	for _, set := range sets {
		set.Seed += *seed
		for i, s := range scenarios(set) {
			rows[i] = append(rows[i], trial{s, Ceiling(t, s)})
		}
	}
	return rows
}

// TestTable is what `make bench` runs. It is a test because only a test can have a fake clock.
func TestTable(t *testing.T) {
	if *table == "" {
		t.Skip("it takes minutes; ask for it with -table .")
	}
	match, err := regexp.Compile("(?i)" + *table)
	must(t, err)
	eight := trials(t, Scenarios)
	printTable(t, "The eight scenarios", eight, 1, .95, match)
	printTable(t, "Four replicas on one dependency", eight, 4, .90, match)
	printTable(t, "Other scenarios", trials(t, Others), 1, .92, match)
}

// printTable also checks that the first contender, ours, reaches the goal.
func printTable(t *testing.T, title string, rows [][]trial, replicas int, goal float64, match *regexp.Regexp) {
	fmt.Printf("\n%s: successes as a percentage of the oracle's, the mean of %d sets\n\n| |", title, len(sets))
	for _, row := range rows {
		fmt.Printf(" %s |", row[0].Name)
	}
	fmt.Printf(" geometric mean | worst run | p99 over the oracle's |\n|---|%s\n", strings.Repeat("--:|", len(rows)+3))
	for i, c := range contenders {
		if !match.MatchString(c.name) {
			continue
		}
		var shares []float64
		var p99 float64
		fmt.Printf("| %s |", c.name)
		for _, row := range rows {
			var sum float64
			for _, trial := range row {
				r := Run(t, trial.Scenario, Replicas(replicas, c.make))
				share := float64(r.Good) / float64(trial.ceiling.Good)
				shares, sum, p99 = append(shares, share), sum+share, p99+float64(r.P99)/float64(trial.ceiling.P99)
			}
			fmt.Printf(" %.0f |", 100*sum/float64(len(row)))
		}
		mean, worst := Summary(shares)
		fmt.Printf(" %.1f | %.0f | %.2f |\n", 100*mean, 100*worst, p99/float64(len(shares)))
		if i == 0 && mean < goal {
			t.Errorf("%s: %s has %.3f of the ceiling, want %.2f", title, c.name, mean, goal)
		}
	}
}
