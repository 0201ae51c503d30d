package pool

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A Scheduler is a pool that also runs tasks later or again and again, by the
// monotonic clock.
//
// Its QueueCapacity counts the tasks that are not yet due as well as the queued
// ones. A periodic task keeps its place, so its next run is never rejected.
// Stats.Queued, queue waits and MaxQueueWait count from the due time.
//
// Shutdown stops the periodic tasks and runs the one-shot tasks that are already
// due. The later ones fail with [ErrShutdown]. ShutdownNow returns them after
// the queued tasks.
type Scheduler struct{ Pool }

// NewScheduler returns a running scheduler. See [Scheduled] for the usual Config.
func NewScheduler(name string, c Config) (*Scheduler, error) {
	s := new(Scheduler)
	s.out.timers = &timers{periodic: map[*timer]struct{}{}}
	if err := s.init(name, c, s); err != nil {
		return nil, err
	}
	return s, nil
}

// JobKind says how a scheduled task repeats.
type JobKind uint8

// The kinds of scheduled task.
const (
	Once JobKind = iota
	FixedRate
	FixedDelay
)

func (k JobKind) String() string { return word([]string{"once", "fixed-rate", "fixed-delay"}, int(k)) }

// Schedule runs t once, after delay. ctx and the options work as they do for
// [Pool.Execute], except that a full scheduler rejects t under [CallerRuns].
func (s *Scheduler) Schedule(ctx context.Context, delay time.Duration, t Task, opts ...Option) (*ScheduledFuture, error) {
	return s.schedule(ctx, delay, t, nil, opts)
}

// ScheduleAtFixedRate runs t after first and then at every multiple of period
// from there. Runs never overlap: the ticks that pass while one is late or
// running are skipped and counted. A failed run goes to OnError, and the next
// one still happens.
func (s *Scheduler) ScheduleAtFixedRate(ctx context.Context, first, period time.Duration, t Task, opts ...Option) (*ScheduledFuture, error) {
	return s.schedule(ctx, first, t, &repeat{kind: FixedRate, period: period}, opts)
}

// ScheduleWithFixedDelay runs t after first and then again delay after each run
// has ended. A failed run goes to OnError, and the next one still happens.
func (s *Scheduler) ScheduleWithFixedDelay(ctx context.Context, first, delay time.Duration, t Task, opts ...Option) (*ScheduledFuture, error) {
	return s.schedule(ctx, first, t, &repeat{kind: FixedDelay, period: delay}, opts)
}

func (s *Scheduler) schedule(ctx context.Context, delay time.Duration, task Task, r *repeat, opts []Option) (*ScheduledFuture, error) {
	if r != nil && r.period <= 0 {
		return nil, s.invalid("the time between runs (%v) must be above 0", r.period)
	}
	var o options
	o.merge(opts)
	var e entry
	if err := s.prepare(ctx, task, &o, &e); err != nil {
		return nil, err
	}
	f := &ScheduledFuture{timer{due: later(s.now(), max(0, delay)), repeat: r}}
	f.timer.job.timer = &f.timer
	f.timer.job.attach(&s.Pool, &e)
	s.in.mu.Lock()
	e.Name = s.nameLocked(o.name)
	s.in.mu.Unlock()
	if err := s.admitSlowly(ctx, &e, &o); err != nil {
		return nil, err
	}
	return f, nil
}

// A ScheduledFuture is the handle of a scheduled task.
type ScheduledFuture struct{ timer timer }

// Wait returns a one-shot task's error once it has run, as [Future.Wait] does.
// For a periodic task it returns why it stopped, once no run is under way.
func (f *ScheduledFuture) Wait(ctx context.Context) error {
	if err := f.timer.job.wait(ctx); err != nil {
		return err
	}
	return f.timer.job.err
}

// Done returns a channel that is closed when Wait would not block.
func (f *ScheduledFuture) Done() <-chan struct{} { return f.timer.job.doneChannel() }

// Cancel prevents all runs that have not started, and frees the task's place at
// once. If a run is under way it cancels its context and reports false.
func (f *ScheduledFuture) Cancel() bool { return f.timer.job.cancel(cancelled, context.Canceled) }

// Next returns when the next run is due. That is in the past if the run waits
// for a worker. It is the zero time if no run will follow, and while a
// fixed-delay task runs, since its next time is not known yet.
func (f *ScheduledFuture) Next() time.Time {
	p := f.timer.job.pool
	p.out.mu.Lock()
	defer p.out.mu.Unlock()
	return f.timer.nextLocked(time.Now())
}

// JobInfo describes a scheduled task.
type JobInfo struct {
	ID         uint64
	Name       string
	Kind       JobKind
	Period     time.Duration
	Next       time.Time // see [ScheduledFuture.Next]
	Running    bool
	RunningFor time.Duration
	Lateness   time.Duration // of the run that waits for a worker or for the one before, or else of the latest
	Runs       uint64
	Failures   uint64
	Skipped    uint64
	LastError  string // its first line
}

// Jobs lists up to limit tasks: the periodic ones, oldest first, and then the
// one-shot tasks that are not yet due, soonest first.
func (s *Scheduler) Jobs(limit int) []JobInfo {
	limit = max(0, limit)
	s.out.mu.Lock()
	timers, now := s.out.timers.list(limit), time.Now()
	elapsed := now.Sub(s.epoch)
	jobs, errs := make([]JobInfo, len(timers)), make([]error, len(timers))
	for i, t := range timers {
		j := JobInfo{ID: t.id, Name: s.tasks[t.Name].Name, Next: t.nextLocked(now), Running: t.job.worker != nil}
		if j.Running {
			j.RunningFor = t.job.worker.runningLocked(elapsed)
		}
		if r := t.repeat; r != nil {
			j.Kind, j.Period, j.Lateness = r.kind, r.period, r.lateness
			j.Runs, j.Failures, j.Skipped, errs[i] = r.runs, r.failures, r.skipped+t.missed(elapsed), r.lastError
			if r.queued {
				j.Lateness = elapsed - t.due
			} else if t.missed(elapsed) > 0 {
				j.Lateness = max(j.Lateness, elapsed-t.due-r.period)
			}
		}
		jobs[i] = j
	}
	s.out.mu.Unlock()
	for i, err := range errs {
		if err != nil {
			jobs[i].LastError, _, _ = strings.Cut(fmt.Sprint(err), "\n")
		}
	}
	return jobs
}

func (ts *timers) list(limit int) []*timer {
	// The list is cut back whenever it is twice as long as needed, so that asking
	// for a few of many sorts only a few.
	var list []*timer
	below := uint64(math.MaxUint64)
	cut := func() {
		slices.SortFunc(list, func(a, b *timer) int { return cmp.Compare(a.id, b.id) })
		if len(list) > limit {
			list, below = list[:limit], list[limit].id
		}
	}
	for t := range ts.periodic {
		if t.id < below {
			if list = append(list, t); len(list)/2 > limit {
				cut()
			}
		}
	}
	cut()
	for t := range ts.heap.InOrder {
		if len(list) == limit {
			break
		}
		if t.repeat == nil {
			list = append(list, t)
		}
	}
	return list
}
