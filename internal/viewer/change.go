package viewer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// A Report says how a command went on each instance.
type Report struct {
	Command protocol.Command
	Results []Result
}

// A Result is how a command went on one instance.
type Result struct {
	Instance ID
	Label    string
	Old      protocol.Settings // as last seen before the command
	Reply    protocol.Reply
	Err      error // see [client.Conn.Do]
}

// Preview says what [Monitor.Apply] would do, and changes nothing. Each agent
// checks a change of settings, a keep or an undo itself.
func (m *Monitor) Preview(ctx context.Context, cmd protocol.Command, ids ...ID) Report {
	cmd.Preview = true
	return m.Apply(ctx, cmd, ids...)
}

// Apply sends a command to several instances at once, so that one that hangs
// delays no other. With no ids it goes to every instance that has the pool, and
// those that have never answered count as failed. Nothing is rolled back.
func (m *Monitor) Apply(ctx context.Context, cmd protocol.Command, ids ...ID) Report {
	report := Report{Command: cmd, Results: m.addressees(cmd.Pool, ids)}
	var sending sync.WaitGroup
	for i := range report.Results {
		r := &report.Results[i]
		if cmd.Preview && !cmd.Op.HasPreview() {
			r.Err = m.check(r.Instance, cmd.Pool)
			continue
		}
		sending.Go(func() { r.Reply, r.Err = m.Do(ctx, r.Instance, cmd) })
	}
	sending.Wait()
	return report
}

// RetryFailed sends r's command again to the instances where it failed, and
// returns r with their new results.
func (m *Monitor) RetryFailed(ctx context.Context, r Report) Report {
	failed := r.Failed()
	if len(failed) == 0 {
		return r
	}
	return r.Updated(m.Apply(ctx, r.Command, failed...))
}

// Updated returns r with the results of a retry on some of its instances.
func (r Report) Updated(retry Report) Report {
	r.Results = slices.Clone(r.Results)
	for _, again := range retry.Results {
		r.Results[slices.IndexFunc(r.Results, func(old Result) bool { return old.Instance == again.Instance })] = again
	}
	return r
}

func (m *Monitor) addressees(pool string, ids []ID) []Result {
	m.mu.Lock()
	defer m.mu.Unlock()
	var results []Result
	for _, in := range m.scopeLocked(ids) {
		r := Result{Instance: in.id, Label: in.label}
		p := poolIn(in.latest, pool, 0)
		if p != nil {
			r.Old = p.Settings
		}
		if len(ids) > 0 || !in.ended() && (p != nil || in.latest == nil) {
			results = append(results, r)
		}
	}
	for _, id := range ids {
		if m.findLocked(id) == nil {
			results = append(results, Result{Instance: id, Label: string(id)})
		}
	}
	return results
}

// check stands in for the agent in the preview of a command that has none.
func (m *Monitor) check(id ID, pool string) error {
	in, _ := m.Instance(id)
	switch {
	case in.Recorded:
		return ErrReplay
	case in.Status != Live:
		return client.ErrNotConnected
	case in.Hello.ViewOnly:
		return wire.Refuse(protocol.CodeViewOnly, "this token can only view")
	case poolIn(in.Frame, pool, 0) == nil:
		return wire.Refuse(protocol.CodeNotFound, "no pool is named %.80q", pool)
	}
	return nil
}

// String says what changed or why nothing did, without the instance's label.
func (r Result) String() string {
	if _, refused := errors.AsType[*protocol.Refusal](r.Err); refused {
		return "refused: " + protocol.OneLine(r.Err.Error())
	}
	text := "ok"
	switch e := r.Reply.Event; {
	case r.Err != nil:
		return protocol.OneLine(r.Err.Error())
	case e != nil:
		text = e.String()
	case r.Reply.Settings != nil:
		text = protocol.Diff(r.Old, *r.Reply.Settings).Describe(r.Old)
	}
	if r.Reply.Drops > 0 {
		text += "; drops " + human.Count(r.Reply.Drops, "queued task")
	}
	return text
}

// Failed returns the instances where the command failed or may have.
func (r Report) Failed() (ids []ID) {
	for _, result := range r.Results {
		if result.Err != nil {
			ids = append(ids, result.Instance)
		}
	}
	return ids
}

// Drops is the number of queued tasks that the command drops on all instances.
// Agents go ahead with that only if the command has Confirm set.
func (r Report) Drops() (n int) {
	for _, result := range r.Results {
		n += max(result.Reply.Drops, 0)
	}
	return n
}

// Err joins the failures. It is nil only if there are results and all are good.
func (r Report) Err() error {
	switch len(r.Results) {
	case 0:
		return wire.Refuse(protocol.CodeNotFound, "no running instance has a pool named %.80q", r.Command.Pool)
	case 1:
		return r.Results[0].Err
	}
	var errs []error
	for _, result := range r.Results {
		if result.Err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", result.Label, result.Err))
		}
	}
	return errors.Join(errs...)
}

// Summary gives the results in one line: "applied to 97 of 100 instances; 2
// refused, 1 not reached".
func (r Report) Summary() string {
	kinds := [...]string{"refused", "not reached", "with an unknown outcome"}
	var counts [len(kinds)]int
	for _, result := range r.Results {
		_, refused := errors.AsType[*protocol.Refusal](result.Err)
		switch {
		case refused:
			counts[0]++
		case errors.Is(result.Err, client.ErrOutcomeUnknown) && !r.Command.Preview:
			counts[2]++
		case result.Err != nil:
			counts[1]++
		}
	}
	text := "applied to"
	if r.Command.Preview {
		text = "would apply to"
	}
	text = fmt.Sprintf("%s %d of %s", text, len(r.Results)-len(r.Failed()), human.Count(len(r.Results), "instance"))
	var failures []string
	for i, n := range counts {
		if n > 0 {
			failures = append(failures, fmt.Sprintf("%d %s", n, kinds[i]))
		}
	}
	if failures != nil {
		text += "; " + strings.Join(failures, ", ")
	}
	return text
}
