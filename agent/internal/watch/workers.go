package watch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/agent/internal/stacks"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// The most bytes of workers and stacks in a reply, and in the log.
	replySize   = 512 << 10
	captureSize = 64 << 10

	// Stacks are taken for the log at most once in captureGap for a pool. When
	// many pools fall ill together, they take turns captureRest apart.
	captureGap   = time.Minute
	captureRest  = 100 * time.Millisecond
	captureQueue = 16

	// A viewer waits this long for the profiler to be ready for new stacks.
	stacksPatience = 2 * time.Second
)

// A capture asks for the stacks of a pool that has turned unhealthy.
type capture struct {
	pool *watched
	at   time.Time
}

func (w *Watch) requestStacksLocked(p *watched, at time.Time) {
	if at.Sub(p.stacksTaken) < captureGap {
		return
	}
	select {
	case w.evidence <- capture{p, at}:
		p.stacksOwed, p.stacksTaken = false, at
	default: // asked again with the next sample
	}
}

func (w *Watch) captureUntilClosed() {
	profiler := stacks.NewProfiler() // of its own, so that viewers cannot use up its time
	for {
		select {
		case <-w.ctx.Done():
			return
		case c := <-w.evidence:
			w.guarded(func() { w.capture(profiler, c) })
		}
		select {
		case <-w.ctx.Done():
		case <-time.After(captureRest):
		}
	}
}

// capture waits as long as it takes for stacks from after the verdict, and logs
// them unless the pool recovered during that wait: they would be no evidence.
func (w *Watch) capture(profiler *stacks.Profiler, c capture) {
	profile, err := profiler.Since(w.ctx, c.at, math.MaxInt64)
	if err != nil {
		return
	}
	workers := w.group(profile, c.pool, captureSize)
	w.locked(func() {
		if !c.pool.removed && (c.pool.diagnosis.Verdict.Unhealthy() || workers.Taken.Sub(c.at) < time.Second) {
			w.announceLocked(c.pool, protocol.Event{Stacks: workers})
		}
	})
}

func (w *Watch) listWorkers(ctx context.Context, r request) (protocol.Reply, error) {
	profile, err := w.profiler.Since(ctx, time.Now(), stacksPatience)
	if err != nil {
		return protocol.Reply{}, err
	}
	return protocol.Reply{Workers: w.group(profile, r.pool, replySize)}, nil
}

func (w *Watch) group(profile stacks.Profile, p *watched, size int) *protocol.Workers {
	workers := profile.Group(p.service, size)
	workers.Taken = w.started.Add(workers.Taken.Sub(w.started)) // by the clock of frames and events
	return workers
}

func (w *Watch) renewInTurn(_ context.Context, r request) (reply protocol.Reply, err error) {
	p := r.pool
	if _, err := w.readInTurn(p); err != nil {
		return reply, err
	}
	if _, err := p.service.ContextStopping(); err != nil {
		return reply, err
	}
	after := snapshot.Figures(p.name, new(p.service.Stats()))
	w.locked(func() {
		p.renewals = renewals(&after)
		reply = w.logActLocked(p, r.Op, r.from, "")
	})
	return reply, nil
}

// renewals rises when a renewal begins, and not while it goes on.
func renewals(s *protocol.Pool) uint64 { return s.Renewed + uint64(s.RenewalPending) }

func (w *Watch) cancelInTurn(_ context.Context, r request) (reply protocol.Reply, err error) {
	p, id := r.pool, r.Task
	if id == 0 {
		return reply, wire.Refuse(protocol.CodeInvalid, "say which task to cancel; the list of workers has their IDs")
	}
	if _, err := w.readInTurn(p); err != nil {
		return reply, err
	}
	workers := p.service.Workers()
	i := slices.IndexFunc(workers, func(w pool.WorkerInfo) bool { return w.TaskID == id })
	if i < 0 || !p.service.CancelTask(id) {
		return reply, wire.Refuse(protocol.CodeNotFound, "pool %q is not running task %d; it may have ended", p.name, id)
	}
	task := fmt.Sprintf("task %d", id)
	if name := workers[i].Task; name != "" {
		task += " (" + snapshot.Name(name) + ")"
	}
	note := fmt.Sprintf("%s on %s, after %s", task, workers[i].Name, human.Duration(workers[i].Running))
	w.locked(func() { reply = w.logActLocked(p, r.Op, r.from, note) })
	return reply, nil
}

func (w *Watch) cancelTasksInTurn(_ context.Context, r request) (reply protocol.Reply, err error) {
	p, name := r.pool, r.Name
	if r.OlderThan < 0 {
		return reply, wire.Refuse(protocol.CodeInvalid, "no task has run for %v; give 0 to cancel them whatever their age", r.OlderThan)
	}
	s, err := w.readInTurn(p)
	if err == nil && !r.Exact {
		name, err = human.FindTask(name, s.TaskNames())
	}
	if err != nil {
		return reply, err
	}
	own := snapshot.OwnName(new(p.service.Stats()), name)
	if r.Preview {
		for _, worker := range p.service.Workers() {
			if worker.TaskID != 0 && worker.Task == own && worker.Running >= r.OlderThan {
				reply.Cancelled++
			}
		}
		return reply, nil
	}
	if n := p.service.CancelTasks(own, r.OlderThan); n > 0 {
		// It is logged as a cancel, which viewers of any release can put into words.
		w.locked(func() { reply = w.logActLocked(p, protocol.OpCancel, r.from, human.Tasks(n, name, r.OlderThan)) })
		reply.Cancelled = n
	}
	return reply, nil
}
