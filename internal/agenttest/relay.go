package agenttest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// A Relay passes TCP connections on to a server of the test's, as a tunnel does,
// and can spoil them.
type Relay struct {
	listener net.Listener
	running  sync.WaitGroup
	frozen   atomic.Bool
	hold     atomic.Pointer[func()]

	mu    sync.Mutex
	conns []net.Conn
}

// StartRelay returns a relay to addr. It ends with the test.
func StartRelay(t testing.TB, addr string) *Relay {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &Relay{listener: listener}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
			if err != nil {
				_ = near.Close()
				continue
			}
			r.mu.Lock()
			r.conns = append(r.conns, near, far)
			r.mu.Unlock()
			r.running.Go(func() { r.copy(near, far, false) })
			r.running.Go(func() { r.copy(far, near, true) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		r.Cut()
		r.running.Wait()
	})
	return r
}

// Addr is the relay's host:port.
func (r *Relay) Addr() string { return r.listener.Addr().String() }

// Freeze makes links half open: they stay up, and all that is sent is lost.
// Those that have lost anything stay so after Freeze(false).
func (r *Relay) Freeze(on bool) { r.frozen.Store(on) }

// Cut closes the links that there are. New ones go through.
func (r *Relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.conns {
		_ = c.Close()
	}
	r.conns = nil
}

// Hold keeps back a viewer's next command, and closes held once it has it.
func (r *Relay) Hold() (held <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	r.hold.Store(new(func() { close(arrived); <-released }))
	return arrived, sync.OnceFunc(func() { close(released) })
}

// hasCommand looks past the pings and pongs that one read can bring ahead of a command.
func hasCommand(frames []byte) bool {
	const textMessage, maskedHeader, lengthBits = 0x81, 6, 0x7f
	for len(frames) > 1 && frames[0] != textMessage {
		frames = frames[min(len(frames), maskedHeader+int(frames[1]&lengthBits)):]
	}
	return len(frames) > 0 && frames[0] == textMessage
}

func (r *Relay) copy(to, from net.Conn, fromViewer bool) {
	buffer := make([]byte, 2<<10)
	lost := false
	for {
		n, err := from.Read(buffer)
		if fromViewer && hasCommand(buffer[:n]) {
			if hold := r.hold.Swap(nil); hold != nil {
				(*hold)()
			}
		}
		lost = lost || r.frozen.Load()
		if err == nil && !lost {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			if !lost {
				_ = to.Close()
			}
			return
		}
	}
}
