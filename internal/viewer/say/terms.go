package say

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Terms are the words for the parts of a kind of pool.
type Terms struct {
	Workers     string // as a heading
	Busy, Alive string // of those
	Queue       string // as a heading
	Tasks       string // what is in it
	Queued      string // of those
}

// TermsOf gives a kind that it does not know the words for a pool of workers.
func TermsOf(kind protocol.Kind) Terms {
	switch kind {
	case "sql", "pgxpool":
		return Terms{"Connections", "in use", "open", "Waiting for a connection", "callers", "waiting"}
	case "semaphore":
		return Terms{"Permits", "held", "alive", "Waiting for a permit", "callers", "waiting"}
	}
	return Terms{"Workers", "busy", "alive", "Queue", "tasks", "queued"}
}

// Sizes gives those of some settings that p has: "core 2, max 4".
func Sizes(p *protocol.Pool, keys ...protocol.SettingKey) string {
	var parts []string
	for _, key := range keys {
		if s, _ := key.Setting(); p.Has(s) {
			parts = append(parts, s.Word+" "+s.Format(p.Settings))
		}
	}
	return cmp.Or(joined(", ", parts...), "no size")
}

// Lacking says what a source cannot do, where a pool's controls would be. It is
// empty for a pool of Lifeguard's own.
func Lacking(p *protocol.Pool) string {
	if p.Kind == "" {
		return ""
	}
	var lacks []string
	add := func(has bool, what string) {
		if !has {
			lacks = append(lacks, what)
		}
	}
	add(len(p.Lacks.Settings) == 0, "other settings")
	add(!slices.Contains(p.Lacks.Settings, protocol.SettingPaused), "pause")
	add(p.Supports(protocol.OpRenew), "renewal")
	add(p.Supports(protocol.OpWorkers), "stacks")
	add(p.Reports(protocol.FigureTasks), "task names")
	if lacks == nil {
		return ""
	}
	return sourceName(p.Kind) + " has no " + human.List(lacks, "or") + "."
}

func sourceName(kind protocol.Kind) string {
	return "This " + Shortened(protocol.OneLine(string(kind)), 24) + " source"
}

// Unreported stands in for figures that a source does not have.
func Unreported(kind protocol.Kind) string {
	return sourceName(kind) + " does not report it."
}
