package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// vetInTurn refuses a plan that is not allowed or not confirmed, and otherwise
// says what it comes to. It leaves pl.to as the source would hold it. Futures
// are the settings that the pool may have once its trials end.
func (r request) vetInTurn(s *protocol.Pool, pl *plan, futures []protocol.Settings) (protocol.Reply, error) {
	if s.State == protocol.Terminated {
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "pool %q has shut down", s.Name)
	}
	if r.byAgent {
		return protocol.Reply{Settings: new(pl.to)}, nil
	}
	// A choice may be spelt in several ways, so only the source knows if it changes.
	held, invalid := r.pool.tunable.Check(pl.to)
	if invalid == nil {
		pl.to = held
	}
	patch := protocol.Diff(pl.from, pl.to)
	for _, setting := range patch.Settings() {
		if err := r.pool.allows(s, setting); err != nil {
			return protocol.Reply{}, err
		}
	}
	if pl.undoes == nil { // an undo goes back to what the pool has had
		if err := inRange(s, pl.to); err != nil {
			return protocol.Reply{}, err
		}
	}
	if invalid != nil {
		return protocol.Reply{}, wire.Refuse(protocol.CodeInvalid, "%.1000s", invalid)
	}

	reply := protocol.Reply{Warning: lossWarning(s, patch.With(pl.holds.From(pl.to)), futures)}
	if wait := pl.to.MaxQueueWait; r.pool.service != nil && wait > 0 && (pl.from.MaxQueueWait == 0 || wait < pl.from.MaxQueueWait) {
		reply.Drops = r.pool.service.QueuedLongerThan(wait)
	}
	if reply.Drops == 0 && reply.Warning == "" || r.Confirm || r.Preview {
		reply.Settings = new(pl.to)
		return reply, nil
	}
	var reasons []string
	if reply.Drops > 0 {
		reasons = append(reasons, fmt.Sprintf("%v would drop %d of the tasks queued in pool %q",
			protocol.Patch{MaxQueueWait: &pl.to.MaxQueueWait}, reply.Drops, s.Name))
	}
	if reply.Warning != "" {
		reasons = append(reasons, reply.Warning)
	}
	return reply, wire.Refuse(protocol.CodeUnconfirmed, "%s; confirm it to go ahead", strings.Join(reasons, "; "))
}

func (p *watched) allows(s *protocol.Pool, setting protocol.Setting) error {
	switch {
	case !s.Has(setting):
		return wire.Refuse(protocol.CodeInvalid, "pool %q has no %s setting", s.Name, setting.Word)
	case !s.CanSet(setting) && !slices.Contains(p.locked, setting.Key):
		return wire.Refuse(protocol.CodeLocked, "the %s setting of pool %q cannot be changed while it runs", setting.Word, s.Name)
	case !s.CanSet(setting):
		return wire.Refuse(protocol.CodeLocked, "the application has locked the %s setting of pool %q", setting.Word, s.Name)
	}
	return nil
}

// inRange refuses a size outside the pool's limits. It lets one come down from
// wherever the application has put it.
func inRange(s *protocol.Pool, to protocol.Settings) error {
	for _, setting := range protocol.Diff(s.Settings, to).Settings() {
		least, most, isSize := setting.Range(s.Limits)
		if !isSize {
			continue
		}
		size := setting.Number(to)
		takes := fmt.Sprintf("pool %q takes %d to %s", s.Name, least, protocol.FormatCapacity(most))
		switch asked := setting.Patch(to); {
		case size < 0:
			return wire.Refuse(protocol.CodeInvalid, "%v is negative: %s", asked, takes)
		case size < float64(least):
			return wire.Refuse(protocol.CodeInvalid, "%v is too low: %s", asked, takes)
		case size <= max(float64(most), setting.Number(s.Settings)) || most == protocol.Unbounded:
		case s.Ordered && setting.Kind == protocol.SizeSetting:
			return wire.Refuse(protocol.CodeInvalid, "%v is not possible: pool %q is ordered, so it has one worker", asked, s.Name)
		default:
			return wire.Refuse(protocol.CodeLimit, "%v is over the limit of %d: %s; the application sets that in the agent's Limits", asked, most, takes)
		}
	}
	return nil
}

// lossWarning also looks ahead: a change may be harmless only while a trial lasts.
func lossWarning(s *protocol.Pool, patch protocol.Patch, futures []protocol.Settings) string {
	if warning := s.LossWarning(patch); warning != "" {
		return warning
	}
	later := *s
	for _, later.Settings = range futures {
		if warning := later.LossWarning(patch); warning != "" {
			return "once a trial in force has ended, " + warning
		}
	}
	return ""
}
