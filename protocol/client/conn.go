package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// A Conn is one connection to an agent. It is safe for concurrent use.
type Conn struct {
	ws      *websocket.Conn
	options Options
	hello   protocol.Hello
	outbox  chan []byte
	done    chan struct{}
	err     error // set before done is closed
	running sync.WaitGroup

	// A ping carries its time since opened. What is read after its pong was sent
	// after that time, whatever the agent's clock says.
	opened   time.Time
	answered atomic.Int64

	heard atomic.Int64 // when bytes of a message last came, also since opened

	// These belong to the reading goroutine.
	decoder wire.Decoder
	buffer  bytes.Buffer

	mu      sync.Mutex // guards the fields below
	lastID  uint64
	waiting map[uint64]chan protocol.Reply
}

func newConn(ws *websocket.Conn, o Options) *Conn {
	ws.SetReadLimit(protocol.MaxMessageSize)
	if o.OnMessage == nil {
		o.OnMessage = func(protocol.Message) {}
	}
	c := &Conn{
		ws: ws, options: o, opened: time.Now(),
		outbox: make(chan []byte), done: make(chan struct{}),
		waiting: map[uint64]chan protocol.Reply{},
	}
	ws.SetPongHandler(func(payload string) error {
		if sent, err := time.ParseDuration(payload); err == nil {
			c.answered.Store(int64(sent))
		}
		return nil
	})
	return c
}

// lag is the least time for which a ping has gone unanswered. It grows where an
// agent sends more than the link carries, as those of older releases do.
func (c *Conn) lag() time.Duration {
	return time.Since(c.opened) - time.Duration(c.answered.Load()) - c.options.Timeout
}

// silence is the time since any part of a message came. Pings and pongs do not count.
func (c *Conn) silence() time.Duration { return time.Since(c.opened) - time.Duration(c.heard.Load()) }

type heardReader struct {
	io.Reader
	conn *Conn
}

func (r heardReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if n > 0 {
		r.conn.heard.Store(int64(time.Since(r.conn.opened)))
	}
	return n, err
}

// Hello says which process c has reached.
func (c *Conn) Hello() protocol.Hello { return c.hello }

// Done is closed when the connection has ended and OnMessage has returned.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Err says why the connection ended, or is nil while it lasts.
func (c *Conn) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// Close ends the connection. OnMessage is not called after it returns.
func (c *Conn) Close() {
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = c.ws.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(100*time.Millisecond))
	_ = c.ws.Close()
	c.running.Wait()
}

// Do sends a command and waits for its reply. It sets the command's version
// and ID. A refusal is returned as the error, along with the reply.
func (c *Conn) Do(ctx context.Context, cmd protocol.Command) (protocol.Reply, error) {
	if err := ctx.Err(); err != nil {
		return protocol.Reply{}, err
	}
	answer := make(chan protocol.Reply, 1)
	c.mu.Lock()
	c.lastID++
	cmd.Version, cmd.ID, cmd.By = protocol.Version, c.lastID, cmp.Or(cmd.By, c.options.By)
	c.waiting[cmd.ID] = answer
	c.mu.Unlock()
	defer c.claim(cmd.ID)

	data, err := json.Marshal(cmd)
	if err != nil {
		return protocol.Reply{}, err
	}
	if len(data) > protocol.MaxCommandSize {
		return protocol.Reply{}, fmt.Errorf("the command takes %d bytes, and the limit is %d", len(data), protocol.MaxCommandSize)
	}
	timeout := time.NewTimer(c.options.Timeout)
	defer timeout.Stop()
	select {
	case c.outbox <- data:
	case <-c.done:
		return protocol.Reply{}, ErrNotConnected
	case <-timeout.C:
		return protocol.Reply{}, ErrNotConnected
	case <-ctx.Done():
		return protocol.Reply{}, ctx.Err()
	}

	select {
	case reply := <-answer:
		return outcome(reply)
	case <-c.done:
		err = ErrDropped
	case <-timeout.C:
		err = ErrSilent
	case <-ctx.Done():
		err = fmt.Errorf("%w (%w)", ErrSilent, ctx.Err())
	}
	// The reply may have been the last thing to arrive.
	if len(answer) > 0 {
		return outcome(<-answer)
	}
	return protocol.Reply{}, err
}

func outcome(reply protocol.Reply) (protocol.Reply, error) {
	if reply.Refusal != nil {
		return reply, reply.Refusal
	}
	return reply, nil
}

// claim removes the place where a command's reply is awaited, if any.
func (c *Conn) claim(id uint64) chan<- protocol.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer := c.waiting[id]
	delete(c.waiting, id)
	return answer
}

func (c *Conn) readHello() error {
	m, err := c.next()
	if errors.Is(err, protocol.ErrMalformed) || err == nil && m.Hello == nil {
		return fmt.Errorf("%w: what answers there is not a Lifeguard agent", ErrRefused)
	}
	if err == nil {
		c.hello = *m.Hello
	}
	return err
}

func (c *Conn) start() {
	c.running.Go(c.write)
	c.running.Go(func() {
		c.err = c.read()
		_ = c.ws.Close()
		close(c.done)
	})
}

func (c *Conn) read() error {
	hello := c.hello
	c.options.OnMessage(protocol.Message{Version: protocol.Version, Hello: &hello})
	for {
		m, err := c.next()
		switch {
		case errors.Is(err, protocol.ErrMalformed):
			// Counters are cumulative, so the next good frame makes up for it.
		case err != nil:
			return err
		case m.Reply != nil:
			if answer := c.claim(m.Reply.ID); answer != nil {
				answer <- *m.Reply
			}
		default:
			c.options.OnMessage(m)
		}
	}
}

// next returns the next whole message.
func (c *Conn) next() (protocol.Message, error) {
	for {
		c.buffer.Reset()
		_, r, err := c.ws.NextReader()
		if err == nil {
			_, err = c.buffer.ReadFrom(heardReader{r, c})
		}
		if err != nil {
			return protocol.Message{}, c.explainEnd(err)
		}
		m, whole, err := c.decoder.Decode(c.buffer.Bytes())
		if _, ok := errors.AsType[*protocol.VersionError](err); ok {
			err = fmt.Errorf("%w: %w", ErrRefused, err)
		}
		if whole || err != nil {
			return m, err
		}
	}
}

func (c *Conn) explainEnd(err error) error {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		switch {
		case closed.Code == websocket.CloseAbnormalClosure:
			return errors.New("the link dropped")
		case closed.Text == "":
			return errors.New("the agent closed the connection")
		}
		return fmt.Errorf("the agent closed the connection: %s", protocol.OneLine(closed.Text))
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("nothing came from the agent for %s", human.Duration(3*c.options.Timeout))
	}
	if errors.Is(err, websocket.ErrReadLimit) {
		return fmt.Errorf("the agent sent a message above the limit of %s", human.Bytes(protocol.MaxMessageSize))
	}
	return fmt.Errorf("the link dropped: %w", err)
}

// write is the connection's only writer of messages. Its pings keep an agent
// with a long sample interval from looking dead.
func (c *Conn) write() {
	ping := time.NewTicker(c.options.Timeout)
	defer ping.Stop()
	for {
		var data []byte
		kind := websocket.TextMessage
		select {
		case data = <-c.outbox:
		case <-ping.C:
			kind, data = websocket.PingMessage, []byte(time.Since(c.opened).String())
		case <-c.done:
			return
		}
		_ = c.ws.SetWriteDeadline(time.Now().Add(3 * c.options.Timeout))
		if c.ws.WriteMessage(kind, data) != nil {
			_ = c.ws.Close()
			return
		}
	}
}
