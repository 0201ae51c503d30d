package snapshot

import (
	"errors"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/agent/internal/guard"
	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	// maxJobs is how many of a scheduler's jobs a sample lists.
	maxJobs = 100

	// hookPatience is how long a change waits for the pool's OnError, and
	// hookRounds how many times if that hook changes the settings again.
	hookPatience = 100 * time.Millisecond
	hookRounds   = 20
)

var errMoved = errors.New("the settings have changed")

// A Service is a pool or a scheduler as a source. It never waits long for the
// application's errors and hooks. Its Sample is not safe for concurrent use.
type Service struct {
	Pool pool.Service

	// Callers are those of the latest sample. On the wire each is with the pool that calls.
	Callers []pool.CallerStats

	errors Texts[taskKey, uint64] // as of a number of failures
	jobs   guard.Errand[[]pool.JobInfo]
}

type taskKey struct {
	name  string
	other bool
}

// NewService returns p as a source.
func NewService(p pool.Service) *Service { return &Service{Pool: p} }

// Pool takes one sample of p.
func Pool(p pool.Service) protocol.Pool { return NewService(p).sample() }

// Name returns the pool's name.
func (s *Service) Name() string { return s.Pool.Name() }

// Sample returns the pool's figures, with the first lines of its errors.
func (s *Service) Sample() (protocol.Pool, error) { return s.sample(), nil }

func (s *Service) sample() protocol.Pool {
	stats := s.Pool.Stats()
	p := Figures(s.Name(), &stats)
	s.Callers = stats.Callers
	for i, t := range stats.Tasks {
		if err := t.LastError; err != nil {
			p.Tasks[i].LastError = s.errors.Get(taskKey{t.Name, t.Other}, t.Failed, func() string { return FirstLine(err.Error()) })
		}
	}
	s.errors.Sweep()

	if scheduler, ok := s.Pool.(interface{ Jobs(int) []pool.JobInfo }); ok {
		// Listing jobs words their errors. A list that comes late is out of date.
		late := s.jobs.Away()
		jobs, ok := s.jobs.Fetch(func() []pool.JobInfo { return scheduler.Jobs(maxJobs) })
		if p.Scheduler = true; ok && !late {
			p.Jobs = each(jobs, job)
		} else {
			p.Lacks.Figures = []protocol.Figure{protocol.FigureJobs}
		}
	}
	return p
}

// Check returns wanted as the pool would hold it, or the reason why it would not.
func (s *Service) Check(wanted protocol.Settings) (protocol.Settings, error) {
	parsed, err := convert.PoolSettings(wanted)
	if err == nil {
		err = s.Pool.Check(parsed)
	}
	if err != nil {
		// The viewer knows which pool it asked about.
		if _, cause, ok := strings.Cut(err.Error(), pool.ErrInvalidConfig.Error()+": "); ok {
			err = errors.New(cause)
		}
		return wanted, err
	}
	return withSharing(convert.Settings(parsed), wanted), checkSharing(new(s.Pool.Stats()), wanted)
}

// Swap changes the pool's settings if they are still from.
//
// The pool reports the tasks that a change drops before Update returns. That
// runs the application's OnError, which may block or call the agent, so it
// happens on a goroutine that can be left behind.
func (s *Service) Swap(from, to protocol.Settings) (bool, error) {
	parsed, err := convert.PoolSettings(to)
	if err != nil {
		return false, err
	}
	done := guard.Go(func() error { return s.swap(from, to, parsed) })
	for round := 1; ; round++ {
		select {
		case err := <-done:
			if errors.Is(err, errMoved) {
				return false, nil
			}
			return err == nil, err
		case <-time.After(hookPatience):
			if settingsOf(new(s.Pool.Stats())) == to || round == hookRounds {
				return true, nil
			}
		}
	}
}

// swap makes all of a change or none. Limits come first, since only they can still be refused.
func (s *Service) swap(from, to protocol.Settings, parsed pool.Settings) error {
	stats := s.Pool.Stats()
	if settingsOf(&stats) != from {
		return errMoved
	}
	err := s.share(&stats, protocol.Diff(from, to))
	if err == nil && parsed != stats.Settings {
		_, err = s.Pool.Update(func(current *pool.Settings) error {
			if *current != stats.Settings {
				return errMoved
			}
			*current = parsed
			return nil
		})
	}
	if err != nil {
		return errors.Join(err, s.share(&stats, protocol.Diff(to, from)))
	}
	return nil
}
