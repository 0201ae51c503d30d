package poolgrpc_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// echo never looks at its context, and words its errors as many handlers do.
func echo(s grpc.ServerStream) error {
	for {
		m := new(text)
		if err := s.RecvMsg(m); err != nil {
			return status.Errorf(codes.Internal, "receive: %v", err)
		}
		if err := s.SendMsg(m); err != nil {
			return err
		}
	}
}

func exchange(s grpc.ClientStream, m any) error {
	_ = s.SendMsg(m) // RecvMsg has the status
	return s.RecvMsg(new(text))
}

func TestLeavingAStreamThatAnsweredIsItsEnd(t *testing.T) {
	for name, tt := range map[string]struct {
		answered bool
		stay     time.Duration
		want     pool.Outcomes
	}{
		"answered":          {true, time.Second, pool.Outcomes{Succeeded: 1}},
		"never answered":    {false, time.Second, pool.Outcomes{Failed: 1, Interrupted: 1}},
		"past its deadline": {true, time.Hour, pool.Outcomes{Failed: 1, Interrupted: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, chat, setup{}, func(f *fixture) {
				f.chat = echo
				ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
				s := f.open(ctx, chat)
				if tt.answered {
					f.wantCode(exchange(s, new(text)), codes.OK)
				}
				if synctest.Wait(); f.pool.Stats().Active != 1 {
					f.Error("the open stream holds no worker")
				}
				time.Sleep(tt.stay)
				cancel()
				f.wantOutcomes(tt.want)
			})
		})
	}
}

func TestBadMessageIsItsSendersFault(t *testing.T) {
	large := wrapperspb.String(strings.Repeat("x", 200))
	for name, tt := range map[string]struct {
		limit   grpc.ServerOption
		request any
		code    codes.Code
		want    pool.Outcomes
	}{
		"large request":     {grpc.MaxRecvMsgSize(100), large, codes.ResourceExhausted, pool.Outcomes{Succeeded: 1}},
		"malformed request": {grpc.EmptyServerOption{}, wrapperspb.Bytes([]byte{0xff}), codes.Internal, pool.Outcomes{Succeeded: 1}},
		"large reply":       {grpc.MaxSendMsgSize(100), large, codes.ResourceExhausted, pool.Outcomes{Failed: 1, Interrupted: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, chat, setup{server: []grpc.ServerOption{tt.limit}}, func(f *fixture) {
				f.chat = echo
				s := f.open(f.Context(), chat)
				f.wantCode(exchange(s, new(text)), codes.OK)
				f.wantCode(exchange(s, tt.request), tt.code)
				f.wantOutcomes(tt.want)
			})
		})
	}
}

func TestCancelledStreamPassesNoMoreMessages(t *testing.T) {
	run(t, chat, setup{}, func(f *fixture) {
		f.chat = echo
		s := f.open(f.Context(), chat)
		f.wantCode(exchange(s, new(text)), codes.OK)
		synctest.Wait()
		f.pool.ShutdownNow()
		f.wantCode(exchange(s, new(text)), codes.Unavailable)
		f.wantOutcomes(pool.Outcomes{Failed: 1, Interrupted: 1, CalledOff: 1})
	})
}

func TestCancelledStreamReceivesNothing(t *testing.T) {
	run(t, chat, setup{}, func(f *fixture) {
		f.chat = func(s grpc.ServerStream) error {
			<-s.Context().Done()
			return s.RecvMsg(new(text))
		}
		s := f.open(f.Context(), chat)
		synctest.Wait()
		f.pool.CancelTasks(chat, 0)
		f.wantCode(exchange(s, new(text)), codes.Canceled)
	})
}
