package watch

import (
	"context"
	"errors"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const maxReason = 4 << 10

// A request is a command with its pool and its sender.
type request struct {
	protocol.Command
	pool    *watched
	from    string
	byAgent bool // it ends a trial, which no lock, limit or warning holds back
}

// A handler carries out one of the commands in protocol's table. If the table
// says that the command changes anything, it runs in the source's turn, unless it
// is the agent's own.
type handler struct {
	run       func(*Watch, context.Context, request) (protocol.Reply, error)
	needsPool bool // as opposed to any source that can be tuned
	agentsOwn bool // it leaves the source alone, so it suits any, even one that does not answer
}

var handlers = map[protocol.Op]handler{
	protocol.OpSet:         {run: (*Watch).setInTurn},
	protocol.OpKeep:        {run: (*Watch).keepInTurn},
	protocol.OpUndo:        {run: (*Watch).undoInTurn},
	protocol.OpRenew:       {run: (*Watch).renewInTurn, needsPool: true},
	protocol.OpCancel:      {run: (*Watch).cancelInTurn, needsPool: true},
	protocol.OpCancelTasks: {run: (*Watch).cancelTasksInTurn, needsPool: true},
	protocol.OpWorkers:     {run: (*Watch).listWorkers, needsPool: true},
	protocol.OpMute:        {run: (*Watch).mute, agentsOwn: true},
	protocol.OpUnmute:      {run: (*Watch).unmute, agentsOwn: true},
}

// Do carries out a command from the viewer that from describes. Only OpWorkers
// heeds ctx: a change goes ahead though its sender has left.
func (w *Watch) Do(ctx context.Context, cmd protocol.Command, from string) protocol.Reply {
	var (
		reply protocol.Reply
		err   error
	)
	if failure := guard.Run(func() { reply, err = w.do(ctx, cmd, from) }); failure != nil {
		err = failure
	}
	if _, ok := errors.AsType[*guard.Panic](err); ok {
		w.report(err)
		err = errors.New("the command failed; see the application's log, and check the pool's settings")
	}
	reply.ID = cmd.ID
	if err != nil && !errors.As(err, &reply.Refusal) {
		reply.Refusal = &protocol.Refusal{Code: protocol.CodeInvalid, Reason: snapshot.Clip(err.Error(), maxReason)}
	}
	return reply
}

func (w *Watch) do(ctx context.Context, cmd protocol.Command, from string) (protocol.Reply, error) {
	if err := cmd.Check(); err != nil {
		return protocol.Reply{}, err
	}
	p, err := w.subject(cmd)
	if err != nil {
		return protocol.Reply{}, err
	}
	h, r := handlers[cmd.Op], request{Command: cmd, pool: p, from: from}
	if !h.suits(p) {
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "the source of pool %q has no %s command", p.name, cmd.Op)
	}
	if !cmd.Op.Info().Changes || h.agentsOwn {
		return h.run(w, ctx, r)
	}
	return w.runInTurn(h, r)
}

// runInTurn waits for a handler up to changePatience, and not at all for a
// source that is known to need longer: the viewer's next command waits behind it.
func (w *Watch) runInTurn(h handler, r request) (protocol.Reply, error) {
	p := r.pool
	if delay := p.turn.Delay(); delay >= changePatience {
		return protocol.Reply{}, wire.Refuse(protocol.CodeConflict, "the source of pool %q has not answered for %s", p.name, human.Duration(delay))
	}
	ctx, cancel := context.WithTimeout(context.Background(), changePatience)
	defer cancel()
	replies := make(chan protocol.Reply, 1)
	err := guard.Wait(ctx, p.turn.Go(ctx, func() error {
		if err := w.stillServes(p); err != nil {
			return err
		}
		reply, err := h.run(w, ctx, r)
		if err == nil && reply.Event != nil {
			w.locked(func() { p.ledger.by, p.ledger.outdated = r.from, true })
			w.persistInTurn(p)
			w.locked(func() { w.tellFateLocked(p, &reply) })
		}
		replies <- reply
		return err
	}))
	switch {
	case err != nil && ctx.Err() != nil:
		return protocol.Reply{}, wire.Refuse(protocol.CodeConflict,
			"the source of pool %q has not answered for %s; if it had begun the change, the log will show that once it does",
			p.name, human.Duration(changePatience))
	case len(replies) == 0:
		return protocol.Reply{}, err
	}
	return <-replies, err
}

func (h handler) suits(p *watched) bool {
	return h.agentsOwn || p.service != nil || p.tunable != nil && !h.needsPool
}

func (w *Watch) stillServes(p *watched) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
		return ErrClosed
	case p.removed:
		return wire.Refuse(protocol.CodeNotFound, "pool %q was removed", p.name)
	}
	return nil
}

// subject returns the pool that a command is about.
func (w *Watch) subject(cmd protocol.Command) (*watched, error) {
	if !cmd.Op.Info().NamesChange {
		return w.meant(cmd.Pool)
	}
	var p *watched
	w.locked(func() {
		for _, candidate := range w.pools {
			if candidate.change(cmd.Change) != nil {
				p = candidate
			}
		}
	})
	if p == nil {
		return nil, w.whyGone(cmd.Change)
	}
	if cmd.Pool != "" {
		if named, err := w.meant(cmd.Pool); err != nil || named != p {
			return nil, wire.Refuse(protocol.CodeNotFound, "change %d was made to pool %q, not to %.80q", cmd.Change, p.name, cmd.Pool)
		}
	}
	return p, nil
}

// whyGone says why a change can be neither kept nor undone.
func (w *Watch) whyGone(id uint64) error {
	e, _ := w.feed.Lookup(id)
	switch c := e.Change; {
	case c == nil:
		return wire.Refuse(protocol.CodeNotFound, "the log has no change %d", id)
	case !c.Op.Info().Undoable:
		return wire.Refuse(protocol.CodeInvalid, "change %d (%v) set nothing that could be kept or undone", e.ID, c)
	case c.Status == protocol.Undone:
		return wire.Refuse(protocol.CodeConflict, "change %d (%v) is already undone: %s", e.ID, c, c.Note)
	case c.Status == protocol.Superseded:
		return overtaken(e)
	}
	return wire.Refuse(protocol.CodeNotFound, "change %d is too old, or its pool %q was removed", e.ID, e.Pool)
}

func overtaken(e protocol.Event) error {
	return wire.Refuse(protocol.CodeConflict, "change %d (%v) was overtaken by a later change, which stays", e.ID, e.Change)
}
