package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"github.com/lifeguard-pools/lifeguard/agent/internal/feed"
	"github.com/lifeguard-pools/lifeguard/agent/internal/snapshot"
	"github.com/lifeguard-pools/lifeguard/internal/wire"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

const (
	commandsPerSecond = 100
	commandBurst      = 1000
	maxStackRequests  = 8 // workers commands of one viewer that wait for their stacks
	maxByLength       = 80
)

// Timing holds the deadlines of a viewer's connection.
type Timing struct {
	Ping    time.Duration // between pings
	Silence time.Duration // the longest that a viewer may send nothing, not even a pong
	Write   time.Duration // the longest that a viewer may take nothing in
	Goodbye time.Duration // for the last messages, when the agent closes
}

var standardTiming = Timing{Ping: 10 * time.Second, Silence: 30 * time.Second, Write: 10 * time.Second, Goodbye: time.Second}

// A viewer is one connection. One goroutine reads its commands and another
// writes all that it is sent.
type viewer struct {
	handler  *Handler
	conn     *websocket.Conn
	sub      *feed.Subscription
	addr     string
	viewOnly bool

	commands      *rate.Limiter
	stackRequests chan struct{}
	window        *window
	goroutines    sync.WaitGroup
}

func newViewer(h *Handler, conn *websocket.Conn, sub *feed.Subscription, addr string, viewOnly bool) *viewer {
	return &viewer{
		handler: h, conn: conn, sub: sub, addr: snapshot.Clip(protocol.OneLine(addr), maxByLength), viewOnly: viewOnly,
		commands:      rate.NewLimiter(commandsPerSecond, commandBurst),
		stackRequests: make(chan struct{}, maxStackRequests),
		window:        newWindow(),
	}
}

var errOverrun = errors.New("it fell too far behind")

// run returns when the connection is closed and its goroutines have ended.
func (v *viewer) run() {
	ctx, end := context.WithCancelCause(context.Background())
	for _, half := range []func(context.Context) error{v.read, (&writer{viewer: v}).run} {
		v.goroutines.Go(func() {
			defer end(nil)
			v.handler.guarded(func() { end(half(ctx)) })
		})
	}
	select {
	case <-ctx.Done():
	case <-v.sub.Overrun():
		end(errOverrun)
	case <-v.handler.closing.Done():
		select {
		case <-ctx.Done():
		case <-time.After(v.handler.Timing.Goodbye):
		}
	}
	end(nil)
	cut(v.conn.NetConn())
	v.goroutines.Wait()

	cause := context.Cause(ctx)
	if failure, ok := errors.AsType[net.Error](cause); ok && failure.Timeout() {
		v.handler.log.TurnedAway("viewer dropped", v.addr, "it stopped reading or answering")
	} else if errors.Is(cause, errOverrun) || errors.Is(cause, websocket.ErrReadLimit) {
		v.handler.log.TurnedAway("viewer dropped", v.addr, cause.Error())
	}
}

func (v *viewer) read(ctx context.Context) error {
	alive := func() error { return v.conn.SetReadDeadline(time.Now().Add(v.handler.Timing.Silence)) }
	v.conn.SetReadLimit(protocol.MaxCommandSize)
	v.conn.SetPongHandler(func(payload string) error {
		v.window.acknowledge(payload)
		return alive()
	})
	// The default handler gives a pong one second, and breaks a slow link that needs more.
	v.conn.SetPingHandler(func(payload string) error {
		_ = v.control(websocket.PongMessage, []byte(payload)) // the writer meets the same error
		return alive()
	})
	for {
		if err := alive(); err != nil {
			return err
		}
		_, data, err := v.conn.ReadMessage()
		if err != nil {
			return err
		}
		v.handle(ctx, data)
	}
}

// handle sees to it that the message gets exactly one reply.
func (v *viewer) handle(ctx context.Context, data []byte) {
	cmd, err := wire.DecodeCommand(data)
	refusal := v.refusal(cmd, err)
	switch {
	case refusal != nil:
		v.reply(protocol.Reply{ID: cmd.ID, Refusal: refusal})
	case cmd.Op == protocol.OpWorkers:
		// Stacks may have to wait their turn, and a resize must not wait behind them.
		v.stackRequests <- struct{}{}
		v.goroutines.Go(func() {
			reply := v.handler.pools.Do(ctx, cmd, "")
			<-v.stackRequests
			v.reply(reply)
		})
	default:
		v.reply(v.handler.pools.Do(ctx, cmd, v.describe(cmd.By)))
	}
}

func (v *viewer) refusal(cmd protocol.Command, decodeErr error) *protocol.Refusal {
	if !v.commands.Allow() {
		return wire.Refuse(protocol.CodeLimit, "over the limit of %d commands a second; slow down", commandsPerSecond)
	}
	if version, ok := errors.AsType[*protocol.VersionError](decodeErr); ok {
		return wire.Refuse(protocol.CodeInvalid, "the command has protocol version %d, but the agent speaks version %d", version.Got, protocol.Version)
	}
	switch {
	case decodeErr != nil:
		return wire.Refuse(protocol.CodeInvalid, "%.300s", decodeErr)
	case v.viewOnly && cmd.Op.Info().Changes:
		return wire.Refuse(protocol.CodeViewOnly, "this token is view-only; connect with the agent's main token to change a pool")
	case cmd.Op == protocol.OpWorkers && len(v.stackRequests) == maxStackRequests:
		return wire.Refuse(protocol.CodeLimit, "%d workers commands are still waiting for their stacks; slow down", maxStackRequests)
	}
	return nil
}

func (v *viewer) reply(r protocol.Reply) {
	if err := v.sub.Reply(r); err != nil {
		_ = v.sub.Reply(protocol.Reply{ID: r.ID, Refusal: wire.Refuse(protocol.CodeLimit, "the reply cannot be sent: %v", err)})
	}
}

// describe always ends in the address, which a viewer cannot make up.
func (v *viewer) describe(by string) string {
	if by = strings.TrimSpace(protocol.OneLine(by)); by == "" {
		by = "viewer"
	}
	return fmt.Sprintf("%s at %s", snapshot.Clip(by, maxByLength), v.addr)
}

func (v *viewer) control(kind int, payload []byte) error {
	return v.conn.WriteControl(kind, payload, time.Now().Add(v.handler.Timing.Write))
}
