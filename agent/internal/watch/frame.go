package watch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/diagnose"
	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// A new viewer gets a frame that is no older than this.
	freshEnough = 250 * time.Millisecond

	anyAge = time.Duration(math.MaxInt64)

	// A frame that follows a change waits this long for further changes, and
	// restFactor times as long as the last frame took.
	promptDelay = 20 * time.Millisecond
	restFactor  = 5

	// A frame waits this much longer for each pool. A process that is short of CPU
	// would otherwise show the last of its thousands of pools as old, every time.
	patiencePerPool = time.Millisecond

	// A source that has not answered for this long is unresponsive. A process
	// that is short of CPU can keep a sound one from answering for a second or two.
	longestSilence = 5 * time.Second
)

func (w *Watch) sampleUntilClosed() {
	ticker := time.NewTicker(w.config.Interval)
	defer ticker.Stop()
	var (
		prompt <-chan time.Time
		cost   time.Duration
	)
	for {
		maxAge := anyAge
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
			maxAge = 0
			w.measureProcess()
		}
		prompt = nil
		start := time.Now()
		w.publish(maxAge)
		cost = min(time.Since(start), w.config.Interval)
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

// publish makes a frame, if the latest is outdated or has reached an age.
func (w *Watch) publish(maxAge time.Duration) {
	w.framing <- struct{}{}
	defer func() { <-w.framing }()
	var wanted bool
	w.locked(func() { wanted, w.outdated = w.outdated || time.Since(w.sampled) >= maxAge, false })
	if !wanted || w.ctx.Err() != nil {
		return
	}
	at, pools := w.now(), w.all()
	w.refresh(pools, framePatience+time.Duration(len(pools))*patiencePerPool)
	w.locked(func() { w.guarded(func() { w.publishLocked(at, pools) }) })
}

func (w *Watch) publishLocked(at time.Time, pools []*watched) {
	w.lastSeq++
	frame := &protocol.Frame{Run: w.config.Run, Seq: w.lastSeq, Time: at, Process: w.process, Pools: make([]protocol.Pool, 0, len(pools))}
	pools = slices.DeleteFunc(slices.Clone(pools), func(p *watched) bool { return p.removed })
	w.linkLocked(at, pools)
	seen := make([]*protocol.Pool, len(pools))
	for i, p := range pools {
		w.expireMuteLocked(p, at)
		seen[i] = w.examineLocked(p, at)
	}
	w.withdrawCuresLocked(pools)
	causes := causesOf(pools)
	for i, p := range pools {
		if p.alarms.ShareCause(at, causes.companions(p)); seen[i] != nil {
			w.raiseLocked(p, at.Add(-seen[i].Age), seen[i])
		}
		frame.Pools = append(frame.Pools, p.asOf(at))
	}
	w.report(w.feed.Frame(frame))
	w.sampled = w.now() // a frame that took long to make is as fresh as the next would be
	w.judgeLocked()
}

// Samples reads every source now. They have no diagnosis once the watch is closed.
func (w *Watch) Samples() (samples []protocol.Pool) {
	at, pools := w.now(), w.all()
	w.refresh(pools, callerPatience)
	w.locked(func() {
		for _, p := range pools {
			s := p.asOf(at)
			if w.closed {
				s.Diagnosis = protocol.Diagnosis{}
			}
			samples = append(samples, s)
		}
	})
	return samples
}

// asOf returns p's latest sample, with its age if it is from before at.
func (p *watched) asOf(at time.Time) protocol.Pool {
	s := p.sample
	s.Epoch, s.Diagnosis, s.WaitsFor, s.Age = p.epoch, p.diagnosis, p.waitsFor, max(0, at.Sub(p.sampled))
	s.Coded, s.MutedUntil = p.drift(), p.mute.until
	if p.failure != "" || !p.hasAnswered() {
		s.Age = max(s.Age, time.Nanosecond)
	}
	return s
}

// examineLocked brings p's diagnosis up to date, and returns its sample if that is new.
func (w *Watch) examineLocked(p *watched, at time.Time) *protocol.Pool {
	s, earlier := p.asOf(at), p.diagnosis.Verdict
	if p.passedOver++; p.unseen {
		p.passedOver = 0
	}
	// In a process that is starved of CPU, or was suspended, the frames are as late as the source.
	blocks := p.turn.Delay() >= longestSilence && 2*time.Duration(p.passedOver-1)*max(w.config.Interval, framePatience) >= longestSilence
	switch {
	case s.Age >= longestSilence && (p.failure != "" || blocks):
		p.diagnosis = p.unresponsive(at)
		w.alertLocked(p, p.alarms.Unanswered(at, p.diagnosis))
		return nil
	case !p.unseen:
		return nil
	}

	p.unseen, at = false, at.Add(-s.Age)
	if p.workers != nil {
		p.doctor.SeeWorkers(p.workers)
		p.workers = nil
	}
	if err := guard.Run(func() { s.Diagnosis = p.doctor.Observe(at, s, w.process) }); err != nil {
		w.report(err)
		p.doctor = diagnose.New()
	}
	p.diagnosis = s.Diagnosis
	p.stacksOwed = p.service != nil && s.Diagnosis.Verdict.Unhealthy() && (p.stacksOwed || s.Diagnosis.Verdict != earlier)
	return &s
}

// raiseLocked comes once all pools are examined, since some may share an alert.
func (w *Watch) raiseLocked(p *watched, at time.Time, s *protocol.Pool) {
	w.alertLocked(p, p.alarms.Observe(at, s))
	if p.stacksOwed {
		w.requestStacksLocked(p, at)
	}
}

func (p *watched) unresponsive(at time.Time) protocol.Diagnosis {
	since := at
	if p.diagnosis.Verdict == protocol.Unresponsive {
		since = p.diagnosis.Since
	}
	return protocol.Diagnosis{
		Verdict: protocol.Unresponsive,
		Since:   since,
		Summary: fmt.Sprintf("Its source %s, and has given no figures for %s.",
			cmp.Or(p.failure, "blocks"), human.Duration(at.Sub(p.sampled).Round(time.Second))),
		Advice: "Look at the application's log and at the source's Sample method. The pool itself may be fine.",
	}
}
