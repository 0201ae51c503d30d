package poolgrpc

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// traffic is what became of a stream's messages. gRPC ends a stream at a bad message,
// which its context cannot tell from a client that has left.
type traffic struct {
	sent       atomic.Bool
	badRequest atomic.Bool
	badReply   atomic.Pointer[error]
}

// A stream has its task's context. Like any other, it passes no message once its
// context has ended, so a handler that only loops over it can be cancelled.
type stream struct {
	grpc.ServerStream
	ctx     context.Context
	traffic *traffic
}

func (s *stream) Context() context.Context { return s.ctx }

func (s *stream) SendMsg(m any) error {
	if s.ctx.Err() != nil {
		return ended(s.ctx)
	}
	err := s.ServerStream.SendMsg(m)
	if err == nil {
		s.traffic.sent.Store(true)
	} else if isBadMessage(err) {
		s.traffic.badReply.Store(new(err))
	}
	return err
}

func (s *stream) RecvMsg(m any) error {
	if s.ctx.Err() != nil {
		return ended(s.ctx)
	}
	err := s.ServerStream.RecvMsg(m)
	if isBadMessage(err) {
		s.traffic.badRequest.Store(true)
	}
	return err
}

// isBadMessage reports whether a stream's error is that of a message which is too
// large or does not fit its type.
func isBadMessage(err error) bool {
	code := status.Code(err)
	return code == codes.ResourceExhausted || code == codes.Internal
}
