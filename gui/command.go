package gui

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

func (w *Window) toToast() *notice { return w.toast }

// send has the chosen instances carry out cmd; for several, after a preview.
// The answer goes to the outlet, and done, if set, is called on success.
func (w *Window) send(cmd protocol.Command, outlet func() *notice, done func()) {
	switch s := &w.scene; {
	case s.locked() != "":
		outlet().warn(s.locked())
		w.refresh()
	case s.fleet():
		w.showRollout(cmd, done)
	default:
		w.sendTo(s.chosen[0].ID, cmd, outlet, done)
	}
}

func (w *Window) sendTo(id viewer.ID, cmd protocol.Command, outlet func() *notice, done func()) {
	waiting := outlet()
	waiting.busy("Waiting for the agent…")
	w.refresh()
	w.spawn(func(ctx context.Context) func() {
		reply, err := w.live.Do(ctx, id, cmd)
		return func() {
			waiting.clear()
			refusal, _ := errors.AsType[*protocol.Refusal](err)
			switch {
			case refusal != nil && refusal.Code == protocol.CodeUnconfirmed:
				cmd.Confirm = true
				w.confirm(fmt.Sprintf("Drop %s?", protocol.FormatCount(reply.Drops, "queued task")),
					fmt.Sprintf("This change to %s drops tasks that are waiting now. They will not run, and the app is told of each.", cmd.Pool),
					"Drop and apply", func() { w.sendTo(id, cmd, outlet, done) })
			case err != nil:
				outlet().fail(failure(err))
			default:
				outlet().done(success(cmd, reply))
				if done != nil {
					done()
				}
			}
		}
	})
}

func failure(err error) string {
	if errors.Is(err, client.ErrOutcomeUnknown) {
		return sentence(err)
	}
	return "Not changed: " + err.Error()
}

func success(cmd protocol.Command, reply protocol.Reply) string {
	switch {
	case cmd.Op == protocol.OpKeep:
		return "The change to " + cmd.Pool + " is kept."
	case cmd.Op == protocol.OpRenew:
		return "Renewal of " + cmd.Pool + " has begun."
	case cmd.Op == protocol.OpCancel:
		return "The task's context is cancelled. It ends once it notices."
	case reply.Event == nil:
		return cmd.Pool + " already has these settings."
	case cmd.For > 0:
		return fmt.Sprintf("%s: %s, on trial for %s.", cmd.Pool, reply.Event, protocol.FormatDuration(cmd.For))
	default:
		return fmt.Sprintf("%s: %s.", cmd.Pool, reply.Event)
	}
}

// settleChanges keeps or undoes changes, each on the instance that has it.
func (w *Window) settleChanges(op protocol.Op, events []viewer.Event) {
	command := func(e viewer.Event) protocol.Command { return protocol.Command{Op: op, Pool: e.Pool, Change: e.ID} }
	if len(events) == 1 {
		w.sendTo(events[0].Instance, command(events[0]), w.toToast, nil)
		return
	}
	w.spawn(func(ctx context.Context) func() {
		report := viewer.Report{Command: command(events[0]), Results: make([]viewer.Result, len(events))}
		var all sync.WaitGroup
		for i, e := range events {
			all.Go(func() {
				reply, err := w.live.Do(ctx, e.Instance, command(e))
				report.Results[i] = viewer.Result{Instance: e.Instance, Label: e.Label, Reply: reply, Err: err}
			})
		}
		all.Wait()
		return func() {
			if err := report.Err(); err != nil {
				w.toast.fail(sentence(err))
			} else {
				w.toast.done(sentence(report.Summary()))
			}
		}
	})
}
