package viewer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// MaxInstances is the most agents that a monitor follows.
const MaxInstances = 1000

// ErrReplay is the answer of a replay to a command or a new connection.
var ErrReplay = errors.New("this is a recording, so nothing can be changed")

var errClosed = errors.New("the monitor is closed")

// Options configure a monitor. The zero value will do.
type Options struct {
	// History is how much of the past to ask each agent for; 0 is all, and
	// negative is none. Current figures need [Window].
	History time.Duration
	// Step is the least time between past frames. With 0 it is none, but grows
	// with the size of a fleet.
	Step time.Duration
	// Pool and NoTasks ask for less, as those of [client.Options] do.
	Pool    string
	NoTasks bool
	// By names the viewer in the agents' change logs.
	By string
	// Timeout is [client.Options.Timeout].
	Timeout time.Duration
	// Resolver looks names up; nil is the system's.
	Resolver *net.Resolver
	// Only, if set, are the addresses at which a name is followed.
	Only []netip.Addr
}

// A Monitor follows agents. It is safe for concurrent use.
type Monitor struct {
	options Options
	changed chan struct{}
	ctx     context.Context // ends on Close
	stop    context.CancelFunc
	running sync.WaitGroup

	// mu guards the fields below and every instance. A link's callbacks take
	// it, so links are closed without it.
	mu        sync.Mutex
	instances []*instance // in the order in which they were added
	byID      map[ID]*instance
	settled   chan struct{} // closed on the next change, if someone waits
	alerts    []Event
	recorders []*Recorder
	finder    finder
	names     map[ID]*name
	oneApp    bool
	replay    *Replay   // that feeds it; nil for live agents
	position  time.Time // of a replay
	rewound   bool      // the position is before the end
	tally     tally     // scratch space
}

// New returns a monitor that follows nothing yet.
func New(o Options) *Monitor {
	ctx, stop := context.WithCancel(context.Background())
	return &Monitor{options: o, changed: make(chan struct{}, 1), ctx: ctx, stop: stop, byID: map[ID]*instance{}, names: map[ID]*name{}}
}

// Close ends all links and recordings. What the monitor holds can still be read.
func (m *Monitor) Close() {
	m.mu.Lock()
	m.stop()
	for _, in := range m.instances {
		m.closeLocked(in.link)
	}
	recorders := slices.Clone(m.recorders)
	m.mu.Unlock()
	for _, r := range recorders {
		_ = r.Close() // its owner gets the same error
	}
	m.running.Wait()
}

// closeLocked closes a link in the background.
func (m *Monitor) closeLocked(l *client.Link) {
	if l != nil {
		m.running.Go(l.Close)
	}
}

// Changed delivers a value after any change; several may come as one. It is for
// a single receiver.
func (m *Monitor) Changed() <-chan struct{} { return m.changed }

func (m *Monitor) notifyLocked() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
	if m.settled != nil {
		close(m.settled)
		m.settled = nil
	}
}

// Connect starts to follow an agent. If it is followed already, its link starts
// again with t's token. An error is about the address: how the connection goes
// is in its [Instance]. A DNS name that has several addresses becomes an instance for
// each, as they come and go. The ID is then that of the first, and the Origin of all.
func (m *Monitor) Connect(t client.Target) (ID, error) {
	ids, err := m.ConnectAll(t)
	return ids[0], err
}

// ConnectAll is Connect for many agents, which then share the work of sending
// history evenly. The ID of one that fails is "".
func (m *Monitor) ConnectAll(targets ...client.Target) ([]ID, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	ids, errs := make([]ID, len(targets)), make([]error, len(targets))
	fleet := len(m.instances) + len(targets)
	for i, t := range targets {
		address, err := t.URL()
		switch id := ID(address); {
		case err != nil:
		case t.Name() != "":
			err = m.followNameLocked(id, t, fleet)
		case m.byID[id] != nil:
			m.retargetLocked(m.byID[id], t)
		default:
			err = m.addLocked(&instance{id: id, target: t}, fleet)
		}
		if errs[i] = err; err == nil {
			ids[i] = ID(address)
		}
	}
	relabel(m.instances)
	return ids, errors.Join(errs...)
}

// addLocked starts to follow in, which will be one of so many.
func (m *Monitor) addLocked(in *instance, fleet int) error {
	switch {
	case m.replay != nil:
		return ErrReplay
	case m.ctx.Err() != nil:
		return errClosed
	case len(m.instances) >= MaxInstances:
		return fmt.Errorf("a monitor follows at most %d agents; use Prometheus for a larger fleet", MaxInstances)
	}
	step := m.options.Step
	if step == 0 && m.options.History == 0 && fleet > 4 {
		// Every frame from everyone would be gigabytes.
		step = time.Duration(min(1+fleet/10, 15)) * time.Second
	}
	in.since, in.clock.timeout = time.Now(), m.options.Timeout
	in.link = client.Connect(in.target, client.Options{
		History: m.options.History, Step: step, Pool: m.options.Pool, NoTasks: m.options.NoTasks,
		By: m.options.By, Timeout: m.options.Timeout,
		OnMessage: in.clock.correcting(func(msg protocol.Message) {
			if pools := m.receive(in, msg); m.options.History == 0 {
				in.blackBox.keep(msg, time.Duration(1+pools/64)*time.Second)
			}
		}),
	}, func(s Status, err error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if in.setStatus(s, err); in.seat != nil && in.seat.of.spread {
			relabel(m.instances) // its twin may be the better link now
		}
		m.notifyLocked()
	})
	m.instances, m.byID[in.id] = append(m.instances, in), in
	for _, r := range m.recorders {
		if r.everything {
			r.tapLocked(in)
		}
	}
	m.notifyLocked()
	return nil
}

func (m *Monitor) retargetLocked(in *instance, t client.Target) {
	if in.link == nil {
		return
	}
	in.target, in.err, in.synced = t, nil, false
	in.link.Retarget(t)
	for _, r := range m.recorders {
		if tap := r.taps[in]; tap != nil {
			tap.link.Retarget(t)
		}
	}
	m.notifyLocked()
}

// receive applies a message, and returns the number of pools in the monitor.
func (m *Monitor) receive(in *instance, msg protocol.Message) (pools int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	pools = m.poolsLocked()
	news := in.take(msg, ingest{detailFor(pools), &m.tally})
	if news && in.alerting && msg.Event.Alert != nil && !msg.Event.Alert.Muted && !m.isTwinLocked(in) {
		m.alerts = append(m.alerts[max(0, len(m.alerts)+1-maxAlerts):], in.event(*msg.Event))
	}
	if msg.Hello != nil {
		relabel(m.instances)
	}
	m.notifyLocked()
	return pools
}

// poolsLocked counts the histories that share the monitor's memory.
func (m *Monitor) poolsLocked() (n int) {
	for _, in := range m.instances {
		n += in.histories()
	}
	return n
}

// Do sends a command to one instance and waits for the reply; the errors are
// those of [client.Conn.Do]. What the monitor shows changes only with the
// agent's next frame. Changes go through package change.
func (m *Monitor) Do(ctx context.Context, id ID, cmd protocol.Command) (protocol.Reply, error) {
	m.mu.Lock()
	in := m.byID[id]
	m.mu.Unlock()
	switch {
	case in == nil:
		return protocol.Reply{}, client.ErrNotConnected
	case in.link == nil:
		return protocol.Reply{}, ErrReplay
	}
	reply, err := in.link.Do(ctx, cmd)
	return shifted(reply, -in.clock.ahead()), err
}

// Retry dials an instance again at once.
func (m *Monitor) Retry(id ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if in := m.byID[id]; in != nil {
		m.retargetLocked(in, in.target)
	}
}

// Remove stops following an instance and forgets its history. A local one comes
// back only if it restarts. One of a DNS name takes the whole name with it.
func (m *Monitor) Remove(id ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch in := m.byID[id]; {
	case in != nil && in.seat != nil:
		m.dropNameLocked(in.seat.of)
	case m.names[id] != nil:
		m.dropNameLocked(m.names[id])
	case in != nil:
		m.removeLocked(in)
	}
}

func (m *Monitor) removeLocked(in *instance) {
	if m.replay != nil || m.ctx.Err() != nil {
		return
	}
	m.instances = slices.DeleteFunc(m.instances, func(other *instance) bool { return other == in })
	delete(m.byID, in.id)
	m.closeLocked(in.link)
	for _, r := range m.recorders {
		r.untapLocked(in)
	}
	relabel(m.instances)
	m.notifyLocked()
}
