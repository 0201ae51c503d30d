package poolgrpc

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// A call is one RPC on its way through the pool.
type call struct {
	handle  pool.Task
	traffic traffic // zero for a unary call

	incoming context.Context // as the interceptor got it
	client   context.Context // the same, but its cause tells a deadline from a cancel

	started, returned bool
	answer            error // the handler's, for the client
}

// do runs the handler on s, and returns the error for the client.
func (c *call) do(ctx context.Context, s pool.Service, opts []pool.Option) error {
	client, release := withDeadlineCause(ctx)
	defer release()
	c.incoming, c.client = ctx, client

	switch err := s.Do(client, c.run, opts...); {
	case c.answer != nil:
		return c.answer
	case err == nil && c.returned:
		return nil
	case client.Err() != nil:
		return ended(client)
	case !c.started:
		return refusal(err)
	default: // the pool's middleware failed the call, or recovered its panic
		return internal(err)
	}
}

func (c *call) run(ctx context.Context) error {
	c.started = true
	err := c.handle(ctx)
	c.returned, c.answer = true, err

	switch unsent := c.traffic.badReply.Load(); {
	case unsent != nil:
		return *unsent
	case c.traffic.badRequest.Load():
		return nil
	case c.incoming.Err() != nil, c.client.Err() != nil: // either may end first
		return c.unheard()
	case err == nil, isClientMistake(codeOf(err)):
		return nil
	case codeOf(err) == codes.Canceled && errors.Is(context.Cause(ctx), pool.ErrShutdown):
		c.answer = shutDown(err) // the client did not cancel, and may try elsewhere
	}
	return err
}

// unheard is the result of a task whose client has gone, whatever its handler made of that.
func (c *call) unheard() error {
	<-c.client.Done() // it follows c.incoming in a moment
	if c.traffic.sent.Load() && !timedOut(c.client) {
		return nil // many a stream has no other end than that its client leaves
	}
	return c.client.Err()
}
