package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/record"
)

const (
	// ReplayHistory is how much of the past a replay shows at any position,
	// unless that is more than replayBudget bytes, decompressed.
	ReplayHistory = 15 * time.Minute
	replayBudget  = 512 << 20

	// While the scrubber moves, only glanceHistory is loaded. The rest follows
	// once it has rested for scrubRest.
	glanceHistory = 2 * Window
	scrubRest     = 80 * time.Millisecond

	// playStep is the longest move forwards that reads on, without loading afresh.
	playStep = 30 * time.Second
)

var errNotRecorded = errors.New("the recording has nothing from it at this time")

// A Replay is a monitor that shows a recording as it stood at one position.
type Replay struct {
	*Monitor
	reader  *record.Reader
	history time.Duration  // shown at any position
	step    time.Duration  // the least between frames, if it only skims
	wanted  chan time.Time // the latest position that Scrub was given

	moving  sync.Mutex       // held while the position changes; before the monitor's lock
	cursors []*record.Cursor // of each instance, at the position; nil after a failure
	glance  bool             // only a little history is loaded

	failure error // of the last move; guarded by the monitor's lock
	closed  sync.Once
}

// OpenReplay opens a recording at its end. The errors are [record.Open]'s.
func OpenReplay(path string) (*Replay, error) { return OpenReplayWith(path, ReplayHistory) }

// OpenReplayWith is [OpenReplay] with another length of history. Less is quicker,
// and current figures always get what they need.
func OpenReplayWith(path string, history time.Duration) (*Replay, error) {
	return newReplay(path, history, 0)
}

// SkimStep is as fine as a report's charts and counts have a use for.
const SkimStep = time.Second

// SkimReplay is a quicker [OpenReplayWith], which may take only a frame each [SkimStep].
func SkimReplay(path string, history time.Duration) (*Replay, error) {
	return newReplay(path, history, SkimStep)
}

func newReplay(path string, history, step time.Duration) (*Replay, error) {
	reader, err := record.Open(path)
	if err != nil {
		return nil, err
	}
	p := &Replay{Monitor: New(Options{}), reader: reader, history: min(max(history, glanceHistory), Retention), step: step, wanted: make(chan time.Time, 1)}
	p.replay = p
	if n := reader.Instances(); n > MaxInstances {
		err = fmt.Errorf("it has %d instances, and a replay shows at most %d", n, MaxInstances)
	} else {
		_, end := reader.Span()
		err = p.Seek(end)
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p.running.Go(p.followScrubber)
	return p, nil
}

// Span returns the times of the recording's first frame and its last.
func (p *Replay) Span() (from, to time.Time) { return p.reader.Span() }

// Notice says what is wrong with the recording, if anything is.
func (p *Replay) Notice() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, end := p.Span()
	switch ending := p.reader.Ending(); {
	case p.failure != nil:
		return "This part cannot be shown: " + p.failure.Error() + "."
	case ending == record.CutOff:
		return "The recording is cut off, or still being written. It is shown up to " + end.Format(time.DateTime) + "."
	case ending == record.Damaged:
		return "The recording is damaged. It is shown up to the damage, at " + end.Format(time.DateTime) + "."
	}
	return ""
}

// Close releases the file. What the replay shows can still be read.
func (p *Replay) Close() {
	p.Monitor.Close()
	p.moving.Lock()
	defer p.moving.Unlock()
	p.closed.Do(func() { _ = p.reader.Close() }) // it was only read
}

// Seek moves to t, or to the nearer end of the recording, and returns when the
// replay shows it.
func (p *Replay) Seek(t time.Time) error { return p.move(t, false) }

// Scrub is Seek for a slider or a player: it returns at once, and a position
// that is overtaken is skipped. [Monitor.Changed] tells when there is more to show.
func (p *Replay) Scrub(t time.Time) {
	for {
		select {
		case p.wanted <- t:
			return
		case <-p.wanted:
		}
	}
}

func (p *Replay) followScrubber() {
	var rested <-chan time.Time
	for {
		// Failures are in Notice.
		select {
		case t := <-p.wanted:
			_ = p.move(t, true)
			rested = time.After(scrubRest)
		case <-rested:
			p.moving.Lock()
			if p.glance {
				_ = p.moveLocked(p.Now(), false, func() bool { return len(p.wanted) > 0 })
			}
			p.moving.Unlock()
		case <-p.ctx.Done():
			return
		}
	}
}

func (p *Replay) move(t time.Time, glance bool) error {
	p.moving.Lock()
	defer p.moving.Unlock()
	return p.moveLocked(t, glance, func() bool { return false })
}

var errOvertaken = errors.New("the position has changed again")

func (p *Replay) moveLocked(t time.Time, glance bool, overtaken func() bool) error {
	if p.ctx.Err() != nil {
		return errClosed
	}
	if from, to := p.Span(); t.Before(from) {
		t = from
	} else if t.After(to) {
		t = to
	}
	var err error
	if step := t.Sub(p.Now()); p.cursors != nil && step >= 0 && step <= playStep && (glance || !p.glance) {
		err = p.readOn(t)
	} else {
		err = p.load(t, glance, overtaken)
	}
	if errors.Is(err, errOvertaken) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure = err; err != nil {
		p.cursors = nil
	}
	p.notifyLocked()
	return err
}

// readOn plays the instances on show forwards.
func (p *Replay) readOn(t time.Time) error {
	for i, cursor := range p.cursors {
		if err := cursor.Advance(t, func(msg protocol.Message) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.instances[i].take(msg, ingest{detailFor(p.poolsLocked()), &p.tally})
		}); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.arriveLocked(t)
	return nil
}

// load builds the instances afresh, out of sight, and then shows them.
func (p *Replay) load(t time.Time, glance bool, overtaken func() bool) error {
	history := p.history
	if glance {
		history = glanceHistory
	}
	stage := 30 * time.Second
	if p.step > 0 {
		stage = history // it has no scrubber, and skims many blocks at a time
	}
	n := p.reader.Instances()
	instances, cursors := make([]*instance, n), make([]*record.Cursor, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		in, cursor := &instance{id: ID(fmt.Sprint("recorded:", i+1))}, p.reader.Cursor(i)
		instances[i], cursors[i] = in, cursor
		group.Go(func() error {
			hello, err := cursor.Hello()
			if err != nil {
				return err
			}
			in.greet(*hello)
			cursor.Skim(p.step)
			cursor.Rewind(t, history, replayBudget/int64(n))
			scratch := new(tally)
			take := func(msg protocol.Message) { in.take(msg, ingest{detailFor(in.histories() * n), scratch}) }
			// It goes in stages, to give way to a scrubber that moves again.
			for left := history; left > 0 && err == nil; {
				left = max(0, left-stage)
				if overtaken() || p.ctx.Err() != nil {
					return errOvertaken
				}
				err = cursor.Advance(t.Add(-left), take)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	p.cursors, p.glance = cursors, glance
	p.mu.Lock()
	defer p.mu.Unlock()
	p.instances = instances
	for _, in := range instances {
		p.byID[in.id] = in
	}
	alignStarts(instances)
	p.arriveLocked(t)
	return nil
}

// alignStarts keeps a fleet's sums from seeming to climb where one instance's
// loaded history merely begins before another's.
func alignStarts(instances []*instance) {
	for _, in := range instances {
		if intervals := in.process.intervals; len(intervals) > 0 && in.hello.Started.Before(time.Unix(0, intervals[0].from).Add(-time.Minute/2)) {
			in.knownFrom = intervals[0].from
		}
	}
}

func (p *Replay) arriveLocked(t time.Time) {
	_, end := p.Span()
	p.position, p.rewound = t, t.Before(end)
	for i, in := range p.instances {
		in.status, in.err, in.synced = Live, nil, true
		in.since = cmp.Or(in.hello.Started, t)
		last := time.Unix(0, in.now)
		switch {
		case in.latest == nil:
			in.status, in.err = Connecting, errNotRecorded
		case t.Sub(last) > max(2*time.Second, 4*in.hello.Interval) && !p.cursors[i].Covers(t):
			in.status, in.err, in.since = Stale, errNotRecorded, last
		}
	}
	relabel(p.instances)
}
