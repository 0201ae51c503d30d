// Command bench times Lifeguard's pool beside the other Go pool libraries.
//
// Each round runs every contender once, in a rotating order, so that a change
// in the machine's speed falls on all alike. The tables give medians.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
)

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "run only the cases whose table and name match this regular expression")
	rounds := flag.Int("rounds", 7, "runs of each contender in each case")
	alone := flag.Bool("alone", false, "leave out the other contenders, to take a profile")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this file")
	flag.Parse()
	if err := run(*only, *rounds, *alone, *profile); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(only string, rounds int, alone bool, profile string) (err error) {
	match, err := regexp.Compile("(?i)" + only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if profile != "" {
		f, createErr := os.Create(profile)
		if createErr != nil {
			return createErr
		}
		defer func() { pprof.StopCPUProfile(); err = errors.Join(err, f.Close()) }()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
	}
	fmt.Printf("%s on %s/%s with %d cores; medians of %d rounds\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), rounds)
	fmt.Println("Our lead is the best peer's figure over ours. Columns in brackets are not pools, and do not count.")
	for _, t := range tables(1) {
		t.rows = slices.DeleteFunc(t.rows, func(r row) bool { return !match.MatchString(t.title + " " + r.name) })
		for i := range t.rows {
			t.rows[i].entrants = slices.DeleteFunc(t.rows[i].entrants, func(e entrant) bool { return alone && e.role != ours })
		}
		if err := t.print(os.Stdout, rounds); err != nil {
			return err
		}
	}
	return nil
}

// tables returns every case, with its number of tasks divided by shrink.
func tables(shrink int) []table {
	return []table{
		emptyTasks(shrink),
		features(50_000 / shrink),
		calls(48_000 / shrink),
		futures(50_000 / shrink),
		latency(5000 / shrink),
		realWork(shrink),
		timers(shrink),
		memory(1_000_000 / shrink),
		agentCost(shrink),
	}
}

// check ends the run on an error, since a figure with lost tasks means nothing.
func check(err error) {
	if err != nil {
		log.Fatal("bench: ", err)
	}
}
