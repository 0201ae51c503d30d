package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Status is the state of a [Link].
type Status int

// The states of a link.
const (
	Connecting Status = iota // no frame has come yet
	Live                     // frames are arriving
	Stale                    // frames came and have stopped, or come late
	Refused                  // see [ErrRefused]
)

func (s Status) String() string { return [...]string{"connecting", "live", "stale", "refused"}[s] }

// The pauses between attempts. A refusal is tried again too, since a proxy
// answers 404 during a deployment, but seldom enough not to flood a log.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
	refusedPause = 30 * time.Second
)

// A Link keeps a connection to one agent, through faults and restarts. It is
// safe for concurrent use.
//
// Each new connection starts with a Hello. When it reaches the same run again,
// the link asks only for the history that it missed. If the agent still has all
// of that, the first Past repeats the last frame from before the loss.
type Link struct {
	options  Options
	onStatus func(Status, error)
	stop     context.CancelFunc
	running  sync.WaitGroup
	frames   chan struct{} // a frame has arrived; on a slow link, history holds up live ones

	// These belong to the goroutine that dials, and resume to the reader while
	// there is a connection.
	status  Status
	hadData bool
	resume  resume

	mu     sync.Mutex // guards the fields below
	target Target
	conn   *Conn
	redial context.CancelFunc
}

// Connect returns a link that starts dialling at once. onStatus, which may be
// nil, is told of each change of status and each failed attempt, with its cause.
func Connect(t Target, o Options, onStatus func(Status, error)) *Link {
	ctx, stop := context.WithCancel(context.Background())
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	if onStatus == nil {
		onStatus = func(Status, error) {}
	}
	l := &Link{options: o, onStatus: onStatus, stop: stop, frames: make(chan struct{}, 1), target: t, redial: func() {}}
	l.running.Go(func() { l.run(ctx) })
	return l
}

// Retarget drops the connection, if there is one, and dials t at once. It is
// how a link gets a new token, or follows an agent to a new port.
func (l *Link) Retarget(t Target) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.target = t
	l.redial()
}

// Do is [Conn.Do] on the present connection. A command is never sent again.
func (l *Link) Do(ctx context.Context, cmd protocol.Command) (protocol.Reply, error) {
	l.mu.Lock()
	conn := l.conn
	l.mu.Unlock()
	if conn == nil {
		return protocol.Reply{}, ErrNotConnected
	}
	return conn.Do(ctx, cmd)
}

// Close ends the link. No callback runs after it returns.
func (l *Link) Close() {
	l.stop()
	l.running.Wait()
}

func (l *Link) run(life context.Context) {
	pause := firstPause
	for life.Err() == nil {
		ctx, redial := context.WithCancel(life)
		l.mu.Lock()
		target := l.target
		l.redial = redial
		l.mu.Unlock()

		began := time.Now()
		err := l.attempt(ctx, target)
		if l.status == Live && time.Since(began) > longestPause {
			pause = firstPause
		}
		wait := pause/2 + rand.N(pause/2) //nolint:gosec // Jitter, so that a fleet does not dial in step.
		switch {
		case life.Err() != nil:
		case ctx.Err() != nil:
			l.report(l.waiting(), nil)
			pause = firstPause
		case errors.Is(err, ErrRefused):
			l.report(Refused, err)
			wait = refusedPause
		default:
			l.report(l.waiting(), err)
			pause = min(2*pause, longestPause)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			if l.status == Refused && life.Err() == nil {
				l.report(l.waiting(), nil)
			}
		}
		redial()
	}
}

// attempt dials and follows the connection to its end.
func (l *Link) attempt(ctx context.Context, t Target) error {
	o := l.options
	o.History = l.resume.history(o.History)
	usable := make(chan struct{})
	o.OnMessage = func(m protocol.Message) {
		<-usable // whoever sees a frame can send a command
		l.receive(m)
	}
	conn, err := Dial(ctx, t, o)
	if err != nil {
		return err
	}
	l.setConn(conn)
	close(usable)
	defer func() {
		l.setConn(nil)
		conn.Close()
		select {
		case <-l.frames:
			l.hadData = true
		default:
		}
	}()

	return l.follow(ctx, conn)
}

// slowFrames is how many times as long a frame may take, while its bytes keep
// coming, as a silent link is waited for.
const slowFrames = 5

var errSlow = errors.New("the link is too slow: samples arrive late")

// follow keeps the status up to date until the connection ends. A link that is
// too slow stays stale until its frames come twice as fast as they have to, so
// that it does not turn live with each of them.
func (l *Link) follow(ctx context.Context, conn *Conn) error {
	timeout := l.options.Timeout
	patience := max(timeout*2/5, 4*min(conn.Hello().Interval, time.Hour))
	slowest := slowFrames * patience
	quiet := time.NewTimer(max(patience, timeout))
	defer quiet.Stop()
	lastFrame, tooSlow := time.Now(), false
	for {
		select {
		case <-l.frames:
			l.hadData = true
			tooSlow, lastFrame = tooSlow && time.Since(lastFrame) > slowest/2, time.Now()
			if tooSlow || conn.lag() > 2*timeout {
				l.report(Stale, errSlow)
			} else if l.status != Live {
				l.report(Live, nil)
			}
			quiet.Reset(patience)
		case <-quiet.C:
			switch silence, left := conn.silence(), slowest-time.Since(lastFrame); {
			case silence >= patience:
				l.report(l.waiting(), fmt.Errorf("the agent has sent no sample for over %s", human.Duration(patience)))
			case left > 0:
				quiet.Reset(min(left, patience-silence))
			default:
				tooSlow = true
				l.report(l.waiting(), errSlow)
			}
		case <-conn.Done():
			return conn.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *Link) receive(m protocol.Message) {
	if l.options.OnMessage != nil {
		l.resume.pass(m, l.options.OnMessage)
	}
	if m.Frame != nil || m.Past != nil {
		select {
		case l.frames <- struct{}{}:
		default:
		}
	}
}

func (l *Link) setConn(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conn = c
}

func (l *Link) waiting() Status {
	if l.hadData {
		return Stale
	}
	return Connecting
}

func (l *Link) report(s Status, err error) {
	l.status = s
	l.onStatus(s, err)
}
