package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// The advice has to bring back this share of what the incident costs and a change could save.
	wantedShare = 0.9

	// An incident that costs less than this share of the savable requests leaves no change anything to save.
	leastCost = 0.05

	// Harm is looked for in steps of harmStep. A trial is undone after two bad
	// rounds of 2 s, which it may begin in the middle of; a queue then has to clear.
	harmStep, longestHarm = 2 * time.Second, 8 * time.Second

	// A step is harmed if it is short by this share, and by this many standard deviations.
	harmShare, harmDeviations = 0.05, 3

	// A generator that is later than this had too little CPU for the figures to be trusted.
	mostLateness = 500 * time.Millisecond
)

// A count is of the requests that were sent in some time.
type count struct {
	sent, served           int
	savable, savableServed int
}

func (r *run) count(from, until time.Duration) (c count) {
	for _, q := range r.requests {
		if q.at < from || q.at >= until {
			continue
		}
		c.sent++
		if q.served {
			c.served++
		}
		if !q.stream.doomed {
			c.savable++
			if q.served {
				c.savableServed++
			}
		}
	}
	return c
}

// broughtBack is the share of the savable requests that the shop left alone
// loses, and the tended one serves, once the cure is due.
func (r *result) broughtBack() (share float64, anyToSave bool) {
	alone, tended := r.alone.count(curedBy, runEnds), r.tended.count(curedBy, runEnds)
	cost := float64(alone.savable - alone.savableServed)
	if cost <= leastCost*float64(alone.savable) {
		return 0, false
	}
	return float64(tended.savableServed-alone.savableServed) / cost, true
}

// harm is the longest time for which the tended shop served fewer savable
// requests than the one left alone. A limit on a culprit is meant to cost the culprit.
func (r *result) harm() (longest time.Duration) {
	var current time.Duration
	for at := time.Duration(0); at < runEnds; at += harmStep {
		if current += harmStep; !worse(r.tended.count(at, at+harmStep), r.alone.count(at, at+harmStep)) {
			current = 0
		}
		longest = max(longest, current)
	}
	return longest
}

// worse allows for chance: under overload, two shops serve different ones of the same requests.
func worse(tended, alone count) bool {
	served := float64(alone.savableServed)
	deviation := math.Sqrt(2 * served * (1 - served/float64(max(alone.savable, 1))))
	return served-float64(tended.savableServed) > max(harmShare*served, harmDeviations*deviation)
}

// naming returns the first verdict after the onset that names the culprit.
func (r *result) naming() (sighting, bool) {
	sightings := r.tended.newcomer.sightings
	i := slices.IndexFunc(sightings, func(s sighting) bool { return s.at >= 0 && r.isNamedBy(s) })
	if i < 0 {
		return sighting{}, false
	}
	return sightings[i], true
}

// isNamedBy goes by the culprit that a verdict gives. One that gives none blames
// its own pool, and any task name in its summary.
func (in *incident) isNamedBy(s sighting) bool {
	switch {
	case in.culprit == "":
		return s.Verdict == in.verdict
	case s.Culprit != protocol.Culprit{}:
		return cmp.Or(s.Culprit.Name, s.Culprit.Pool) == in.culprit
	}
	return s.pool == in.culprit || strings.Contains(s.Summary, strconv.Quote(in.culprit))
}

// misses lists what is not as it should be.
func (r *result) misses() (misses []string) {
	miss := func(format string, args ...any) { misses = append(misses, fmt.Sprintf(format, args...)) }
	if r.how == followAdvice {
		misses = r.verdictMisses()
	}
	switch share, anyToSave := r.broughtBack(); {
	case !anyToSave && r.cure != nil:
		miss("the incident did not take hold, so this run shows nothing")
	case anyToSave && r.cure == nil:
		miss("a shop that was left alone lost requests that nothing was in the way of")
	case anyToSave && share < wantedShare:
		miss("%.0f%% of what can be saved was back after %s, not %.0f%%", 100*share, human.Duration(curedBy), 100*wantedShare)
	}
	if harm := r.harm(); harm > longestHarm {
		miss("for %s fewer requests succeeded than with no change", human.Duration(harm))
	}
	return misses
}

func (r *result) verdictMisses() (misses []string) {
	for _, n := range []*newcomer{&r.tended.newcomer, &r.alone.newcomer} {
		if len(n.sightings) > 0 && (n.sightings[0].at < 0 || r.isControl()) {
			misses = []string{fmt.Sprintf("a healthy shop was called %s", n.sightings[0].Verdict)}
		}
	}
	switch s, named := r.naming(); {
	case r.isControl():
		if r.tended.newcomer.alerts+r.alone.newcomer.alerts > 0 {
			misses = append(misses, "a healthy shop raised an alert")
		}
	case !named:
		misses = append(misses, "no verdict named "+r.culpritWords())
	case s.at > verdictDue:
		misses = append(misses, fmt.Sprintf("%s was named after %.1f s, not within %s", r.culpritWords(), s.at.Seconds(), human.Duration(verdictDue)))
	}
	return misses
}

func (in *incident) culpritWords() string {
	if in.culprit == "" {
		return string(in.verdict)
	}
	return fmt.Sprintf("%q", in.culprit)
}
