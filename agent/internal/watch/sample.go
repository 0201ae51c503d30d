package watch

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A new viewer gets a frame that is no older than this.
	freshEnough = 250 * time.Millisecond

	// A frame that follows a change waits this long for further changes, and
	// restFactor times as long as the last frame took.
	promptDelay = 20 * time.Millisecond
	restFactor  = 5
)

func (w *Watch) sampleUntilClosed() {
	ticker := time.NewTicker(w.config.Interval)
	defer ticker.Stop()
	var (
		prompt <-chan time.Time
		cost   time.Duration
	)
	for {
		regular := false
		select {
		case <-w.ctx.Done():
			return
		case <-w.nudged:
			if prompt == nil {
				prompt = time.After(max(promptDelay, restFactor*cost))
			}
			continue
		case <-prompt:
		case <-ticker.C:
			regular = true
			w.measureProcess()
		}
		prompt = nil
		w.locked(func() {
			if regular || w.outdated {
				start := time.Now()
				w.sampleLocked()
				cost = time.Since(start)
			}
		})
	}
}

// measureProcess works outside the lock, since the system can be slow to answer.
func (w *Watch) measureProcess() {
	w.guarded(func() {
		var measured protocol.Process // unknown, should the measuring panic
		defer w.locked(func() { w.process = measured })
		measured = w.config.Process(time.Now())
	})
}

// nudgeLocked has the next frame come soon, so that viewers see a change.
func (w *Watch) nudgeLocked() {
	w.outdated = true
	select {
	case w.nudged <- struct{}{}:
	default:
	}
}

func (w *Watch) sampleLocked() {
	pools := *w.pools.Load()
	w.lastSeq++
	frame := &protocol.Frame{Run: w.config.Run, Seq: w.lastSeq, Time: w.now(), Process: w.process, Pools: make([]protocol.Pool, len(pools))}
	w.sampled, w.outdated = frame.Time, false
	for i, p := range pools {
		s := &frame.Pools[i]
		*s = p.sample()
		w.noticeLocked(p, s)
		w.diagnoseLocked(p, frame.Time, s)
		w.alertLocked(p, p.alarms.Observe(frame.Time, s))
	}
	w.report(w.feed.Frame(frame))

	// Undoing comes after the frame, or the frame would seem to bring the change back.
	for i, p := range pools {
		w.followChangesLocked(p, frame.Time, &frame.Pools[i])
	}
}

func (w *Watch) diagnoseLocked(p *watched, at time.Time, s *protocol.Pool) {
	earlier := p.diagnosis.Load()
	s.Diagnosis = *earlier
	if err := guard.Run(func() { s.Diagnosis = p.doctor.Observe(at, *s, w.process) }); err != nil {
		w.report(err)
		p.doctor = diagnose.New()
	}
	if s.Diagnosis != *earlier {
		p.diagnosis.Store(new(s.Diagnosis))
	}
	p.stacksOwed = s.Diagnosis.Verdict != protocol.Healthy && (p.stacksOwed || s.Diagnosis.Verdict != earlier.Verdict)
	if p.stacksOwed {
		w.requestStacksLocked(p, at)
	}
}

func (w *Watch) alertLocked(p *watched, alerts []protocol.Alert) {
	for _, a := range alerts {
		w.announceLocked(p, protocol.Event{Alert: &a})
	}
}
