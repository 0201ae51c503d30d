package viewer

import (
	"errors"
	"net/netip"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
	"github.com/lifeguard-pools/lifeguard/protocol/client"
)

// An ID names an instance within a monitor. It outlasts restarts of the agent.
type ID string

// Status is the state of the link to an instance.
type Status = client.Status

// The states of a link.
const (
	Connecting = client.Connecting
	Live       = client.Live
	Stale      = client.Stale
	Refused    = client.Refused
)

// An Instance is one agent as a monitor sees it.
type Instance struct {
	ID       ID
	Label    string // unique, and safe to show
	App      string // see [human.AppOf]; empty until it is known
	Addr     string
	Origin   ID         // what Connect returned for it; the instances of one DNS name share it
	IP       netip.Addr // the address of that name at which it is, if that is known
	Local    bool       // found on this machine
	Recorded bool       // part of a replay
	Ended    bool       // a local one that is known to be gone, or one that has left its DNS name

	Status     Status
	Err        error // why it is not live, if that is known
	NeedsToken bool  // it was refused for its token
	Since      time.Time
	Synced     bool // its history has arrived

	// The times in these are by this machine's clock, if the agent's is far off.
	Hello   protocol.Hello
	Frame   *protocol.Frame  // the newest; nil until one comes
	Verdict protocol.Verdict // the worst of its pools'; empty if none has one
}

// Controllable reports whether the instance can be changed now.
func (i Instance) Controllable() bool { return i.Uncontrollable() == nil }

// Uncontrollable says why the instance cannot be changed now, or is nil if it can.
func (i Instance) Uncontrollable() error { return uncontrollable(i.Recorded, i.Status, &i.Hello) }

var errViewOnly = wire.Refuse(protocol.CodeViewOnly, "this token can only view")

func uncontrollable(recorded bool, status Status, hello *protocol.Hello) error {
	switch {
	case recorded:
		return ErrReplay
	case status != Live:
		return client.ErrNotConnected
	case hello.ViewOnly:
		return errViewOnly
	}
	return nil
}

// Uptime is how long the agent had run at its newest frame.
func (i Instance) Uptime() (up time.Duration, known bool) {
	if i.Frame == nil || i.Hello.Started.IsZero() || i.Frame.Run != i.Hello.Run {
		return 0, false
	}
	up = i.Frame.Time.Sub(i.Hello.Started)
	return max(up, 0), up > -skewNoticed
}

// Pool returns the newest sample of the instance's pool with a name, or nil.
func (i Instance) Pool(name string) *protocol.Pool { return poolIn(i.Frame, name, 0) }

// An instance's fields are guarded by its monitor's lock, except for id, link,
// clock and blackBox.
type instance struct {
	id       ID
	label    string
	target   client.Target
	link     *client.Link // nil in a replay
	local    *localAgent
	seat     *seat // if its target is a DNS name
	clock    clock
	blackBox blackBox

	status    Status
	err       error
	since     time.Time
	alerting  bool  // new alerts are news: the first backfill is over
	knownFrom int64 // in a replay: it ran before this, but that is not loaded
	runs      []run // those that it has been seen in, oldest first
	timeline
}

func (in *instance) view() Instance {
	v := Instance{
		ID: in.id, Label: in.label, App: in.app(), Ended: in.ended(), Addr: in.target.Addr, Local: in.target.Entry() != nil, Recorded: in.link == nil,
		Status: in.status, Err: in.err, NeedsToken: errors.Is(in.err, client.ErrToken), Since: in.since,
		Synced: in.synced, Hello: in.hello, Frame: in.latest,
	}
	if v.Origin = in.id; in.seat != nil {
		v.Origin, v.IP = in.seat.of.id, in.seat.pin.Addr()
	}
	if in.latest != nil && len(in.latest.Pools) == 0 {
		v.Verdict = protocol.Healthy
	}
	for i := range in.current() {
		if verdict := in.latest.Pools[i].Diagnosis.Verdict; v.Verdict == "" || verdict.Rank() > v.Verdict.Rank() {
			v.Verdict = verdict
		}
	}
	return v
}

func (in *instance) uncontrollable() error {
	return uncontrollable(in.link == nil, in.status, &in.hello)
}

// histories counts those of its pools, and its process's.
func (in *instance) histories() int { return max(len(in.pools), len(in.current())) + 1 }

func (in *instance) setStatus(s Status, err error) {
	if s != in.status {
		in.since = time.Now()
	}
	in.status, in.err = s, err
}

// take applies a message and reports whether it was a new event.
func (in *instance) take(msg protocol.Message, with ingest) (news bool) {
	switch {
	case msg.Hello != nil:
		in.greet(*msg.Hello)
	case msg.Frame != nil:
		if in.addLive(msg.Frame, with); in.link == nil { // a recording has no Synced
			in.noteRun()
		}
	case msg.Past != nil:
		in.addPast(msg.Past, with)
	case msg.Event != nil:
		return in.events.put(msg.Event)
	case msg.Synced:
		in.sync(with)
		in.noteRun()
		in.alerting = true
	}
	return false
}

func (in *instance) app() string {
	if e := in.target.Entry(); e != nil && in.appName == "" {
		return human.AppOf(e.Name, e.Host)
	}
	return in.appName
}
