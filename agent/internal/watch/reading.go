package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/agent/internal/trial"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// How long a source is waited for: by a frame, which is soon followed by the
// next; by the application or a scrape; and by a change, whose refusal has to
// arrive within the 5 s that a viewer waits.
const (
	framePatience  = 250 * time.Millisecond
	callerPatience = time.Second
	changePatience = 4 * time.Second
)

// quickRead is the longest that one source keeps another from being read.
const quickRead = 5 * time.Millisecond

// refresh reads the sources side by side, and undoes their trials that are over.
// It waits for them up to patience, and not at all for those known to need longer.
func (w *Watch) refresh(pools []*watched, patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	read := func(p *watched) {
		_ = p.turn.Run(ctx, func() error { w.guarded(func() { w.refreshInTurn(p) }); return nil }) // what comes late is shown as old
	}
	var awaited []<-chan error
	quick := make(chan *watched, len(pools))
	for _, p := range pools {
		delay := p.turn.Delay()
		if delay < quickRead {
			quick <- p
		} else if done := guard.Go(func() error { read(p); return nil }); delay < patience {
			awaited = append(awaited, done)
		}
	}
	close(quick)

	// Those that have been quick share a goroutine, which costs far less than one each.
	// Whenever that falls behind, another joins in.
	for len(quick) > 0 && ctx.Err() == nil {
		done := guard.Go(func() error {
			for p := range quick {
				read(p)
			}
			return nil
		})
		select {
		case err := <-done:
			w.report(err)
		case <-time.After(quickRead):
			awaited = append(awaited, done)
		}
	}
	waitForAll(ctx, awaited)
}

func (w *Watch) refreshInTurn(p *watched) {
	if _, err := w.readInTurn(p); err == nil {
		w.endTrialsInTurn(p)
		w.persistInTurn(p)
	}
}

// inTurn starts work that has no caller to tell of a panic.
func (w *Watch) inTurn(ctx context.Context, p *watched, f func()) <-chan error {
	return p.turn.Go(ctx, func() error {
		w.guarded(f)
		return nil
	})
}

func waitForAll(ctx context.Context, work []<-chan error) {
	for _, done := range work {
		_ = guard.Wait(ctx, done) // what comes late is shown as old
	}
}

// readInTurn samples p, and logs what the application has done to it meanwhile.
func (w *Watch) readInTurn(p *watched) (s protocol.Pool, err error) {
	at := w.now()
	if p.service != nil {
		s, err = p.source.Sample()
	} else {
		err = <-guard.Go(func() (err error) { s, err = p.readForeign(); return err })
	}
	if err != nil {
		return s, w.failedInTurn(p, err)
	}
	w.rewordInTurn(p, &s)
	w.countErrorsInTurn(p, at, &s)
	s.Locked = slices.Concat(s.Locked, p.locked)
	slices.Sort(s.Locked)
	s.Locked = slices.Compact(s.Locked)
	workers := p.workersInTurn(at, &s)

	w.mu.Lock()
	defer w.mu.Unlock()
	if !p.hasAnswered() {
		w.meetLocked(p, at, &s)
	}
	old := p.sample.Settings
	s.Limits = p.sample.Limits
	p.sample, p.sampled, p.unseen, p.failure = s, at, true, ""
	if own, ok := p.source.(*snapshot.Service); ok {
		p.callers.Observe(at, own.Callers)
	}
	if workers != nil {
		p.workers = workers
	}
	w.measuredLocked(p, p.meter.Observe(at, &s))
	if p.epoch != 0 && w.ctx.Err() == nil {
		w.noticeLocked(p, old)
	}
	return s, nil
}

// workersInTurn lists the workers for the doctor, if it needs a new list.
func (p *watched) workersInTurn(at time.Time, s *protocol.Pool) []protocol.Worker {
	const listEvery = time.Second
	lender, lends := p.source.(interface{ Held() ([]time.Duration, int) })
	if !lends && (p.service == nil || !diagnose.NeedsWorkers(s)) || at.Sub(p.workersListed) < listEvery {
		return nil
	}
	if p.workersListed = at; !lends {
		return snapshot.Workers(p.service.Workers())
	}
	ages, opening := lender.Held()
	connections := slices.Repeat([]protocol.Worker{{Waiting: true}}, opening)
	for _, age := range ages {
		connections = append(connections, protocol.Worker{Running: age})
	}
	return connections
}

// failedInTurn logs the first of a run of failures. The error's text may be
// private, so viewers are told only that there was one.
func (w *Watch) failedInTurn(p *watched, err error) error {
	failure := "fails"
	if _, ok := errors.AsType[*guard.Panic](err); ok {
		failure = "panics"
	}
	var known bool
	w.locked(func() { known, p.failure = p.failure == failure, failure })
	if !known {
		w.report(fmt.Errorf("reading pool %q: %w", p.name, err))
	}
	return fmt.Errorf("the source of pool %q %s; see the application's log", p.name, failure)
}

// meetLocked takes p's first sample.
func (w *Watch) meetLocked(p *watched, at time.Time, s *protocol.Pool) {
	if s.Limits = w.config.Limits(p.name, s.Settings); s.Ordered {
		s.Limits.MaxWorkers = 1
	}
	p.sample, p.renewals = *s, renewals(s)
	p.ledger = ledger{registered: s.Settings, coded: s.Settings, stored: s.Settings}
	p.doctor, p.meter = diagnose.New(), trial.NewMeter(at, s)
	p.diagnosis = protocol.Diagnosis{Verdict: protocol.Healthy, Since: at}
}

// readForeign reads a source that is not one of our pools, and completes its sample.
func (p *watched) readForeign() (protocol.Pool, error) {
	s, err := p.source.Sample()
	if err != nil {
		return s, err
	}

	s.Name, s.Revision, s.State, s.Age = p.name, protocol.Revision, cmp.Or(s.State, protocol.Running), 0
	s.Kind = cmp.Or(s.Kind, "custom")                    // with none it would pass for one of ours
	s.Lacks.Ops, s.Errors, s.Panic = p.lacking, nil, nil // ErrorText would have no say in those
	s.Lacks.Settings = slices.Clip(s.Lacks.Settings)
	for _, key := range []protocol.SettingKey{protocol.SettingPaused, protocol.SettingNameLimits} {
		if !slices.Contains(s.Lacks.Settings, key) { // a source that has never heard of them would ignore a change
			s.Lacks.Settings = append(s.Lacks.Settings, key)
		}
	}
	s.Tasks = slices.Clone(s.Tasks)
	for i := range s.Tasks {
		s.Tasks[i].Name = snapshot.Name(s.Tasks[i].Name)
	}
	return overTheWire(s)
}

// overTheWire returns s as a viewer would get it. A figure that cannot be sent
// then spoils only its own sample, and the copy shares nothing with the source.
func overTheWire(s protocol.Pool) (protocol.Pool, error) {
	parts, err := wire.Encode(protocol.Message{Frame: &protocol.Frame{Run: "sample", Pools: []protocol.Pool{s}}})
	if err != nil {
		return s, err
	}
	var (
		decoder wire.Decoder
		m       protocol.Message
	)
	for _, part := range parts {
		if m, _, err = decoder.Decode(part); err != nil {
			return s, err
		}
	}
	return m.Frame.Pools[0], nil
}

// unknownSample stands for a source that has never answered.
func unknownSample(name string) protocol.Pool {
	s := protocol.Pool{Name: name, Revision: protocol.Revision, State: protocol.Running}
	s.Lacks.Figures = protocol.AllFigures()
	for _, setting := range protocol.AllSettings() {
		s.Lacks.Settings = append(s.Lacks.Settings, setting.Key)
	}
	return s
}

// An errorKey is a task name, or a job.
type errorKey struct {
	task  string
	other bool
	job   uint64
}

// rewordInTurn makes the errors' texts what the application lets viewers see.
func (w *Watch) rewordInTurn(p *watched, s *protocol.Pool) {
	reword := func(key errorKey, text string) string {
		if text != "" && w.config.ErrorText != nil {
			original := text
			text = p.reworded.Get(key, text, func() string { return w.config.ErrorText(p.name, key.task, original) })
		}
		return snapshot.ErrorLine(text)
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		t.LastError = reword(errorKey{task: t.Name, other: t.Other}, t.LastError)
	}
	for i := range s.Jobs {
		j := &s.Jobs[i]
		j.LastError = reword(errorKey{task: j.Name, job: j.ID}, j.LastError)
	}
	p.reworded.Sweep()
}

func (w *Watch) countErrorsInTurn(p *watched, at time.Time, s *protocol.Pool) {
	if p.service == nil {
		return
	}
	p.errors.Describe(s, at, p.service.TakeErrors(), func(task, text string) string {
		if w.config.ErrorText == nil {
			return text
		}
		return w.config.ErrorText(p.name, task, text)
	})
}
