package agent

import (
	"context"
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// writeChunk is how much a viewer has to take in within timing.write.
const writeChunk = 32 << 10

// write sends live messages as they come, and the backlog in between.
func (v *viewer) write(ctx context.Context) error {
	pings := time.NewTicker(v.agent.timing.ping)
	defer pings.Stop()
	var scratch []byte
	for synced := false; ; {
		err := v.sendLive()
		if err != nil {
			return err
		}
		var proceed <-chan struct{}
		if !synced {
			proceed = v.pacer.open
		}
		select {
		case <-ctx.Done():
			return nil
		case <-v.agent.closing.Done():
			return v.sayGoodbye(ctx)
		case <-v.sub.Ready():
		case <-pings.C:
			err = v.control(websocket.PingMessage, v.pacer.payload())
		case <-proceed:
			if synced, err = v.sendKept(&scratch); synced {
				scratch = nil
			}
		}
		if err != nil {
			return err
		}
	}
}

// sendLive leaves what is queued meanwhile for the next round, so that pings
// and the backlog get their turn on a slow link.
func (v *viewer) sendLive() error {
	for range v.sub.Queued() {
		if err := v.send(v.sub.Next()...); err != nil {
			return err
		}
	}
	return nil
}

// sendKept sends the next message of the backlog, or says that there is none.
func (v *viewer) sendKept(scratch *[]byte) (synced bool, err error) {
	parts, frame := v.sub.NextKept()
	if parts == nil {
		if parts, err = protocol.Encode(protocol.Message{Synced: true}); err != nil {
			return false, err
		}
		return true, v.send(parts...)
	}
	for _, part := range parts {
		if frame {
			*scratch = protocol.AppendPast((*scratch)[:0], part)
			part = *scratch
		}
		if err := v.send(part); err != nil {
			return false, err
		}
	}
	if v.pacer.sent(parts.Size()) {
		err = v.control(websocket.PingMessage, v.pacer.payload())
	}
	return false, err
}

func (v *viewer) send(messages ...[]byte) error {
	for _, message := range messages {
		if err := v.sendOne(message); err != nil {
			return err
		}
	}
	return nil
}

// sendOne drops a viewer for standing still, and not for the size of a message.
func (v *viewer) sendOne(message []byte) error {
	w, err := v.conn.NextWriter(websocket.TextMessage)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(message, writeChunk) {
		_ = v.conn.SetWriteDeadline(time.Now().Add(v.agent.timing.write)) // only notes the time
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return w.Close()
}

func (v *viewer) control(kind int, payload []byte) error {
	return v.conn.WriteControl(kind, payload, time.Now().Add(v.agent.timing.write))
}

// sayGoodbye waits for the viewer to hang up. Closing first could reset the
// connection, and cost the viewer the last messages.
func (v *viewer) sayGoodbye(ctx context.Context) error {
	err := v.sendLive()
	if err == nil {
		err = v.control(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ErrClosed.Error()))
	}
	if err == nil {
		<-ctx.Done()
	}
	return err
}
