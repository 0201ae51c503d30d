package poolgrpc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// sweep is how long a pool may take to drop a call whose client has gone.
const sweep = 100 * time.Millisecond

func TestOnlyServerFaultsAreFailures(t *testing.T) {
	mistakes := []codes.Code{codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.PermissionDenied,
		codes.FailedPrecondition, codes.Aborted, codes.OutOfRange, codes.Unauthenticated}
	faults := []codes.Code{codes.Canceled, codes.Unknown, codes.DeadlineExceeded, codes.ResourceExhausted,
		codes.Unimplemented, codes.Internal, codes.Unavailable, codes.DataLoss}
	bothKinds(t, setup{}, func(f *fixture) {
		var want pool.Outcomes
		for i, code := range append(mistakes, faults...) {
			sent, err := status.New(code, "the handler's words").WithDetails(wrapperspb.String("detail"))
			if err != nil {
				f.Fatal(err)
			}
			f.handle = func(context.Context, string) error { return sent.Err() }
			if got := status.Convert(f.call(f.Context(), "")); !proto.Equal(got.Proto(), sent.Proto()) {
				f.Errorf("the client got %v, want %v", got.Proto(), sent.Proto())
			}
			if i < len(mistakes) {
				want.Succeeded++
			} else {
				want.Failed++
			}
			f.wantOutcomes(want)
		}
	})
}

func TestWrappedMistakeIsNoFailure(t *testing.T) {
	bothKinds(t, setup{}, func(f *fixture) {
		f.handle = func(context.Context, string) error {
			return fmt.Errorf("order 7: %w", status.Error(codes.NotFound, "gone"))
		}
		f.wantCode(f.call(f.Context(), ""), codes.NotFound)
		f.wantOutcomes(pool.Outcomes{Succeeded: 1})
	})
}

func TestPoolCanExcuseAFault(t *testing.T) {
	c := pool.Config{IsFailure: func(err error) bool { return status.Code(err) != codes.ResourceExhausted }}
	bothKinds(t, setup{pool: c}, func(f *fixture) {
		f.handle = func(context.Context, string) error { return status.Error(codes.ResourceExhausted, "over quota") }
		f.wantCode(f.call(f.Context(), ""), codes.ResourceExhausted)
		f.wantOutcomes(pool.Outcomes{Succeeded: 1})
	})
}

func TestAnotherPoolsRefusalIsTheHandlersError(t *testing.T) {
	bothKinds(t, setup{}, func(f *fixture) {
		for _, cause := range []error{pool.ErrRejected, pool.ErrDiscarded, pool.ErrExpired, pool.ErrShutdown} {
			own := fmt.Errorf("mail: %w", cause)
			f.handle = func(context.Context, string) error { return own }
			if got := status.Convert(f.call(f.Context(), "")); got.Code() != codes.Unknown || got.Message() != own.Error() {
				f.Errorf("the client got %v, want Unknown and %q", got, own)
			}
		}
		f.wantOutcomes(pool.Outcomes{Failed: 4})
	})
}

func TestLackOfRoomIsResourceExhausted(t *testing.T) {
	for name, tt := range map[string]struct {
		pool  pool.Config
		cause error
		want  pool.Outcomes
	}{
		"rejected":  {pool.Config{}, pool.ErrRejected, pool.Outcomes{Rejected: 1}},
		"discarded": {pool.Config{Rejection: pool.Discard}, pool.ErrDiscarded, pool.Outcomes{Discarded: 1}},
		"expired":   {pool.Config{QueueCapacity: 1, MaxQueueWait: time.Second}, pool.ErrExpired, pool.Outcomes{Expired: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			bothKinds(t, setup{pool: tt.pool}, func(f *fixture) {
				f.occupy()
				got := status.Convert(f.call(f.Context(), ""))
				if got.Code() != codes.ResourceExhausted || strings.Contains(got.Message(), "pool") {
					f.Errorf("the client got %v, want ResourceExhausted and nothing of the pool", got)
				}
				f.wantSeen(codes.ResourceExhausted, tt.cause)
				f.wantOutcomes(tt.want)
			})
		})
	}
}

func TestShutdownIsUnavailable(t *testing.T) {
	bothKinds(t, setup{pool: pool.Fixed(1, 1)}, func(f *fixture) {
		f.handle = untilCancelled
		running, queued := f.start(f.Context(), ""), f.start(f.Context(), "")
		f.pool.ShutdownNow()
		f.wantCode(<-running, codes.Unavailable)
		f.wantCode(<-queued, codes.Unavailable)
		f.wantCode(f.call(f.Context(), ""), codes.Unavailable)
		f.wantOutcomes(pool.Outcomes{Failed: 1, Interrupted: 1, CalledOff: 1, Abandoned: 1, Rejected: 1})
	})
}

func TestOperatorCancelsARunningCall(t *testing.T) {
	bothKinds(t, setup{}, func(f *fixture) {
		f.handle = untilCancelled
		running := f.start(f.Context(), "")
		f.pool.CancelTasks(f.method, 0)
		f.wantCode(<-running, codes.Canceled)
		f.wantOutcomes(pool.Outcomes{Failed: 1, Interrupted: 1, CalledOff: 1})
	})
}

func TestClientThatGivesUpKeepsItsCode(t *testing.T) {
	const timeout = 100 * time.Millisecond // too soon for the pool to take a bare cancel for impatience
	for name, tt := range map[string]struct {
		cancelAfter     time.Duration
		code            codes.Code
		cause           error
		queued, running pool.Outcomes
	}{
		"deadline": {time.Hour, codes.DeadlineExceeded, context.DeadlineExceeded,
			pool.Outcomes{Expired: 1}, pool.Outcomes{Failed: 1, Interrupted: 1}},
		"reset just ahead of the deadline": {timeout - time.Millisecond, codes.DeadlineExceeded, context.DeadlineExceeded,
			pool.Outcomes{Expired: 1}, pool.Outcomes{Failed: 1, Interrupted: 1}},
		"cancel": {timeout / 10, codes.Canceled, context.Canceled,
			pool.Outcomes{Expired: 1, Withdrawn: 1}, pool.Outcomes{Failed: 1, Interrupted: 1, CalledOff: 1}},
	} {
		giveUp := func(f *fixture) {
			ctx, cancel := context.WithTimeout(f.Context(), timeout)
			defer cancel()
			time.AfterFunc(tt.cancelAfter, cancel)
			want := codes.DeadlineExceeded
			if tt.cancelAfter < timeout {
				want = codes.Canceled
			}
			f.wantCode(f.call(ctx, ""), want)
			time.Sleep(sweep)
		}
		waiting := func(want pool.Outcomes) func(*fixture) {
			return func(f *fixture) {
				f.occupy()
				giveUp(f)
				f.wantSeen(tt.code, tt.cause)
				f.wantOutcomes(want)
			}
		}
		t.Run(name+"/queued", func(t *testing.T) { bothKinds(t, setup{pool: pool.Fixed(1, 1)}, waiting(tt.queued)) })
		t.Run(name+"/blocked", func(t *testing.T) {
			bothKinds(t, setup{pool: pool.Config{Rejection: pool.Block}}, waiting(pool.Outcomes{Rejected: 1}))
		})
		t.Run(name+"/running", func(t *testing.T) {
			bothKinds(t, setup{}, func(f *fixture) {
				f.handle = untilCancelled
				giveUp(f)
				f.wantOutcomes(tt.running)
			})
		})
	}
}

func TestAnswerAfterTheDeadlineIsAFailure(t *testing.T) {
	bothKinds(t, setup{}, func(f *fixture) {
		f.handle = func(context.Context, string) error { time.Sleep(2 * time.Second); return nil }
		ctx, cancel := context.WithTimeout(f.Context(), time.Second)
		defer cancel()
		f.wantCode(f.call(ctx, ""), codes.DeadlineExceeded)
		f.wantSeen(codes.DeadlineExceeded, context.DeadlineExceeded)
		f.wantOutcomes(pool.Outcomes{Failed: 1, Interrupted: 1})
	})
}

func TestPanicReachesOuterInterceptors(t *testing.T) {
	for name, c := range map[string]pool.Config{"on the caller": {}, "on a locked thread": {LockOSThread: true}} {
		t.Run(name, func(t *testing.T) {
			bothKinds(t, setup{pool: c}, func(f *fixture) {
				value := new(int)
				f.handle = func(context.Context, string) error { panic(value) }
				f.wantCode(f.call(f.Context(), ""), codes.Internal)
				if got := <-f.seen; got != value {
					f.Errorf("the outer interceptor recovered %v, want the handler's own value", got)
				}
				f.wantOutcomes(pool.Outcomes{Failed: 1, Panicked: 1})
			})
		})
	}
}

func TestCallThatMiddlewareFailsIsNeverOK(t *testing.T) {
	swallow := func(ctx context.Context, _ string, next pool.Task) error {
		defer func() { _ = recover() }()
		return next(ctx)
	}
	failAfter := func(err error) pool.Middleware {
		return func(ctx context.Context, _ string, next pool.Task) error { return errors.Join(next(ctx), err) }
	}
	for name, tt := range map[string]struct {
		middleware pool.Middleware
		panics     bool
		want       codes.Code
	}{
		"swallowed panic":        {swallow, true, codes.Internal},
		"another pool's refusal": {failAfter(pool.ErrRejected), false, codes.Internal},
		"its own status":         {failAfter(status.Error(codes.Aborted, "commit")), false, codes.Aborted},
	} {
		t.Run(name, func(t *testing.T) {
			bothKinds(t, setup{pool: pool.Config{Middleware: []pool.Middleware{tt.middleware}}}, func(f *fixture) {
				if tt.panics {
					f.handle = func(context.Context, string) error { panic("broken") }
				}
				f.wantCode(f.call(f.Context(), ""), tt.want)
			})
		})
	}
}

func TestTrailerOfAFailedCallArrives(t *testing.T) {
	run(t, get, setup{}, func(f *fixture) {
		f.handle = func(ctx context.Context, _ string) error {
			return errors.Join(grpc.SetTrailer(ctx, metadata.Pairs("why", "stock")), status.Error(codes.Aborted, "sold out"))
		}
		var trailer metadata.MD
		f.wantCode(f.conn.Invoke(f.Context(), get, new(text), new(text), grpc.Trailer(&trailer)), codes.Aborted)
		if len(trailer["why"]) != 1 {
			f.Errorf("the trailer is %v, want the handler's", trailer)
		}
	})
}
