package poolgrpc_test

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/poolgrpc"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// The methods of the test service. Get and List run the fixture's handle, and Chat its chat.
const (
	get  = "/test.Shop/Get"
	list = "/test.Shop/List"
	chat = "/test.Shop/Chat"
)

type text = wrapperspb.StringValue

// connect serves s in memory, and returns a client of it.
func connect(s *grpc.Server) (_ *grpc.ClientConn, stop func()) {
	listener := bufconn.Listen(1 << 16)
	go func() { _ = s.Serve(listener) }() // its failure would fail every call
	conn, err := grpc.NewClient("passthrough:///memory", grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	if err != nil {
		panic(err)
	}
	return conn, func() {
		_ = conn.Close()
		s.Stop()
	}
}

// A fixture is a server on a pool, and its client.
type fixture struct {
	*testing.T
	method string // the one that call uses
	pool   *pool.Pool
	conn   *grpc.ClientConn

	handle func(ctx context.Context, request string) error
	chat   func(grpc.ServerStream) error

	seen chan any // the errors and panics that the outermost interceptor got
}

type setup struct {
	pool   pool.Config // one worker and no queue by default
	config poolgrpc.Config
	opts   []pool.Option
	server []grpc.ServerOption
}

// bothKinds runs a test on a fake clock, with unary calls and then with streams.
func bothKinds(t *testing.T, s setup, test func(*fixture)) {
	t.Run("unary", func(t *testing.T) { run(t, get, s, test) })
	t.Run("stream", func(t *testing.T) { run(t, list, s, test) })
}

func run(t *testing.T, method string, s setup, test func(*fixture)) {
	synctest.Test(t, func(t *testing.T) {
		s.pool.MaxWorkers = max(1, s.pool.MaxWorkers)
		p, err := pool.New("rpc", s.pool)
		if err != nil {
			t.Fatal(err)
		}
		f := &fixture{T: t, method: method, pool: p, seen: make(chan any, 1000)}
		f.handle = func(context.Context, string) error { return nil }
		server := grpc.NewServer(append([]grpc.ServerOption{
			grpc.ChainUnaryInterceptor(f.outerUnary, poolgrpc.UnaryServerInterceptor(p, s.config, s.opts...)),
			grpc.ChainStreamInterceptor(f.outerStream, poolgrpc.StreamServerInterceptor(p, s.config, s.opts...)),
		}, s.server...)...)
		server.RegisterService(f.service(), f)
		conn, stop := connect(server)
		f.conn = conn
		defer func() {
			stop()
			p.ShutdownNow()
			<-p.Done()
		}()
		test(f)
	})
}

func (f *fixture) service() *grpc.ServiceDesc {
	unary := func(ctx context.Context, request any) (any, error) {
		return request, f.handle(ctx, request.(*text).GetValue())
	}
	return &grpc.ServiceDesc{
		ServiceName: "test.Shop",
		HandlerType: (*any)(nil),
		Methods: []grpc.MethodDesc{{MethodName: "Get", Handler: func(service any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			request := new(text)
			if err := decode(request); err != nil {
				return nil, err
			}
			return intercept(ctx, request, &grpc.UnaryServerInfo{Server: service, FullMethod: get}, unary)
		}}},
		Streams: []grpc.StreamDesc{
			{StreamName: "List", ServerStreams: true, Handler: func(_ any, s grpc.ServerStream) error {
				request := new(text)
				if err := s.RecvMsg(request); err != nil {
					return err
				}
				if err := f.handle(s.Context(), request.GetValue()); err != nil {
					return err
				}
				return s.SendMsg(request)
			}},
			{StreamName: "Chat", ServerStreams: true, ClientStreams: true, Handler: func(_ any, s grpc.ServerStream) error { return f.chat(s) }},
		},
	}
}

func (f *fixture) outerUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (_ any, err error) {
	defer f.see(&err)
	return next(ctx, request)
}

func (f *fixture) outerStream(service any, s grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) (err error) {
	defer f.see(&err)
	return next(service, s)
}

func (f *fixture) see(err *error) {
	if value := recover(); value != nil {
		f.seen <- value
		*err = status.Error(codes.Internal, "recovered")
	} else if *err != nil {
		f.seen <- *err
	}
}

func (f *fixture) open(ctx context.Context, method string) grpc.ClientStream {
	s, err := f.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true, ClientStreams: method != list}, method)
	if err != nil {
		panic(err)
	}
	return s
}

// call makes one call, and checks the reply if it succeeds.
func (f *fixture) call(ctx context.Context, request string) (err error) {
	reply := new(text)
	if f.method == get {
		err = f.conn.Invoke(ctx, get, wrapperspb.String(request), reply)
	} else {
		s := f.open(ctx, f.method)
		_ = s.SendMsg(wrapperspb.String(request)) // RecvMsg has the status
		for err == nil {
			err = s.RecvMsg(reply)
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if err == nil && reply.GetValue() != request {
		f.Errorf("the reply is %q, want %q", reply.GetValue(), request)
	}
	return err
}

// start makes a call, and returns once that has got as far as it can.
func (f *fixture) start(ctx context.Context, request string) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f.call(ctx, request) }()
	synctest.Wait()
	return done
}

// occupy takes a worker with a task that is not a call.
func (f *fixture) occupy() (release func()) {
	ctx, release := context.WithCancel(f.Context())
	if err := f.pool.Execute(ctx, func(ctx context.Context) error { <-ctx.Done(); return nil }, pool.Named("occupant"), pool.TiedToContext()); err != nil {
		f.Fatal(err)
	}
	synctest.Wait()
	return release
}

func untilCancelled(ctx context.Context, _ string) error {
	<-ctx.Done()
	return status.FromContextError(ctx.Err()).Err()
}

func (f *fixture) wantCode(err error, want codes.Code) {
	f.Helper()
	if status.Code(err) != want {
		f.Errorf("got %v, want the code %v", err, want)
	}
}

// wantSeen checks the next error that the outer interceptor got.
func (f *fixture) wantSeen(code codes.Code, cause error) {
	f.Helper()
	err := (<-f.seen).(error)
	if f.wantCode(err, code); !errors.Is(err, cause) {
		f.Errorf("the outer interceptor got %v, want it to match %v", err, cause)
	}
}

// wantOutcomes checks the tasks that are named after the fixture's method.
func (f *fixture) wantOutcomes(want pool.Outcomes) {
	f.Helper()
	synctest.Wait()
	var got pool.Outcomes
	for _, row := range f.pool.Stats().Tasks {
		if row.Name == f.method {
			got = row.Outcomes
		}
	}
	if got != want {
		f.Errorf("outcomes are %+v, want %+v", got, want)
	}
}
