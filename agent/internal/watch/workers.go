package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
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
	for {
		select {
		case <-w.ctx.Done():
			return
		case c := <-w.evidence:
			w.guarded(func() {
				if workers, err := w.workers(w.ctx, c.pool, c.at, captureSize); err == nil {
					w.locked(func() { w.announceLocked(c.pool, protocol.Event{Stacks: workers}) })
				}
			})
		}
		select {
		case <-w.ctx.Done():
		case <-time.After(captureRest):
		}
	}
}

func (w *Watch) workers(ctx context.Context, p *watched, since time.Time, size int) (*protocol.Workers, error) {
	profile, err := w.profiler.Since(ctx, since)
	if err != nil {
		return nil, err
	}
	return profile.Group(p.name, snapshot.Workers(p.service), size), nil
}

func (w *Watch) renewLocked(p *watched, from string) (protocol.Reply, error) {
	w.currentLocked(p)
	if _, err := p.service.ContextStopping(); err != nil {
		return protocol.Reply{}, err
	}
	p.renewals = renewals(new(p.sample()))
	return w.actedLocked(p, protocol.OpRenew, from, ""), nil
}

// renewals rises when a renewal begins, and not while it goes on.
func renewals(s *protocol.Pool) uint64 { return s.Renewed + uint64(s.RenewalPending) }

func (w *Watch) cancelLocked(p *watched, id uint64, from string) (protocol.Reply, error) {
	if id == 0 {
		return protocol.Reply{}, protocol.Refuse(protocol.CodeInvalid, "say which task to cancel; the list of workers has their IDs")
	}
	workers := p.service.Workers()
	i := slices.IndexFunc(workers, func(w pool.WorkerInfo) bool { return w.TaskID == id })
	if i < 0 || !p.service.CancelTask(id) {
		return protocol.Reply{}, protocol.Refuse(protocol.CodeNotFound, "pool %q is not running task %d; it may have ended", p.name, id)
	}
	task := fmt.Sprintf("task %d", id)
	if name := workers[i].Task; name != "" {
		task += " (" + snapshot.Clip(name, protocol.MaxNameLength) + ")"
	}
	w.currentLocked(p)
	note := fmt.Sprintf("%s on %s, after %s", task, workers[i].Name, protocol.FormatDuration(workers[i].Running))
	return w.actedLocked(p, protocol.OpCancel, from, note), nil
}

// actedLocked logs something that was done to a pool and left its settings alone.
func (w *Watch) actedLocked(p *watched, op protocol.Op, from, note string) protocol.Reply {
	c := &protocol.Change{Op: op, From: from, Old: p.settings, New: p.settings, Status: protocol.Applied, Note: note}
	w.nudgeLocked()
	return protocol.Reply{Settings: new(p.settings), Event: new(w.announceLocked(p, protocol.Event{Change: c}))}
}
