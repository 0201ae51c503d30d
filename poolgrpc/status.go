package poolgrpc

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// isClientMistake leaves out RESOURCE_EXHAUSTED, which may be passed on from an
// overloaded server behind this one.
func isClientMistake(code codes.Code) bool {
	switch code {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.PermissionDenied,
		codes.FailedPrecondition, codes.Aborted, codes.OutOfRange, codes.Unauthenticated:
		return true
	}
	return false
}

// codeOf returns the code that the server sends for a handler's error.
func codeOf(err error) codes.Code {
	if s, ok := status.FromError(err); ok {
		return s.Code()
	}
	return status.FromContextError(err).Code()
}

// A statusError gives outer interceptors the pool's reason, and the client only a
// status: the pool's name and sizes are not its business.
type statusError struct {
	status *status.Status
	cause  error
}

func (e *statusError) GRPCStatus() *status.Status { return e.status }
func (e *statusError) Error() string              { return e.status.String() + ": " + e.cause.Error() }
func (e *statusError) Unwrap() error              { return e.cause }

// refusal is the answer to a call whose handler never ran.
func refusal(err error) error {
	switch {
	case errors.Is(err, pool.ErrShutdown):
		return shutDown(err)
	case errors.Is(err, pool.ErrRejected), errors.Is(err, pool.ErrDiscarded), errors.Is(err, pool.ErrExpired):
		return &statusError{status.New(codes.ResourceExhausted, "the server is too busy; try again shortly"), err}
	}
	return internal(err)
}

func shutDown(err error) error {
	return &statusError{status.New(codes.Unavailable, "the server is shutting down"), err}
}

// ended is the answer to a call whose context has ended.
func ended(ctx context.Context) error {
	err := ctx.Err()
	if timedOut(ctx) {
		err = context.DeadlineExceeded
	}
	return &statusError{status.FromContextError(err), context.Cause(ctx)}
}

var errNoAnswer = errors.New("the pool's middleware returned nil, but the handler has not returned")

// internal is the answer to a call that the server's own setup has failed. A
// status that the pool's middleware chose is kept.
func internal(err error) error {
	if err == nil {
		err = errNoAnswer
	}
	if _, ok := status.FromError(err); ok {
		return err
	}
	return &statusError{status.New(codes.Internal, "the server could not run the call"), err}
}
