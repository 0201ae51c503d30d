package agenttest

import (
	"slices"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Script decides what becomes of a command. It must not call the mock.
type Script func(protocol.Command) Answer

// An Answer is what the mock does with a command. With the zero Answer it obeys.
type Answer struct {
	Reply  *protocol.Reply // send this, with the command's ID, and change nothing
	Silent bool            // do nothing
	Drop   bool            // cut the link
}

// Refuse refuses every command for a reason.
func Refuse(reason string) Script {
	return func(protocol.Command) Answer {
		return Answer{Reply: &protocol.Reply{Refusal: &protocol.Refusal{Code: protocol.CodeInvalid, Reason: reason}}}
	}
}

// Silent is the script that never answers.
func Silent(protocol.Command) Answer { return Answer{Silent: true} }

// Drop is the script that cuts the link at each command.
func Drop(protocol.Command) Answer { return Answer{Drop: true} }

// Script sets how commands are answered. With nil, the mock applies and logs
// OpSet and OpRenew, and answers the rest with an empty success.
func (a *Agent) Script(s Script) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.script = s
}

// Commands returns the commands that have arrived.
func (a *Agent) Commands() []protocol.Command {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.commands)
}

// answer reports whether the link stays up.
func (a *Agent) answer(ws *websocket.Conn, cmd protocol.Command, viewOnly bool) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.commands = append(a.commands, cmd)
	var answer Answer
	if a.script != nil {
		answer = a.script(cmd)
	}
	var reply protocol.Reply
	switch {
	case answer.Drop || answer.Silent:
		return !answer.Drop
	case answer.Reply != nil:
		reply = *answer.Reply
	case cmd.Op == protocol.OpWorkers:
		reply.Workers = &protocol.Workers{}
	case viewOnly:
		reply.Refusal = &protocol.Refusal{Code: protocol.CodeViewOnly, Reason: "this token can only view"}
	case cmd.Op == protocol.OpSet || cmd.Op == protocol.OpRenew:
		reply = a.obeyLocked(cmd)
	}
	reply.ID = cmd.ID
	a.send(ws, protocol.Message{Reply: &reply})
	return true
}

func (a *Agent) obeyLocked(cmd protocol.Command) protocol.Reply {
	pools := a.newestLocked().Pools
	i := slices.IndexFunc(pools, func(p protocol.Pool) bool { return p.Name == cmd.Pool })
	if i < 0 {
		return protocol.Reply{Refusal: &protocol.Refusal{Code: protocol.CodeNotFound, Reason: "no such pool"}}
	}
	change := protocol.Change{Op: cmd.Op, From: cmd.By, Old: pools[i].Settings, New: cmd.Patch.Apply(pools[i].Settings), Status: protocol.Applied}
	if change.New.MaxWorkers < change.New.CoreWorkers {
		return protocol.Reply{Refusal: &protocol.Refusal{Code: protocol.CodeInvalid, Reason: "MaxWorkers is below CoreWorkers"}}
	}
	if cmd.Preview {
		return protocol.Reply{Settings: &change.New}
	}
	if cmd.For > 0 {
		change.Status, change.Until = protocol.OnTrial, a.newestLocked().Time.Add(cmd.For)
	}
	event := a.emitLocked(protocol.Event{Pool: cmd.Pool, Change: &change})
	a.stepLocked(func(f *protocol.Frame) {
		f.Pools[i].Settings = change.New
		if cmd.Op == protocol.OpRenew {
			f.Pools[i].RenewalPending = f.Pools[i].Workers
		}
	})
	return protocol.Reply{Settings: &change.New, Event: &event}
}
