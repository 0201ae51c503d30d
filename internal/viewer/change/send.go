package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// Preview says what Apply would do, and changes nothing.
func (p Plan) Preview(ctx context.Context, m *viewer.Monitor) Report {
	return Report{Plan: p, Preview: true, Results: send(ctx, m, p.steps, true)}
}

// Apply makes the change. Nothing is rolled back. Unless p is [Plan.Confirmed],
// an instance holds back a change that puts tasks at risk.
func (p Plan) Apply(ctx context.Context, m *viewer.Monitor) Report {
	return Report{Plan: p, Results: send(ctx, m, p.steps, false)}
}

// Proceed carries out a preview, or tries again where the change failed. It
// gives consent on just those instances whose results show a risk.
func (r Report) Proceed(ctx context.Context, m *viewer.Monitor) Report {
	var places []int
	var steps []step
	for i, result := range r.Results {
		if s := result.step; r.Preview || result.Err != nil {
			s.command.Confirm = s.command.Confirm || result.Risk() != ""
			places, steps = append(places, i), append(steps, s)
		}
	}
	r.Preview, r.Results = false, slices.Clone(r.Results)
	for i, result := range send(ctx, m, steps, false) {
		r.Results[places[i]] = result
	}
	return r
}

// send goes to all instances at once, so that one that hangs delays no other.
func send(ctx context.Context, m *viewer.Monitor, steps []step, preview bool) []Result {
	results := make([]Result, len(steps))
	var sending sync.WaitGroup
	for i, s := range steps {
		sending.Go(func() { results[i] = s.send(ctx, m, preview) })
	}
	sending.Wait()
	return results
}

func (s step) send(ctx context.Context, m *viewer.Monitor, preview bool) Result {
	r := Result{Instance: s.instance, Label: s.label, step: s, preview: preview}
	in, _ := m.Instance(s.instance)
	p := in.Pool(s.command.Pool)
	if p != nil {
		r.old = p.Settings
	}
	if r.Err = s.stillHolds(&in, p); r.Err != nil {
		if s.portable && !preview && in.Frame != nil {
			r.step.run = in.Hello.Run // now that the user has been told, a retry is for this run
		}
		return r
	}
	cmd := s.command
	if p != nil {
		if r.Err = viewer.TooOldFor(p, cmd); r.Err != nil {
			return r
		}
	}
	if cmd.Preview = preview; preview && !cmd.Op.Info().Preview {
		r.Err = check(&in, p, cmd)
		return r
	}
	warning := unspokenWarning(p, cmd.Patch.With(s.restores))
	if warning != "" && !preview && !cmd.Confirm && in.Controllable() {
		// The preview has the drops, and any refusal that would make the question idle.
		r = s.send(ctx, m, true)
		if r.preview = false; r.Err == nil {
			if r.Reply.Drops > 0 {
				warning += fmt.Sprintf(", and drop %d of those queued now", r.Reply.Drops)
			}
			r.Err, r.Reply.Settings = wire.Refuse(protocol.CodeUnconfirmed, "%s; confirm it to go ahead", warning), nil
		}
		return r
	}
	r.Reply, r.Err = m.Do(ctx, s.instance, cmd)
	r.Reply.Warning = cmp.Or(r.Reply.Warning, warning)
	if r.Err == nil && cmd.Op == protocol.OpKeep && !preview && p != nil {
		if _, tellsFate := p.Code(); !tellsFate {
			r.Reply.Fleeting = "its agent is too old to store changes"
		}
	}
	if r.Err == nil && s.thenCancel.OlderThan > 0 {
		r.cancelOverdue(ctx, m)
	}
	return r
}

// cancelOverdue is the second half of a cure. If it fails, it alone is retried.
func (r *Result) cancelOverdue(ctx context.Context, m *viewer.Monitor) {
	rest := step{instance: r.Instance, label: r.Label, app: r.step.app, run: r.step.run, command: cancelling(r.step.command.Pool, r.step.thenCancel)}
	second := rest.send(ctx, m, r.preview)
	switch {
	case second.Err == nil:
		r.Reply.Cancelled = second.Reply.Cancelled
	case r.preview:
		r.Err = second.Err
	default:
		r.step.thenCancel = protocol.Overdue{}
		r.Err = fmt.Errorf("%s, but cancelling the overdue tasks failed: %w", r.String(), second.Err)
		r.step, r.halfDone = rest, true
	}
}

// unspokenWarning is the one that an agent from before warnings would owe.
func unspokenWarning(p *protocol.Pool, patch protocol.Patch) string {
	if p == nil || p.Revision > 0 {
		return ""
	}
	return p.LossWarning(patch)
}

// stillHolds says why s no longer means what it did when it was made.
func (s step) stillHolds(in *viewer.Instance, p *protocol.Pool) error {
	switch {
	case in.Recorded:
		return viewer.ErrReplay
	case in.Frame == nil:
		return client.ErrNotConnected
	case s.app != "" && in.App != s.app:
		return wire.Refuse(protocol.CodeConflict, "it is %.80q, not %.80q, so nothing was sent", in.App, s.app)
	case s.run != "" && in.Hello.Run != s.run:
		return wire.Refuse(protocol.CodeConflict, "it has restarted since, so nothing was sent")
	case s.advisedAt == nil || p == nil:
		return nil
	}
	fix := s.command.Patch
	moved := protocol.Diff(*s.advisedAt, p.Settings).Within(fix)
	if !moved.IsZero() && fix.Apply(p.Settings) != p.Settings {
		return wire.Refuse(protocol.CodeConflict, "it was given %s since that advice, so nothing was sent", moved)
	}
	return nil
}

// check stands in for the agent in the preview of a command that has none.
func check(in *viewer.Instance, p *protocol.Pool, cmd protocol.Command) error {
	if err := in.Uncontrollable(); err != nil {
		return err
	}
	if p == nil {
		return wire.Refuse(protocol.CodeNotFound, "no pool is named %.80q", cmd.Pool)
	}
	return viewer.Unsupported(p, cmd.Op)
}
