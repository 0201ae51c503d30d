package poolgrpc_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolgrpc"
)

func header(ctx context.Context, name string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",")
}

func (f *fixture) with(pairs ...string) context.Context {
	return metadata.AppendToOutgoingContext(f.Context(), pairs...)
}

var byHeaders = poolgrpc.Config{
	Key: func(ctx context.Context, _ string) string { return header(ctx, "tenant") },
	Priority: func(ctx context.Context, _ string) pool.Priority {
		return map[string]pool.Priority{"high": pool.High, "low": pool.Low, "bad": 7}[header(ctx, "priority")]
	},
	Skip: func(ctx context.Context, method string) bool { return header(ctx, "skip") == method },
}

func TestHandlerGetsTheTasksContext(t *testing.T) {
	bothKinds(t, setup{config: byHeaders}, func(f *fixture) {
		ctx, cancel := context.WithTimeout(f.with("tenant", "acme", "priority", "high"), time.Minute)
		defer cancel()
		f.handle = func(ctx context.Context, _ string) error {
			want := pool.TaskInfo{Pool: "rpc", Name: f.method, Key: "acme", Priority: pool.High}
			if got, _ := pool.TaskOf(ctx); got != want {
				f.Errorf("the task is %+v, want %+v", got, want)
			}
			if deadline, _ := ctx.Deadline(); time.Until(deadline) != time.Minute || header(ctx, "tenant") != "acme" {
				f.Errorf("the context has %v left and the tenant %q", time.Until(deadline), header(ctx, "tenant"))
			}
			return grpc.SetHeader(ctx, metadata.Pairs("served", "yes"))
		}
		f.wantCode(f.call(ctx, "hello"), codes.OK)
		f.wantOutcomes(pool.Outcomes{Succeeded: 1})
	})
}

func TestOptionsApplyToEveryCall(t *testing.T) {
	bothKinds(t, setup{opts: []pool.Option{pool.Named("shop"), pool.WaitUpTo(time.Second)}}, func(f *fixture) {
		time.AfterFunc(time.Second/2, f.occupy())
		f.wantCode(f.call(f.Context(), "patient"), codes.OK)
		f.method = "shop"
		f.wantOutcomes(pool.Outcomes{Succeeded: 1})
	})
}

func TestFloodingKeyLeavesRoomForOthers(t *testing.T) {
	bothKinds(t, setup{pool: pool.Fixed(1, 3), config: byHeaders}, func(f *fixture) {
		release := f.occupy()
		var flood []<-chan error
		for range 3 {
			flood = append(flood, f.start(f.with("tenant", "flood"), ""))
		}
		quiet := f.start(f.with("tenant", "quiet"), "")
		f.wantCode(<-flood[2], codes.ResourceExhausted)
		release()
		f.wantCode(<-quiet, codes.OK)
		f.wantOutcomes(pool.Outcomes{Succeeded: 3, Discarded: 1})
	})
}

func TestUrgentCallsStartFirst(t *testing.T) {
	bothKinds(t, setup{pool: pool.Fixed(1, 3), config: byHeaders}, func(f *fixture) {
		var order []string
		f.handle = func(_ context.Context, request string) error { order = append(order, request); return nil }
		release := f.occupy()
		for _, priority := range []string{"low", "normal", "high"} {
			f.start(f.with("priority", priority), priority)
		}
		release()
		synctest.Wait()
		if want := []string{"high", "normal", "low"}; !slices.Equal(order, want) {
			f.Errorf("calls ran in the order %v, want %v", order, want)
		}
	})
}

func TestInvalidPriorityIsNotTakenForOverload(t *testing.T) {
	bothKinds(t, setup{config: byHeaders}, func(f *fixture) {
		f.wantCode(f.call(f.with("priority", "bad"), ""), codes.Internal)
		if seen := fmt.Sprint(<-f.seen); !strings.Contains(seen, "use High, Normal or Low") {
			f.Errorf("the outer interceptor got %q, which does not name the cause", seen)
		}
	})
}

func TestSkippedCallPassesAFullPool(t *testing.T) {
	bothKinds(t, setup{config: byHeaders}, func(f *fixture) {
		f.occupy()
		f.wantCode(f.call(f.with("skip", f.method), "ping"), codes.OK)
		f.wantOutcomes(pool.Outcomes{})
	})
}

func TestMadeUpMethodsUseUpNoNames(t *testing.T) {
	unknown := grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { return status.Error(codes.NotFound, "no route") })
	run(t, list, setup{server: []grpc.ServerOption{unknown}}, func(f *fixture) {
		for i := range pool.MaxTaskNames {
			f.method = fmt.Sprintf("/no.Such/Method%d", i)
			f.wantCode(f.call(f.Context(), ""), codes.NotFound)
		}
		f.method = ""
		f.wantOutcomes(pool.Outcomes{Succeeded: pool.MaxTaskNames})
	})
}

// These leave out the transport, to show what the interceptor adds to a call.
func BenchmarkUnary(b *testing.B) {
	timed, cancel := context.WithTimeout(b.Context(), time.Hour)
	defer cancel()
	for _, bb := range []struct {
		name   string
		ctx    context.Context
		config poolgrpc.Config
	}{
		{"plain", b.Context(), poolgrpc.Config{}},
		{"deadline", timed, poolgrpc.Config{}},
		{"key", b.Context(), poolgrpc.Config{Key: func(context.Context, string) string { return "acme" }}},
	} {
		b.Run(bb.name, func(b *testing.B) {
			intercept, info := poolgrpc.UnaryServerInterceptor(benchmarkPool(b), bb.config), &grpc.UnaryServerInfo{FullMethod: get}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := intercept(bb.ctx, nil, info, func(context.Context, any) (any, error) { return nil, nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

type sink struct{ grpc.ServerStream }

func (sink) Context() context.Context { return context.Background() }
func (sink) SendMsg(any) error        { return nil }

func BenchmarkStreamMessage(b *testing.B) {
	intercept := poolgrpc.StreamServerInterceptor(benchmarkPool(b), poolgrpc.Config{})
	b.ReportAllocs()
	err := intercept(nil, sink{}, &grpc.StreamServerInfo{FullMethod: list}, func(_ any, s grpc.ServerStream) error {
		for b.Loop() {
			if err := s.SendMsg(nil); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}

func benchmarkPool(b *testing.B) *pool.Pool {
	p, err := pool.New("rpc", pool.Fixed(4, 100))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { p.ShutdownNow() })
	return p
}
