package viewer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

// A Recorder writes what some instances send to a file.
type Recorder struct {
	m          *Monitor
	writer     *record.Writer
	everything bool // instances that are added later are recorded too
	running    sync.WaitGroup

	taps map[*instance]*tap // guarded by the monitor's lock
}

// A tap is a recording's own link to an instance. It gets the agent's history
// in full, of which the monitor keeps only what charts need.
type tap struct {
	link   *client.Link
	synced bool
	err    error
}

// Record starts a recording, with the history that each agent holds, and what
// the monitor holds of runs that have ended or are out of reach. With no ids it
// takes in instances that are added later too. It never overwrites a file: see
// [record.Create].
func (m *Monitor) Record(path string, ids ...ID) (*Recorder, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	scope := m.scopeLocked(ids)
	switch {
	case m.replay != nil:
		return nil, errors.New("this is a recording already")
	case m.ctx.Err() != nil:
		return nil, errClosed
	case len(scope) == 0:
		return nil, errors.New("there is no agent to record")
	}
	writer, err := record.Create(path)
	if err != nil {
		return nil, err
	}
	r := &Recorder{m: m, writer: writer, everything: len(ids) == 0, taps: map[*instance]*tap{}}
	for _, in := range scope {
		r.tapLocked(in)
	}
	m.recorders = append(m.recorders, r)
	return r, nil
}

func (r *Recorder) tapLocked(in *instance) {
	m, t, stream := r.m, new(tap), r.writer.Stream()
	update := func(change func()) {
		m.mu.Lock()
		defer m.mu.Unlock()
		change()
		m.notifyLocked()
	}
	// What no agent can send any more goes in first.
	recordings, events, liveRun := in.blackBox.snapshot(), slices.Clone(in.events), ""
	if in.status == Live {
		liveRun = in.hello.Run
	}
	earlier := sync.OnceFunc(func() { writeBlackBox(stream, recordings, events, liveRun); recordings, events = nil, nil })
	r.running.Go(earlier)
	t.link = client.Connect(in.target, client.Options{
		Timeout: m.options.Timeout,
		OnMessage: in.clock.correcting(func(msg protocol.Message) {
			earlier()
			if err := stream.Write(msg); err != nil || msg.Synced {
				update(func() { t.synced, t.err = err == nil, err })
			}
		}),
	}, func(_ Status, err error) {
		if earlier(); err != nil {
			update(func() { t.err = err })
		}
	})
	r.taps[in] = t
}

func (r *Recorder) untapLocked(in *instance) {
	if t := r.taps[in]; t != nil {
		delete(r.taps, in)
		r.running.Go(t.link.Close)
	}
}

// Progress says what has been written, and whether writing has failed.
func (r *Recorder) Progress() record.Progress { return r.writer.Progress() }

// Wait returns once each agent's history is in the file or its link has failed,
// with the failures. The recording goes on, and failed links are tried again.
func (r *Recorder) Wait(ctx context.Context) error {
	return r.m.await(ctx, func(yield func(label string, ready bool, err error)) {
		for _, in := range r.m.instances {
			if t := r.taps[in]; t != nil {
				yield(in.label, t.synced, t.err)
			}
		}
	})
}

// Close ends the recording, and returns the first failure to write it. It is
// safe to call more than once.
func (r *Recorder) Close() error {
	r.m.mu.Lock()
	r.m.recorders = slices.DeleteFunc(r.m.recorders, func(other *Recorder) bool { return other == r })
	for in := range r.taps {
		r.untapLocked(in)
	}
	r.m.mu.Unlock()
	r.running.Wait()
	return r.writer.Close()
}
