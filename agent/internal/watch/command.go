package watch

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const maxReason = 4 << 10

// Do carries out a command from the viewer that from describes. Only OpWorkers
// can take long, and only it heeds ctx.
func (w *Watch) Do(ctx context.Context, cmd protocol.Command, from string) protocol.Reply {
	var (
		reply protocol.Reply
		err   error
	)
	if failure := guard.Run(func() { reply, err = w.do(ctx, cmd, from) }); failure != nil {
		w.report(failure)
		err = errors.New("the agent failed; see the application's log, and check the pool's settings")
	}
	reply.ID = cmd.ID
	if err != nil && !errors.As(err, &reply.Refusal) {
		reason := err.Error()
		if _, cause, ok := strings.Cut(reason, pool.ErrInvalidConfig.Error()+": "); ok {
			reason = cause // the viewer knows which pool it asked about
		}
		reply.Refusal = &protocol.Refusal{Code: protocol.CodeInvalid, Reason: snapshot.Clip(reason, maxReason)}
	}
	return reply
}

func (w *Watch) do(ctx context.Context, cmd protocol.Command, from string) (protocol.Reply, error) {
	if err := check(cmd); err != nil {
		return protocol.Reply{}, err
	}
	if cmd.Op == protocol.OpWorkers {
		p, err := w.meant(cmd.Pool)
		if err != nil {
			return protocol.Reply{}, err
		}
		workers, err := w.workers(ctx, p, time.Now(), replySize)
		return protocol.Reply{Workers: workers}, err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return protocol.Reply{}, ErrClosed
	}
	p, err := w.subject(cmd)
	if err != nil {
		return protocol.Reply{}, err
	}
	switch cmd.Op {
	case protocol.OpSet:
		return w.setLocked(p, cmd, from)
	case protocol.OpKeep:
		return w.keepLocked(p, cmd, from)
	case protocol.OpUndo:
		return w.undoLocked(p, cmd, from)
	case protocol.OpRenew:
		return w.renewLocked(p, from)
	default:
		return w.cancelLocked(p, cmd.Task, from)
	}
}

// check refuses an option that a command would otherwise ignore, since the
// sender counts on it to hold the command back.
func check(cmd protocol.Command) error {
	switch cmd.Op {
	case protocol.OpSet:
		return nil
	case protocol.OpUndo, protocol.OpKeep, protocol.OpRenew, protocol.OpWorkers, protocol.OpCancel:
	default:
		return protocol.Refuse(protocol.CodeInvalid, "%.40q is not a command; use set, keep, undo, renew, workers or cancel", cmd.Op)
	}
	switch {
	case cmd.For != 0:
		return protocol.Refuse(protocol.CodeInvalid, "%s cannot be a trial; only set can", cmd.Op)
	case cmd.Preview && !cmd.Op.HasPreview():
		return protocol.Refuse(protocol.CodeInvalid, "%s has no preview; only set, keep and undo have", cmd.Op)
	}
	return nil
}

// subject returns the pool that a command is about.
func (w *Watch) subject(cmd protocol.Command) (*watched, error) {
	if cmd.Op != protocol.OpKeep && cmd.Op != protocol.OpUndo {
		return w.meant(cmd.Pool)
	}
	for _, p := range *w.pools.Load() {
		if p.change(cmd.Change) == nil {
			continue
		}
		if cmd.Pool != "" {
			if named, err := w.meant(cmd.Pool); err != nil || named != p {
				return nil, protocol.Refuse(protocol.CodeNotFound, "change %d was made to pool %q, not to %.80q", cmd.Change, p.name, cmd.Pool)
			}
		}
		return p, nil
	}

	e, _ := w.feed.Lookup(cmd.Change)
	switch c := e.Change; {
	case c == nil:
		return nil, protocol.Refuse(protocol.CodeNotFound, "the log has no change %d", cmd.Change)
	case c.Op == protocol.OpRenew || c.Op == protocol.OpCancel:
		return nil, protocol.Refuse(protocol.CodeInvalid, "change %d (%v) set nothing that could be kept or undone", e.ID, c)
	case c.Status == protocol.Undone:
		return nil, protocol.Refuse(protocol.CodeConflict, "change %d (%v) is already undone: %s", e.ID, c, c.Note)
	case c.Status == protocol.Superseded:
		return nil, overtaken(e)
	}
	return nil, protocol.Refuse(protocol.CodeNotFound, "change %d is too old, or its pool %q was removed", e.ID, e.Pool)
}

func overtaken(e protocol.Event) error {
	return protocol.Refuse(protocol.CodeConflict, "change %d (%v) was overtaken by a later change, which stays", e.ID, e.Change)
}
