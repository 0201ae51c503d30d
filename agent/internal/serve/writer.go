package serve

import (
	"context"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// writeChunk is how much a viewer has to take in within [Timing.Write].
const writeChunk = 32 << 10

// A writer sends a viewer its messages. Replies and changes go at once, and the
// rest as the window has room. Live frames and the backlog share that equally.
type writer struct {
	*viewer

	live, past feed.Parts // what is left of the frame of each kind that is being sent
	measured   bool       // a frame has gone out, so the window tells of the link
	synced     bool       // the backlog has been sent
	owed       int        // bytes of the backlog that go before the next live frame
	scratch    []byte
}

func (w *writer) run(ctx context.Context) error {
	pings := time.NewTicker(w.handler.Timing.Ping)
	defer pings.Stop()
	atOnce := make(chan struct{})
	close(atOnce)
	for {
		sent, err := w.sendNext()
		if err != nil {
			return err
		}
		var again <-chan struct{}
		if sent {
			again = atOnce
		}
		select {
		case <-ctx.Done():
			return nil
		case <-w.handler.closing.Done():
			return w.sayGoodbye(ctx)
		case <-pings.C:
			if err := w.ping(0); err != nil {
				return err
			}
		case <-again:
		case <-w.sub.Ready():
		case <-w.window.opened:
		}
	}
}

// sendNext sends one message, if any may go now.
func (w *writer) sendNext() (sent bool, err error) {
	room := w.window.room()
	backlog := room > 0 && !w.synced
	if backlog && w.owed > 0 && len(w.live) == 0 {
		room = 0
	}
	if sent, err = w.sendLive(room); sent || !backlog {
		return sent, err
	}
	return true, w.sendBacklog()
}

func (w *writer) sendLive(room int) (sent bool, err error) {
	if room == 0 || len(w.live) == 0 {
		m, ok := w.sub.Next(room)
		switch {
		case !ok:
			return false, nil
		case !m.Frame:
			if m.Confirms {
				w.live = nil // viewers drop a frame that is left unfinished
			}
			return true, w.send(m.Parts[0])
		case w.measured:
			m.Parts = split(m.Parts, w.window.capacity())
		}
		w.live, w.owed, w.measured = m.Parts, m.Parts.Size(), true
	}
	part := w.live[0]
	if w.live = w.live[1:]; len(w.live) == 0 {
		w.live = nil // or it would keep the frame from the collector
	}
	return true, w.send(part)
}

func (w *writer) sendBacklog() (err error) {
	if len(w.past) == 0 {
		parts, isFrame := w.sub.NextKept()
		if parts == nil {
			w.synced, w.past, w.scratch = true, nil, nil
			if parts, err = wire.Encode(protocol.Message{Synced: true}); err != nil {
				return err
			}
		}
		if !isFrame {
			w.owed -= len(parts[0])
			return w.send(parts[0])
		}
		w.past = split(parts, w.window.capacity())
	}
	w.scratch, w.past = wire.AppendPast(w.scratch[:0], w.past[0]), w.past[1:]
	w.owed -= len(w.scratch)
	return w.send(w.scratch)
}

// send pings after each chunk, so that a viewer is dropped for standing still
// and never for the size of a message.
func (w *writer) send(message []byte) error {
	if w.window.wantsProbe() {
		if err := w.ping(0); err != nil {
			return err
		}
	}
	out, err := w.conn.NextWriter(websocket.TextMessage)
	if err != nil {
		return err
	}
	buffered := 0 // each chunk stays in the connection's buffer until the next pushes it out
	for chunk := range slices.Chunk(message, writeChunk) {
		_ = w.conn.SetWriteDeadline(time.Now().Add(w.handler.Timing.Write)) // only notes the time
		if _, err = out.Write(chunk); err == nil && buffered > 0 {
			err = w.ping(buffered)
		}
		if err != nil {
			return err
		}
		buffered = len(chunk)
	}
	if err := out.Close(); err != nil {
		return err
	}
	return w.ping(buffered)
}

// ping follows n bytes that were just sent.
func (w *writer) ping(n int) error { return w.control(websocket.PingMessage, w.window.mark(n)) }

// sayGoodbye sends what waits, window or not, and lets the viewer hang up.
// Closing first could reset the connection, and cost it the last messages.
func (w *writer) sayGoodbye(ctx context.Context) (err error) {
	for sent := true; sent && err == nil; {
		sent, err = w.sendLive(max(w.window.room(), 1))
	}
	if err == nil {
		err = w.control(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, closedReason))
	}
	if err == nil {
		<-ctx.Done()
	}
	return err
}
