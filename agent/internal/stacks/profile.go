package stacks

import (
	"bytes"
	"context"
	"regexp"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A profile costs in step with the host's goroutines. The next one waits for
	// shortestRest, and for restFactor times what the last one took.
	shortestRest = 250 * time.Millisecond
	restFactor   = 20

	// patience is the longest wait for a new profile. Past it, the last one has to do.
	patience = 2 * time.Second

	// MaxCalls is how many of a stack's innermost calls are kept.
	MaxCalls = 64

	maxText    = 300 // bytes of a function's or a file's name
	workerRoot = "/pool.(*worker).run"
)

// A Profile holds the stack of each worker in the process.
type Profile map[workerID][]protocol.Call

type workerID struct{ pool, worker string }

// A Profiler takes profiles at a rate that does not hurt the host. It is safe
// for concurrent use.
type Profiler struct {
	// turn guards the fields below. It is a channel so that a wait for it can be given up.
	turn        chan struct{}
	latest      Profile
	taken, next time.Time
}

// NewProfiler returns a profiler that is ready for its first profile.
func NewProfiler() *Profiler { return &Profiler{turn: make(chan struct{}, 1)} }

// Since returns a profile that was taken after t, unless the wait for one would
// be too long. Those who ask at the same time share one.
func (p *Profiler) Since(ctx context.Context, t time.Time) (Profile, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	rest := time.Until(p.next)
	if p.taken.After(t) || rest > patience {
		return p.latest, nil
	}
	select {
	case <-time.After(rest):
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	var text bytes.Buffer
	start := time.Now()
	if err := pprof.Lookup("goroutine").WriteTo(&text, 1); err != nil {
		return nil, err
	}
	p.latest, p.taken = parse(text.String()), start
	p.next = time.Now().Add(max(shortestRest, restFactor*time.Since(start)))
	return p.latest, nil
}

var label = regexp.MustCompile(`("(?:[^"\\]|\\.)*"):("(?:[^"\\]|\\.)*")`)

// parse reads the text form of a profile, whose records look like this:
//
//	1 @ 0x47 0x4a
//	# labels: {"pool":"orders", "worker":"orders-3"}
//	#	0x47	main.send+0x12	/src/main.go:40
func parse(text string) Profile {
	profile := Profile{}
	parsed := map[string][]protocol.Call{} // most workers share a few stacks
	for record := range strings.SplitSeq(text, "\n\n") {
		_, record, _ = strings.Cut(record, "\n# labels: ")
		labels, lines, _ := strings.Cut(record, "\n")
		id := identify(labels)
		if id.worker == "" {
			continue
		}
		// Goroutines that a task starts have its worker's labels too. A very
		// deep stack is cut off before its root, and gets the benefit of the doubt.
		own := strings.Contains(lines, workerRoot+"+")
		if !own && (profile[id] != nil || strings.Count(lines, "\n") < MaxCalls) {
			continue
		}
		if parsed[lines] == nil {
			parsed[lines] = parseCalls(lines)
		}
		profile[id] = parsed[lines]
	}
	return profile
}

func identify(labels string) (id workerID) {
	for _, pair := range label.FindAllStringSubmatch(labels, -1) {
		key, _ := strconv.Unquote(pair[1])
		value, _ := strconv.Unquote(pair[2])
		switch key {
		case pool.PoolLabel:
			id.pool = strings.Clone(value) // or it would hold on to the whole text
		case pool.WorkerLabel:
			id.worker = strings.Clone(value)
		}
	}
	return id
}

func parseCalls(lines string) (calls []protocol.Call) {
	for line := range strings.SplitSeq(lines, "\n") {
		fields := strings.FieldsFunc(line, func(r rune) bool { return r == '\t' })
		if len(fields) != 4 || len(calls) == MaxCalls {
			continue
		}
		function, _ := cutLast(fields[2], "+")
		file, number := cutLast(fields[3], ":")
		n, _ := strconv.Atoi(number)
		calls = append(calls, protocol.Call{Func: keep(function), File: keep(file), Line: n})
	}
	return calls
}

func keep(text string) string { return strings.Clone(snapshot.Clip(text, maxText)) }

func cutLast(s, separator string) (before, after string) {
	if i := strings.LastIndex(s, separator); i >= 0 {
		return s[:i], s[i+len(separator):]
	}
	return s, ""
}
