package main

import (
	"math"
	"strings"
	"testing"
)

func TestEveryCaseRunsToItsEnd(t *testing.T) {
	for _, table := range tables(200) {
		var out strings.Builder
		if err := table.print(&out, 1); err != nil {
			t.Fatal(err)
		}
		for _, r := range table.rows {
			if text := out.String(); !strings.Contains(text, r.name) || strings.Contains(text, "NaN") {
				t.Errorf("no figure for %q in%s", r.name, text)
			}
		}
	}
}

func TestLeadIsOverTheBestPeerAlone(t *testing.T) {
	r := row{entrants: []entrant{{role: ours}, {role: peer}, {role: peer}, {role: reference}}}
	if got := r.lead([]float64{50, 400, 200, 10}); got != 4 {
		t.Errorf("lead = %v, want 4", got)
	}
	r.entrants = r.entrants[:1]
	if got := r.lead([]float64{50}); !math.IsNaN(got) {
		t.Errorf("lead with no peer = %v, want NaN", got)
	}
}
