package viewer

import (
	"cmp"
	"slices"

	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Cannot says why no member can carry out a change now, or is nil if one can.
func (p *Pool) Cannot(op protocol.Op) (reason error) {
	for i := range p.Members {
		m := &p.Members[i]
		err := cmp.Or(m.uncontrollable, Unsupported(&m.Pool, op))
		if err == nil {
			return nil
		}
		if reason == nil || !m.Stale {
			reason = err
		}
	}
	return reason
}

// Unsupported says why a pool of its kind has no such command, or is nil if it has.
func Unsupported(p *protocol.Pool, op protocol.Op) error {
	switch {
	case p.Supports(op):
		return nil
	case !slices.Contains(p.Lacks.Ops, op):
		return tooOld(string(op) + " command")
	}
	return wire.Refuse(protocol.CodeInvalid, "a pool of the kind %.40q has no %s command", p.Kind, op)
}

// TooOldFor says why a pool's agent would not know what a command asks, or is nil if it would.
func TooOldFor(p *protocol.Pool, cmd protocol.Command) error {
	if !slices.Contains(p.Lacks.Ops, cmd.Op) && !p.Supports(cmd.Op) {
		return Unsupported(p, cmd.Op)
	}
	for _, s := range cmd.Patch.Settings() {
		if !slices.Contains(p.Lacks.Settings, s.Key) && !p.Has(s) {
			return tooOld(s.Word + " setting")
		}
	}
	return nil
}

func tooOld(what string) error {
	return wire.Refuse(protocol.CodeInvalid, "its agent is too old to have the %s; build the application with a newer Lifeguard", what)
}

// CanSet reports whether a viewer may change a setting on any member.
func (p *Pool) CanSet(s protocol.Setting) bool {
	return slices.ContainsFunc(p.Counted(), func(m *Member) bool { return m.CanSet(s) })
}

// ParsePatch is [protocol.ParsePatch] with the limits that apply.
func (p *Pool) ParsePatch(typed map[string]string) (protocol.Patch, error) {
	return protocol.ParsePatch(typed, p.Limits)
}
