package client

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// overlap is how much more history a link asks for than it has missed, to
// allow for the handshake and for frames that were under way.
const overlap = 30 * time.Second

// resume joins the history of a new connection to what a link has delivered.
type resume struct {
	have    *protocol.Frame // all history up to this frame has been delivered
	haveAt  time.Time       // when that was the newest live frame; zero if it never was
	live    *protocol.Frame
	synced  bool
	reaches bool // this connection's history goes back to have
}

// history returns how much history to ask for, given the most that is wanted.
func (r *resume) history(most time.Duration) time.Duration {
	if r.haveAt.IsZero() || most < 0 {
		return most
	}
	missed := time.Since(r.haveAt).Round(time.Second) + overlap
	if most == 0 {
		return missed
	}
	return min(missed, most)
}

// pass delivers m unless it is history that was delivered before.
func (r *resume) pass(m protocol.Message, deliver func(protocol.Message)) {
	switch {
	case m.Hello != nil:
		if r.have != nil && r.have.Run != m.Hello.Run {
			r.have, r.haveAt = nil, time.Time{}
		}
		r.live, r.synced, r.reaches = nil, false, false
	case m.Past != nil:
		if r.have != nil && !m.Past.Time.After(r.have.Time) {
			r.reaches = true
			return
		}
		r.join(deliver)
		r.have = m.Past
	case m.Frame != nil:
		r.live = m.Frame
	case m.Synced:
		r.join(deliver)
		r.synced = true
	}
	if r.synced && r.live != nil && r.live != r.have {
		r.have, r.haveAt = r.live, time.Now()
	}
	deliver(m)
}

func (r *resume) join(deliver func(protocol.Message)) {
	if r.reaches {
		r.reaches = false
		deliver(protocol.Message{Version: protocol.Version, Past: r.have})
	}
}
