package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/state"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// storeAgainAfter is the pause before a state file that failed is tried again unasked.
const storeAgainAfter = 10 * time.Second

// A ledger says where a pool's settings come from, and what the state file has of them.
type ledger struct {
	registered protocol.Settings // as the code gave them at first
	coded      protocol.Settings // with the application's own changes since
	by         string            // who made or kept the latest change

	restored bool
	outdated bool              // the settings may have moved since they were stored
	stored   protocol.Settings // those that a restart would give
	unstored protocol.Patch    // names the settings that the file has yet to hear of
	failedAt time.Time         // of the latest try to store, if it failed
}

// settled returns the settings that p will have once its trials have ended.
func (p *watched) settled() protocol.Settings {
	now := p.sample.Settings
	if futures := p.afterTrials(now); futures != nil {
		return reconciled(futures[len(futures)-1], now)
	}
	return now
}

// kept returns what viewers have changed for good.
func (p *watched) kept() protocol.Patch { return protocol.Diff(p.ledger.coded, p.settled()) }

// drift returns the code's values of the settings that differ from them, or nil.
func (p *watched) drift() *protocol.Patch {
	if !p.hasAnswered() || p.sample.Settings == p.ledger.coded {
		return nil
	}
	return new(protocol.Diff(p.sample.Settings, p.ledger.coded))
}

// persistInTurn keeps p and the state file in step. The first time, it gives p
// what the file has for it.
func (w *Watch) persistInTurn(p *watched) {
	if w.config.State == nil {
		return
	}
	var restore, store bool
	w.locked(func() {
		// A pool that shuts down may drop settings, which is nobody's decision.
		if l := &p.ledger; p.epoch != 0 && !p.removed && p.hasAnswered() && p.sample.State == protocol.Running {
			restore, l.restored = !l.restored, true
			store = l.outdated || !l.failedAt.IsZero() && time.Since(l.failedAt) >= storeAgainAfter
		}
	})
	if restore {
		w.restoreInTurn(p, w.config.State.Of(p.name))
	}
	if restore || store {
		w.storeInTurn(p)
	}
}

func (w *Watch) storeInTurn(p *watched) {
	var (
		l       = &p.ledger
		touched protocol.Patch
		kept    []state.Kept
	)
	w.locked(func() {
		next := p.kept().Apply(l.registered)
		// A process that started paused would take work and do none, and could hang in its own start-up.
		next.Paused = l.registered.Paused
		touched = l.unstored.With(protocol.Diff(l.stored, next))
		l.stored, l.unstored, l.outdated = next, touched, false
		for _, part := range protocol.Diff(l.registered, next).Within(touched).Parts() {
			twin := slices.ContainsFunc(w.pools, func(other *watched) bool { return other != p && human.Fold(other.name) == human.Fold(p.name) })
			kept = append(kept, state.Kept{Pool: p.name, Exact: twin, Value: part, Code: part.From(l.registered), By: l.by, At: w.now().UTC().Format(time.RFC3339)})
		}
	})
	if touched.IsZero() {
		return
	}
	err := w.config.State.Store(p.name, touched, kept)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(kept) > 0 {
		w.keepers[p.name] = true
	}
	if err == nil {
		l.unstored, l.failedAt = protocol.Patch{}, time.Time{}
		return
	}
	if l.failedAt.IsZero() {
		w.report(fmt.Errorf("storing the changes of pool %q, which will be tried again: %w", p.name, err))
	}
	l.failedAt = time.Now()
}

// tellFateLocked says in a reply what a restart would do to its change.
func (w *Watch) tellFateLocked(p *watched, reply *protocol.Reply) {
	if reply.Event == nil || reply.Event.Change.Status == protocol.OnTrial {
		return
	}
	changed := reply.Event.Change.Patch()
	switch kept := p.kept().Within(changed); {
	case !p.ledger.unstored.Within(changed).IsZero():
		reply.Fleeting = "the state file cannot be written; see the application's log"
	case kept.IsZero():
	case w.config.State == nil:
		reply.Fleeting = "the agent has no StateFile"
	case kept.Paused != nil:
		reply.Fleeting = "a pause is never stored"
	default:
		reply.Stored = p.sample.State == protocol.Running
	}
}

// restoreInTurn makes the kept changes again, and logs those that it cannot make.
func (w *Watch) restoreInTurn(p *watched, kept []state.Kept) {
	if len(kept) == 0 {
		return
	}
	var s protocol.Pool
	w.locked(func() { s, kept = p.sample, w.missingLocked(p, kept) })
	patch, refused := p.restorable(&s, kept)
	if !patch.IsZero() {
		r := request{Command: protocol.Command{Confirm: true}, pool: p, from: protocol.FromStateFile}
		note := "kept before the restart" + keeper(kept, patch)
		_, err := w.changeInTurn(context.Background(), r, func(now protocol.Settings) (plan, error) {
			return plan{from: now, to: patch.Apply(now), note: note}, nil
		})
		if err != nil {
			refused.add(patch, err.Error())
			patch = protocol.Patch{}
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	p.ledger.stored, p.ledger.unstored = patch.Apply(p.ledger.stored), p.ledger.unstored.With(refused.patch)
	if !refused.patch.IsZero() {
		w.announceLocked(p, protocol.Event{Change: &protocol.Change{
			Op: protocol.OpSet, From: protocol.FromStateFile, Old: s.Settings, New: refused.patch.Apply(s.Settings),
			Status: protocol.Lost, Note: "not restored: " + strings.Join(refused.reasons, "; "),
		}})
	}
}

// missingLocked returns the kept changes that p lacks. One that it has already is
// the code's own by now, and leaves the file, or it would come back when the code
// next gave the old value. But a pool that is registered again has it from this run.
func (w *Watch) missingLocked(p *watched, kept []state.Kept) (missing []state.Kept) {
	l := &p.ledger
	for _, k := range kept {
		switch {
		case k.Value.Apply(p.sample.Settings) != p.sample.Settings:
			missing = append(missing, k)
		case w.keepers[p.name]:
			l.registered, l.coded = k.Code.Apply(l.registered), k.Code.Apply(l.coded)
		default:
			l.unstored = l.unstored.With(k.Value)
		}
	}
	w.keepers[p.name] = true
	return missing
}

// unrestored is one loss in the log, since a core can be made again only with the
// maximum that went with it.
type unrestored struct {
	patch   protocol.Patch
	reasons []string
}

func (u *unrestored) add(patch protocol.Patch, why string) {
	if u.patch = u.patch.With(patch); !slices.Contains(u.reasons, why) {
		u.reasons = append(u.reasons, why)
	}
}

// restorable takes the kept settings one by one, so that one which is refused costs no other.
func (p *watched) restorable(s *protocol.Pool, kept []state.Kept) (patch protocol.Patch, refused unrestored) {
	var outdated protocol.Patch // the code's earlier values of what it has changed
	for _, k := range kept {
		if k.Code.Apply(s.Settings) != s.Settings {
			outdated = outdated.With(k.Code)
		}
	}
	try := func(k state.Kept) error {
		if k.Code.Without(outdated).IsZero() {
			return fmt.Errorf("the code now gives %v, where it gave %v, and the code wins", outdated.From(s.Settings), outdated)
		}
		if p.tunable == nil {
			return fmt.Errorf("pool %q cannot be changed", p.name)
		}
		r := request{Command: protocol.Command{Confirm: true}, pool: p}
		_, err := r.vetInTurn(s, &plan{from: s.Settings, to: patch.With(k.Value).Apply(s.Settings)}, nil)
		return err
	}
	for range 2 { // the core may not fit until the maximum has moved, or the other way round
		refused = unrestored{}
		for _, k := range kept {
			if err := try(k); err != nil {
				refused.add(k.Value, err.Error())
			} else {
				patch = patch.With(k.Value)
			}
		}
	}
	return patch, refused
}

// keeper says who made the latest of the kept changes in a patch.
func keeper(kept []state.Kept, patch protocol.Patch) string {
	const longest = 200
	for _, k := range slices.Backward(kept) {
		if k.By != "" && k.Value.Without(patch).IsZero() {
			return fmt.Sprintf(" by %.*s", longest, k.By)
		}
	}
	return ""
}
